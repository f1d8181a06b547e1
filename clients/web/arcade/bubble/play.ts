/** Bubble Pop Kitchen: attempts, with a result after each, until the player collects. */

import type { Attempt, BubbleGame } from "umpire-web";
import { button, div, element, facts, paragraph } from "../dom.js";
import { levelMap } from "../level_map.js";
import type { SessionStatus } from "../session_status.js";
import type { View } from "../view.js";
import { counted, figure, stars } from "../wording.js";
import { playAttempt } from "./attempt.js";

type Stars = Record<string, number>;

export const BUBBLE_LEVELS = 1_000;

export async function playBubble(
  view: View,
  game: BubbleGame,
  status: SessionStatus,
  earlier: Stars,
): Promise<void> {
  for (;;) {
    const { attempt, attempts_left, open_level } = game.state;
    if (attempt?.end === null) {
      await playAttempt(view, game, status, attempt);
      continue;
    }
    // Time spent in menus isn't play.
    game.pause();
    const best = bestStars(game, earlier);
    const choice = attempt ? await result(view, game, status, attempt, best) : "map";
    if (choice === "collect") return;
    const remark = [
      paragraph(`${counted(attempts_left, "attempt")} left, already paid for.`),
      status.describe(),
    ];
    game.start(choice === "map" ? await levelMap(view, BUBBLE_LEVELS, open_level, best, ...remark) : choice);
  }
}

/** The ledger doesn't know of this session's wins until they are collected. */
function bestStars(game: BubbleGame, earlier: Stars): Stars {
  const best = { ...earlier };
  for (const attempt of game.attempts)
    best[attempt.level] = Math.max(attempt.stars, best[attempt.level] ?? 0);
  return best;
}

/** Gives what the player wants next, which may be a level. */
function result(view: View, game: BubbleGame, status: SessionStatus, attempt: Attempt, best: Stars) {
  const { level, end, score, shots_left, budget } = attempt;
  const { attempts_left, open_level } = game.state;
  const won = end === "won";
  const more = attempts_left > 0;
  const onward = won ? level + 1 : level;
  const wins = game.attempts.filter((earlier) => earlier.end === "won").length;
  const collect = wins > 0 && status.started.rewarded ? `Collect ${counted(wins, "win")}` : "Finish";
  return view.ask<number | "map" | "collect">("result", (done) => [
    view.titleBar(won ? `Level ${level} complete!` : `Level ${level} failed`),
    won ? div("stars hero", stars(attempt.stars)) : paragraph(causeOfLoss(attempt)),
    facts({
      Score: figure(score),
      "Shots left": `${shots_left} of ${budget}`,
      "Best on this level": stars(best[level] ?? 0),
      "Attempts left": `${attempts_left}`,
    }),
    !more &&
      paragraph("That was the last of five attempts. Five more take a new start, from the home screen."),
    more &&
      div(
        "buttons",
        onward <= open_level && button("primary", () => done(onward), won ? "Next level" : "Try again"),
        button("", () => done("map"), "Map"),
      ),
    button(
      more ? "" : "primary",
      () => done("collect"),
      collect,
      more && element("small", "", `and give up ${counted(attempts_left, "attempt")}`),
    ),
    status.describe(),
  ]);
}

function causeOfLoss({ end, shots_left }: Attempt): string {
  if (end === "quit") return "You gave up.";
  return shots_left > 0 ? "A bubble reached the red line." : "You ran out of shots.";
}
