/** Rhythm Tap: keys and pointers go in, and the engine does all the judging. */

import type { Lane, Rating, RhythmGame } from "umpire-web";
import { div, element, labelled } from "../dom.js";
import type { SessionStatus } from "../session_status.js";
import { jingle, tone } from "../sound.js";
import { Stage } from "../stage.js";
import type { View } from "../view.js";
import { counted, title } from "../wording.js";
import { drawJudgement, drawSong, KEYS, LANE_WIDTH, LANES } from "./draw.js";
import { music } from "./music.js";

const COUNT_IN_MS = 1_800;
const ARROWS = ["ArrowLeft", "ArrowDown", "ArrowUp", "ArrowRight"];
const PITCHES: Record<Rating, number> = { perfect: 96, good: 84, ok: 55, miss: 38 };

export async function playRhythm(view: View, game: RhythmGame, status: SessionStatus): Promise<void> {
  const stage = new Stage(view, game, status, {
    countInMs: COUNT_IN_MS,
    quitting: () => ({ label: "Quit", warning: costOfQuitting(game) }),
  });
  const progress = labelled("Song", Object.assign(element("progress", ""), { max: game.chart.length }));
  stage.show(title(game.setup.song), div("bar", progress));
  listen(stage, game);

  const schedule = music(game);
  await stage.run((time) => {
    schedule();
    const judgements = game.takeJudgements();
    for (const judgement of judgements) {
      drawJudgement(stage, game, judgement);
      tone(PITCHES[judgement.rating], { volume: 0.07 });
    }
    const { combo, fever, end } = game.state;
    if (judgements.length > 0 && [10, 25, 50, 100].includes(combo)) jingle(84, 88, 91);
    drawSong(stage, game);
    stage.canvas.classList.toggle("fever", fever);
    stage.score = game.score;
    progress.value = time;
    return end === null;
  });
  if (game.state.end === "completed") jingle(72, 76, 79, 84);
}

function costOfQuitting(game: RhythmGame): string {
  const loss = "A song that is quit earns nothing, and you don't get the play back.";
  if (!game.hasWinnings) return loss;
  const seconds = Math.ceil((game.chart.length - game.time) / 1_000);
  return `You have played every note, and the song ends in ${counted(seconds, "second")}. ${loss}`;
}

/** Inputs carry the event's own time, which is truer than the time at which it is handled. */
function listen(stage: Stage, game: RhythmGame): void {
  const laneOf = ({ code }: KeyboardEvent) =>
    LANES.find((lane) => code === `Key${KEYS[lane]}` || code === ARROWS[lane]);
  stage.on("keydown", (event) => {
    const lane = laneOf(event);
    if (lane === undefined || game.paused) return;
    // When the page is zoomed in, an arrow would scroll it.
    event.preventDefault();
    if (!event.repeat) game.press(lane, event.timeStamp);
  });
  stage.on("keyup", (event) => {
    const lane = laneOf(event);
    if (lane !== undefined) game.release(lane, event.timeStamp);
  });

  const fingers = new Map<number, Lane>();
  stage.canvas.addEventListener("pointerdown", (event) => {
    const lane = LANES[Math.floor(stage.locate(event).x / LANE_WIDTH)];
    if (lane === undefined) return;
    fingers.set(event.pointerId, lane);
    game.press(lane, event.timeStamp);
  });
  const lift = (event: PointerEvent) => {
    const lane = fingers.get(event.pointerId);
    fingers.delete(event.pointerId);
    if (lane !== undefined) game.release(lane, event.timeStamp);
  };
  stage.on("pointerup", lift);
  stage.on("pointercancel", lift);
}
