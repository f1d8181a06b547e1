/** Tiles: the board, until the game is over or the player finishes it. */

import { button, div, element, fill, labelled } from "../dom.js";
import { pauseMenu } from "../pause_menu.js";
import type { SessionStatus } from "../session_status.js";
import { jingle, tone } from "../sound.js";
import type { View } from "../view.js";
import { figure } from "../wording.js";
import { boardOf, type TilesGame, tilesOf } from "./board.js";
import { arrowButtons, listenForSwipes, slideByKey } from "./controls.js";
import { GOAL } from "./rules.js";

const FINISHING = {
  label: "Finish now",
  warning: `Your score so far counts, but you can't go on to make ${GOAL}.`,
};

export async function playTiles(view: View, game: TilesGame, status: SessionStatus): Promise<void> {
  const leaving = new AbortController();
  view.signal.addEventListener("abort", () => leaving.abort(), { signal: leaving.signal });
  try {
    if (!game.over) await slideUntilDone(view, game, status, leaving.signal);
  } finally {
    leaving.abort();
  }
  if (game.over && !game.fault) await showEnd(view, game, status);
}

function slideUntilDone(view: View, game: TilesGame, status: SessionStatus, signal: AbortSignal) {
  return view.ask<void>("tiles", (done) => {
    const board = boardOf(game);
    const score = element("b", "score", figure(game.score));
    const news = Object.assign(element("p", "news", `Join tiles to make ${GOAL}.`), { role: "status" });
    const terms = div("", status.describe());
    let inMenu = false;

    const slide = (direction: number) => {
      const before = [...game.state.cells];
      const scoreBefore = game.score;
      const taken = trySlide(game, direction);
      if (game.over) return done();
      news.textContent = taken ? `Join tiles to make ${GOAL}.` : "Nothing can slide that way.";
      if (!taken) return;
      tone(game.score > scoreBefore ? 72 : 55);
      fill(board, ...tilesOf(game, before));
      fill(terms, status.describe());
      score.textContent = figure(game.score);
    };
    const menu = async () => {
      inMenu = true;
      game.pause();
      const choice = await pauseMenu(view, game.name, status, FINISHING);
      inMenu = false;
      if (choice === "quit") done();
      if (choice === "leave") view.back();
    };
    const onKey = (event: KeyboardEvent) => {
      if (inMenu) return;
      if (event.key !== "Escape") return slideByKey(event, slide);
      // Otherwise the same key closes the dialog that it opened.
      event.preventDefault();
      void menu();
    };
    addEventListener("keydown", onKey, { signal });
    listenForSwipes(board, slide);

    const pause = labelled(
      "Pause",
      button("round", () => void menu(), "❚❚"),
    );
    return [
      element("header", "bar", pause, element("h1", "", "Tiles"), score),
      board,
      news,
      arrowButtons(slide),
      terms,
    ];
  });
}

/** A fault in the rules ends the game. It is handed in like any other, so that support can see it. */
function trySlide(game: TilesGame, direction: number): boolean {
  try {
    return game.input({ do: "slide", direction }).taken;
  } catch (error) {
    if (error !== game.fault) throw error;
    return false;
  }
}

function showEnd(view: View, game: TilesGame, status: SessionStatus): Promise<void> {
  const { completed, score } = game.outcome;
  jingle(...(completed ? [72, 76, 79, 84] : [60, 54, 48]));
  const header = view.titleBar("Tiles");
  header.append(element("b", "score", figure(score)));
  return view.ask<void>("tiles", (done) => [
    header,
    boardOf(game),
    element("p", "news", completed ? `You made ${GOAL}!` : "The board is jammed."),
    button("primary", done, "Collect"),
    status.describe(),
  ]);
}
