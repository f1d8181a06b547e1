/** Watching an entry's game of Tiles play itself. */

import { type BoardEntry, UmpireError } from "umpire-web";
import type { Account } from "../account.js";
import { button, div, element, fill } from "../dom.js";
import { boardOf, type TilesGame, tilesOf } from "../tiles/board.js";
import type { View } from "../view.js";
import { counted, figure } from "../wording.js";

/** A player may have thought for an hour, and nobody wants to watch that. */
const LONGEST_WAIT_MS = 1_000;
const FAST = 4;

export async function watchEntry(
  view: View,
  { client }: Account,
  board: string,
  entry: BoardEntry,
): Promise<void> {
  const fetchGame = () => client.watch(board, entry.session, { signal: view.signal }).catch(absentIfNotFound);
  for (;;) {
    const game = await view.busy("Fetching the play…", fetchGame);
    if (game?.name !== "tiles") return showAbsent(view);
    await showPlay(view, game, entry);
  }
}

function absentIfNotFound(error: unknown): undefined {
  if (error instanceof UmpireError && error.code === "not_found") return undefined;
  throw error;
}

function showAbsent(view: View): Promise<void> {
  return view.ask("message", (done) => [
    element("h1", "", "This play is no longer kept, or has left the board"),
    button("primary", done, "Back"),
  ]);
}

/** Returns when the player asks to see it again. */
async function showPlay(view: View, game: TilesGame, { name, rank }: BoardEntry): Promise<void> {
  /** The game runs by this clock, so that it can go faster and skip the long waits. */
  let clock = 0;
  let speed = 1;
  const board = boardOf(game);
  const score = element("b", "score", "0");
  const news = element("p", "news", "0 moves");
  const pause = button(
    "primary",
    () => {
      if (game.paused) game.play(clock);
      else game.pause(clock);
      pause.textContent = game.paused ? "Play" : "Pause";
    },
    "Pause",
  );
  const faster = button(
    "",
    () => {
      speed = speed === 1 ? FAST : 1;
      faster.ariaPressed = String(speed === FAST);
    },
    `${FAST}× speed`,
  );
  const controls = div("buttons", pause, faster);
  const header = view.titleBar(`#${figure(rank)}`);
  header.append(score);
  view.show("tiles watching", header, div("who", element("bdi", "", name)), board, news, controls);

  game.play(clock);
  for (let last = performance.now(); !game.over; ) {
    const now = await new Promise<number>(requestAnimationFrame);
    view.signal.throwIfAborted();
    const idleMs = (game.nextInputAt ?? 0) - game.time - LONGEST_WAIT_MS;
    clock += speed * Math.max(0, now - last) + Math.max(0, idleMs);
    last = now;
    const { cells, moves } = game.state;
    const before = [...cells];
    game.advance(clock);
    if (game.state.moves === moves) continue;
    fill(board, ...tilesOf(game, before));
    score.textContent = figure(game.score);
    news.textContent = counted(game.state.moves, "move");
  }
  news.textContent = `It ended after ${counted(game.state.moves, "move")}.`;
  await new Promise<void>((again) => fill(controls, button("primary", again, "Watch again")));
}
