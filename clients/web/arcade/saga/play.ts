/** Saga: one level's board, and the offer of more moves when they run out. */

import type { ModuleGame } from "umpire-web";
import { button, div, identified, labelled } from "../dom.js";
import type { SessionStatus } from "../session_status.js";
import { playTurns } from "../turns.js";
import type { View } from "../view.js";
import { counted, figure, goods, stars } from "../wording.js";
import type { SagaRules } from "./rules.js";

/** Each colour has a shape, for a player who can't tell the colours apart. */
const SHAPES = ["●", "▲", "■", "◆"];

export function playSaga(
  view: View,
  game: ModuleGame<SagaRules, "saga">,
  status: SessionStatus,
): Promise<void> {
  const price = goods(game.config?.games.saga?.prices?.revive);
  const moreMoves = price
    ? `Five more moves for ${price}`
    : "Buy five more moves, at the price when you started";
  return playTurns(view, game, status, (offer) => {
    const { level, cells, movesLeft, target } = game.state;
    const tiles = cells.map((colour, cell) => {
      const pop = offer(() => game.input({ do: "pop", cell }));
      const tile = button("tile", movesLeft > 0 && pop, SHAPES[colour]);
      tile.style.setProperty("--rank", `${2.7 * colour}`);
      return identified(`cell-${cell}`, tile);
    });
    const revive = offer(() => game.ask({ do: "revive" }));
    return {
      heading: `Level ${level}`,
      board: Object.assign(labelled("Board", div("grid", ...tiles)), { role: "group" }),
      news: game.outcome.completed
        ? `Cleared! ${stars(game.outcome.stars)}`
        : `${counted(movesLeft, "move")} left to reach ${figure(target)}.`,
      controls: movesLeft === 0 && button("primary", revive, moreMoves),
    };
  });
}
