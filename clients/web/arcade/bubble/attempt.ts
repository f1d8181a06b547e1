/** One attempt at a level: the board, and the figures around it. */

import type { Ammo, Attempt, BubbleGame, Shot, Special } from "umpire-web";
import { LOOKS, SPECIALS } from "../catalogue.js";
import { button, div, element, labelled } from "../dom.js";
import type { SessionStatus } from "../session_status.js";
import { jingle, tone } from "../sound.js";
import { Stage } from "../stage.js";
import type { View } from "../view.js";
import { counted, figure, stars } from "../wording.js";
import { listen } from "./aim.js";
import { drawBoard, drawFlight, drawLanding, drawLauncher } from "./draw.js";

const SLIDE_MS = 250;
const SETTLE_MS = 900;
const SHOTS_PER_DROP = 5;
/** The stars of a win, and the percentage of the shots that must be left for them. */
const STARS_BY_SHOTS_LEFT = [
  [3, 70],
  [2, 50],
] as const;

export async function playAttempt(
  view: View,
  game: BubbleGame,
  status: SessionStatus,
  first: Attempt,
): Promise<void> {
  const stage = new Stage(view, game, status, {
    quitting: () => ({
      label: "Give up",
      warning: `This attempt counts as lost, and leaves you ${counted(game.state.attempts_left, "attempt")}. Levels that you have won are kept.`,
    }),
  });
  const goal = element("b", "goal");
  const counts = element("small", "counts");
  const hint = element("small", "hint");
  const next = labelled(
    "Swap",
    button("swap", () => game.swap()),
  );
  // With the focus, the button would take the space bar from the launcher.
  next.addEventListener("focus", () => next.blur());
  stage.show(`Level ${first.level}`, div("bar", next, div("words", goal, counts)), hint);

  // The engine scores a shot as it is fired, so the board on show lags until the shot lands.
  let shown = first;
  let flying: Shot | null = null;
  let landedAt = -Infinity;
  let slides = false;
  const land = (shot: Shot) => {
    shown = game.state.attempt ?? shown;
    flying = null;
    landedAt = game.time;
    slides = shot.ceiling_dropped;
    drawLanding(stage, shot);
    if (shot.popped.length === 0) tone(62, { seconds: 0.05 });
    else jingle(...[0, 4, 7, 12].slice(0, shot.popped.length).map((step) => 72 + 2 * shown.streak + step));
    if (slides) tone(40, { wave: "sawtooth", seconds: 0.4, slide: -12 });
  };
  const launcher = listen(stage, game, (angle, now) => {
    if (flying) return;
    flying = game.shoot(angle, now);
    if (flying) tone(67, { slide: 12 });
  });

  const ended = await stage.run((time) => {
    if (flying && time >= game.state.ready_at) land(flying);
    const { queue, end } = game.state.attempt ?? shown;
    drawBoard(stage, shown, slides ? 35 * Math.max(0, 1 - (time - landedAt) / SLIDE_MS) : 0);
    drawLauncher(stage, end ? undefined : queue[0], flying ? null : game.aim(launcher.angle));
    if (flying) drawFlight(stage, flying, time - game.state.ready_at + flying.duration_ms);
    stage.score = shown.score;
    next.textContent = `${LOOKS[queue[1]].icon} Swap`;
    goal.textContent = goalOf(shown);
    counts.textContent = countsOf(shown);
    hint.textContent = hintOf(shown, queue[0]);
    return !shown.end || time < landedAt + SETTLE_MS;
  });
  if (!ended) game.quit();
  else if (shown.end === "won") jingle(72, 76, 79, 84, 88);
  else jingle(67, 63, 60, 55);
}

function goalOf({ goal, target, budget, pieces }: Attempt): string {
  if (goal === "score-target") return `Reach ${figure(target ?? 0)} points`;
  if (goal === "limited-shots") return `Clear it in ${budget} shots`;
  if (goal === "clear-all") return "Clear the board";
  const chicks = pieces.filter(({ kind }) => kind === "*").length;
  return `Drop ${counted(chicks, "chick")} ${LOOKS["*"].icon}`;
}

function countsOf({ shots_left, budget }: Attempt): string {
  const untilDrop = SHOTS_PER_DROP - ((budget - shots_left) % SHOTS_PER_DROP);
  return `${counted(shots_left, "shot")} · ceiling in ${untilDrop}`;
}

/** The one thing that is most worth knowing before this shot. */
function hintOf({ shots_left, budget, end }: Attempt, loaded: Ammo): string {
  if (end) return end === "won" ? "Cleared!" : "Lost";
  if (loaded in SPECIALS) return `${LOOKS[loaded].icon} ${SPECIALS[loaded as Special]}`;
  if (shots_left === budget) return "Drag to aim, let go to shoot";
  for (const [count, percent] of STARS_BY_SHOTS_LEFT) {
    const spare = shots_left - Math.ceil((percent * budget) / 100);
    if (spare > 0) return `Win within ${counted(spare, "shot")} for ${stars(count)}`;
  }
  return `Win for ${stars(1)}`;
}
