/** Draws the tiles. */

import type { ModuleGame } from "umpire-web";
import { div, labelled } from "../dom.js";
import type { TilesRules } from "./rules.js";

export type TilesGame = ModuleGame<TilesRules, "tiles">;

export function boardOf(game: TilesGame): HTMLElement {
  const board = Object.assign(labelled("Board", div("grid", ...tilesOf(game))), { role: "group" });
  board.style.setProperty("--size", `${game.state.size}`);
  return board;
}

/** A tile that wasn't there `before` pops up, so that the eye can follow the move. */
export function tilesOf({ state }: TilesGame, before = state.cells): HTMLElement[] {
  return state.cells.map((tile, cell) => {
    if (tile === 0) return div("");
    const made = div(tile === before[cell] ? "tile" : "tile fresh", `${tile}`);
    made.style.setProperty("--rank", `${Math.log2(tile)}`);
    return made;
  });
}
