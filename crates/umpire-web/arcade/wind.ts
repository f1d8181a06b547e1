/** Wind Session: the choice of watch, and the tension meter. */

import { type Choice, type Player, UmpireError, type WindGame } from "umpire-web";
import { WATCHES } from "./catalogue.js";
import {
  button,
  type Child,
  type Done,
  div,
  element,
  labelled,
  screen,
  show,
  title,
  titleBar,
} from "./dom.js";
import { jingle, tone } from "./sound.js";

const FULL_TENSION = 10;

export function chooseWatch(player: Player): Promise<string | undefined> {
  return screen("choose", (done) => [
    titleBar("Wind Session", () => done(undefined)),
    element("p", "note", "A finer watch pays more for the same tension."),
    ...[...new Set([...WATCHES, ...player.watches])].map((watch) => {
      const owned = player.watches.includes(watch);
      const words = div("words", element("b", "", title(watch)));
      return button(
        "card slim",
        owned && (() => done(watch)),
        div("icon", "⌚"),
        words,
        div("tag", owned ? "Wind" : "🔒 Not owned"),
      );
    }),
  ]);
}

export async function playWind(game: WindGame): Promise<void> {
  let news = "A slip ends the session, but keeps your tension.";
  while (!game.state.end) {
    const choice = await screen<Choice>("wind", (done) => [...meter(game, news), choices(game, done)]);
    if (choice === "steady") {
      game.steady();
      tone(60 + 2 * game.state.tension);
      news = "Steady does it.";
      continue;
    }
    show("wind", ...meter(game, "Pushing…"), choices(game));
    try {
      const held = await game.push();
      jingle(...(held ? [72, 79] : [60, 54, 48]));
      news = held ? "It held!" : "It slipped!";
    } catch (error) {
      if (!(error instanceof UmpireError && error.transient)) throw error;
      news = "No answer from the service. Push again.";
    }
  }
  await screen<void>("wind", (done) => [...meter(game, news), button("primary", done, "Collect")]);
}

function meter(game: WindGame, news: string): Child[] {
  const { tension, round, rounds, end } = game.state;
  const dial = labelled(
    "Tension",
    div(`dial ${end ?? ""}`, div("face", element("b", "score", `${tension}`), "tension")),
  );
  Object.assign(dial, { role: "meter", ariaValueNow: tension, ariaValueMax: FULL_TENSION });
  dial.style.setProperty("--filled", `${tension / FULL_TENSION}`);
  return [
    element("h1", "", `Wind the ${title(game.setup.watch)}`),
    dial,
    div("rounds", "●".repeat(round) + "○".repeat(rounds - round)),
    element("b", "", end ? `${round} of ${rounds} rounds wound` : `Round ${round + 1} of ${rounds}`),
    element("p", "note", news),
  ];
}

/** Once a push has been sent it is committed, so only its answer can follow. */
function choices(game: WindGame, choose?: Done<Choice>): HTMLElement {
  const steady = !!choose && !game.unanswered && (() => choose("steady"));
  const push = !!choose && (() => choose("push"));
  return div(
    "buttons",
    button("primary", steady, "Steady wind", element("small", "", "+1, always")),
    button("primary risky", push, "Push it", element("small", "", "+2, 60% of the time")),
  );
}
