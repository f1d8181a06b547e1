/** Wind Session: the tension meter, and the choice of each round. */

import type { Choice, WindGame } from "umpire-web";
import { button, type Child, div, element, labelled, paragraph } from "../dom.js";
import { isWorthRetrying } from "../failure.js";
import type { SessionStatus } from "../session_status.js";
import { jingle, tone } from "../sound.js";
import type { Done, View } from "../view.js";
import { deadlineTime, dollars, title } from "../wording.js";
import { boostDeadline, windBoost, windCents } from "./worth.js";

const FULL_TENSION = 10;

export async function playWind(view: View, game: WindGame, status: SessionStatus): Promise<void> {
  const layOut = (news: string, controls: HTMLElement): Child[] => [
    view.titleBar(`Wind the ${title(game.setup.watch)}`),
    ...meter(game, status),
    Object.assign(element("p", "news", news), { role: "status" }),
    controls,
    status.describe(),
  ];
  while (!game.state.end) {
    const choice = await view.ask<Choice>("wind", (done) => layOut(newsOf(game), choices(game, done)));
    if (choice === "steady") {
      game.steady();
      tone(60 + 2 * game.state.tension);
      continue;
    }
    view.show("wind", ...layOut("Pushing…", choices(game)), view.ifSlow("Leave for now"));
    try {
      jingle(...((await game.push()) ? [72, 79] : [60, 54, 48]));
    } catch (error) {
      if (!isWorthRetrying(error)) throw error;
    }
  }
  await view.ask<void>("wind", (done) => layOut(newsOf(game), button("primary", done, "Collect")));
}

/** It is read from the log, so it is the same after a reload. */
function newsOf(game: WindGame): string {
  if (game.unanswered) return "Your push got no answer. Push again.";
  if (game.state.end === "slipped") return "It slipped! You keep your tension.";
  const last = game.inputs.at(-1)?.do;
  if (last === "push") return "Your push held!";
  return last ? "Steady does it." : "A slip ends it, but keeps your tension.";
}

function meter(game: WindGame, status: SessionStatus): Child[] {
  const { tension, round, rounds, end } = game.state;
  const dial = labelled(
    "Tension",
    div(`dial ${end ?? ""}`, div("face", element("b", "score", `${tension}`), "tension")),
  );
  Object.assign(dial, { role: "meter", ariaValueNow: tension, ariaValueMax: FULL_TENSION });
  dial.style.setProperty("--filled", `${tension / FULL_TENSION}`);
  return [
    dial,
    ...worth(game, status),
    paragraph(
      element("span", "stars", "●".repeat(round) + "○".repeat(rounds - round)),
      end ? ` ${round} of ${rounds} wound` : ` Round ${round + 1} of ${rounds}`,
    ),
  ];
}

/** The boost is promised only with its deadline, because the screen may stand unchanged past that. */
function worth({ setup, state }: WindGame, { paysBy, started }: SessionStatus): Child[] {
  const cents = paysBy && windCents(paysBy.wind, setup.watch, state.tension);
  if (!paysBy || cents === undefined) return [];
  const deadline = boostDeadline(paysBy.wind, started.started_at);
  const boost = `+${windBoost(paysBy.wind, state.tension)}% income`;
  const promise =
    Date.now() < deadline ? `${boost} if you finish by ${deadlineTime(deadline)}` : "Too late for a boost";
  return [element("b", "worth", `Worth ${dollars(cents)}`), !state.end && element("small", "boost", promise)];
}

/** Once a push has been sent it is committed, so only its answer can follow. */
function choices(game: WindGame, choose?: Done<Choice>): HTMLElement {
  const steady = !!choose && !game.unanswered && (() => choose("steady"));
  const push = !!choose && (() => choose("push"));
  return div(
    "buttons",
    button("primary", steady, "Steady", element("small", "", "+1, always")),
    button("primary risky", push, "Push", element("small", "", "+2, 6 times in 10")),
  );
}
