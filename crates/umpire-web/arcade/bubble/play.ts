/** Bubble Pop Kitchen: attempts, with a result after each, until the player leaves or has none left. */

import type { Attempt, BubbleGame, Shot } from "umpire-web";
import { button, dialog, div, element, facts, figure, labelled, show, stars } from "../dom.js";
import { jingle, tone } from "../sound.js";
import { Stage } from "../stage.js";
import { drawBoard, drawFlight, drawLanding, drawLauncher, LAUNCHER, LOOKS } from "./draw.js";
import { levelMap } from "./map.js";

const SLIDE_MS = 250;
const SETTLE_MS = 900;

export async function playBubble(game: BubbleGame, earlier: Record<string, number>): Promise<void> {
  const best = { ...earlier };
  for (;;) {
    const { attempt, attempts_left, open_level } = game.state;
    if (attempt?.end === null) {
      await playAttempt(game, attempt, best[attempt.level] ?? 0);
      continue;
    }
    if (attempt) best[attempt.level] = Math.max(attempt.stars, best[attempt.level] ?? 0);
    const choice = attempt
      ? await result(attempt, best[attempt.level] ?? 0, attempts_left, open_level)
      : "Map";
    if (choice === "Exit") return;
    const level =
      choice === "Map"
        ? await levelMap(open_level, best)
        : (attempt?.level ?? 0) + Number(choice === "Next level");
    if (level) game.start(level);
    else if (!attempt) return;
  }
}

async function playAttempt(game: BubbleGame, first: Attempt, best: number): Promise<void> {
  const stage = new Stage(game);
  const score = element("b", "score");
  const status = div("words");
  const next = labelled(
    "Swap",
    button("swap", () => game.swap()),
  );
  // With the focus, the button would take the space bar from the launcher.
  next.addEventListener("focus", () => next.blur());
  const heading = element("h1", "", `Level ${first.level} `, element("span", "stars", stars(best)));
  show(
    "play bubble",
    element("header", "bar", stage.pauseButton, heading, score),
    stage.canvas,
    div("bar", next, status),
  );

  // The engine scores a shot as it is fired, so the board on show lags until the shot lands.
  let shown = first;
  let flying: Shot | null = null;
  let landedAt = -Infinity;
  let slides = false;
  const land = (shot: Shot) => {
    [shown, flying, landedAt, slides] = [game.state.attempt ?? shown, null, game.time, shot.ceiling_dropped];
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
    score.textContent = figure(shown.score);
    next.textContent = `${LOOKS[queue[1]].icon} Next ⇄`;
    status.textContent = `${goal(shown)} · Shots: ${shown.shots_left}`;
    return !shown.end || time < landedAt + SETTLE_MS;
  });
  if (!ended) game.quit();
  else if (shown.end === "won") jingle(72, 76, 79, 84, 88);
  else jingle(67, 63, 60, 55);
}

/** Drag to aim and let go to shoot; or aim with the arrows, shoot with Space and swap with S. */
function listen(
  stage: Stage,
  game: BubbleGame,
  shoot: (angle: number, now: number) => void,
): { angle: number } {
  const launcher = { angle: 0 };
  const aim = (event: PointerEvent) => {
    const { x, y } = stage.locate(event);
    launcher.angle = (Math.atan2(x - LAUNCHER.x, LAUNCHER.y - y) * 1_800) / Math.PI;
  };
  stage.canvas.addEventListener("pointermove", aim);
  stage.canvas.addEventListener("pointerdown", (event) => {
    stage.canvas.setPointerCapture(event.pointerId);
    aim(event);
  });
  stage.canvas.addEventListener("pointerup", (event) => {
    aim(event);
    // Letting go below the launcher calls the shot off.
    if (Math.abs(launcher.angle) <= 900) shoot(launcher.angle, event.timeStamp);
  });
  stage.on("keydown", (event) => {
    const turn = { ArrowLeft: -1, ArrowRight: 1 }[event.code];
    if (turn)
      launcher.angle = Math.max(-800, Math.min(800, launcher.angle + turn * (event.shiftKey ? 2 : 20)));
    if (event.repeat) return;
    if (event.code === "Space" || event.code === "ArrowUp") shoot(launcher.angle, event.timeStamp);
    if (event.code === "KeyS" || event.code === "ArrowDown") game.swap(event.timeStamp);
  });
  return launcher;
}

function goal({ goal, target }: Attempt): string {
  const reach = `Reach ${figure(target ?? 0)}`;
  return {
    "clear-all": "Clear all",
    "limited-shots": "Clear in time",
    "score-target": reach,
    rescue: `Drop every ${LOOKS["*"].icon}`,
  }[goal];
}

function result(attempt: Attempt, best: number, attemptsLeft: number, openLevel: number) {
  const { level, end, score, shots_left, budget } = attempt;
  const won = end === "won";
  const cause =
    end === "quit"
      ? "You gave up."
      : shots_left > 0
        ? "The bubbles hit the danger line!"
        : "You are out of shots!";
  const body = [
    won ? div("stars hero", stars(attempt.stars)) : element("p", "", cause),
    facts({
      Score: figure(score),
      "Shots left": `${shots_left}/${budget}`,
      "Best on this level": stars(best),
      "Attempts left": `${attemptsLeft}`,
    }),
    won && element("p", "note", "Any coins come with the receipt, when you exit."),
  ];
  const more = attemptsLeft > 0;
  const choices = {
    "Next level": more && won && level < openLevel,
    "Try again": more && !won,
    Map: more,
    Exit: true,
  };
  return dialog(won ? `Level ${level} complete! 🎉` : "Level failed 😢", body, choices);
}
