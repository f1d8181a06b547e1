/** Draws the lanes, the notes and their judgements. */

import type { Judgement, Lane, RhythmGame } from "umpire-web";
import { PETS } from "../catalogue.js";
import { HEIGHT, type Stage, WIDTH } from "../stage.js";

export const LANES = [0, 1, 2, 3] as const;
export const KEYS = ["D", "F", "J", "K"] as const;
export const LANE_WIDTH = WIDTH / 4;
const COLOURS = ["#3ddc84", "#4cb5ff", "#ffd447", "#ff5c7a"] as const;
const TARGET_Y = 440;
const PIXELS_PER_MS = 0.24;
const RATINGS = {
  perfect: { word: "PERFECT", colour: "#ffe680", sparks: 14 },
  good: { word: "GOOD", colour: "#8ef0b4", sparks: 8 },
  ok: { word: "OK", colour: "#b9c6ff", sparks: 4 },
  miss: { word: "✕ MISS", colour: "#ff7d92", sparks: 0 },
};

const centre = (lane: Lane) => (lane + 0.5) * LANE_WIDTH;

export function drawSong(stage: Stage, game: RhythmGame): void {
  const { chart, state, time } = game;
  const yOf = (at: number) => TARGET_Y - ((at - time) * PIXELS_PER_MS * chart.fall_speed) / 100;
  const beatMs = 60_000 / chart.bpm;
  const pulse = 1 - (time % beatMs) / beatMs;

  if (state.fever) drawFever(stage, time, pulse);
  for (let beat = Math.floor(time / beatMs); yOf(beat * beatMs) > 0; beat++) {
    stage.box(0, yOf(beat * beatMs), WIDTH, 1, "#ffffff14");
  }
  for (const lane of LANES) drawLane(stage, lane, state.lanes_down[lane] === true);
  stage.text(PETS[game.setup.pet].icon, { x: WIDTH / 2, y: 110 - 8 * pulse }, 46, "#ffffff80");
  if (state.combo > 1) {
    stage.text(
      `${state.combo}×`,
      { x: WIDTH / 2, y: 180 },
      52 + 6 * pulse,
      state.combo >= 10 ? "#ffab4dcc" : "#ffffff60",
    );
  }
  if (state.fever) stage.text("FEVER", { x: WIDTH / 2, y: 224 }, 22, "#ff8ae2");

  for (const [index, note] of chart.notes.entries()) {
    const { judgement, auto } = state.notes[index] ?? {};
    const held = state.holding.includes(index);
    const head = held ? TARGET_Y : yOf(note.at);
    const tail = Math.min(head, yOf(note.beats.at(-1) ?? note.at));
    const missed = judgement?.rating === "miss";
    if (head < -30 || tail > HEIGHT || (judgement && !held && !missed)) continue;

    stage.pen.globalAlpha = missed ? 0.25 : Math.min(1, (head + 30) / 90);
    const [first = 0, second = first] = note.lanes;
    stage.box(centre(first), head - 4, centre(second) - centre(first), 8, "#ffffffb0");
    for (const lane of note.lanes) {
      const x = centre(lane);
      stage.box(x - 13, tail - 13, 26, head - tail + 26, COLOURS[lane] + (held ? "" : "90"), 13);
      stage.disc({ x, y: head }, held ? 27 + 4 * pulse : 25, auto ? "#ff8a2b" : "#fff");
      stage.disc({ x, y: head }, 21, COLOURS[lane]);
      stage.disc({ x: x - 7, y: head - 8 }, 5, "#ffffff90");
    }
  }
  stage.pen.globalAlpha = 1;

  for (const lane of LANES) {
    const down = state.lanes_down[lane];
    stage.box(
      lane * LANE_WIDTH + 6,
      down ? 494 : 490,
      LANE_WIDTH - 12,
      58,
      COLOURS[lane] + (down ? "" : "c0"),
      16,
    );
    stage.text(KEYS[lane], { x: centre(lane), y: down ? 524 : 520 }, 22, "#1b1440");
  }
  if (state.health !== null) {
    stage.box(12, 10, WIDTH - 24, 10, "#00000070", 5);
    stage.box(
      12,
      10,
      ((WIDTH - 24) * state.health) / 100,
      10,
      state.health > 30 ? COLOURS[0] : COLOURS[3],
      5,
    );
  }
}

function drawLane(stage: Stage, lane: Lane, down: boolean): void {
  const glow = stage.pen.createLinearGradient(0, 0, 0, HEIGHT);
  glow.addColorStop(0, `${COLOURS[lane]}00`);
  glow.addColorStop(1, COLOURS[lane] + (down ? "80" : "20"));
  stage.box(lane * LANE_WIDTH + 1, 0, LANE_WIDTH - 2, HEIGHT, glow);
  stage.box(lane * LANE_WIDTH, TARGET_Y - 1, LANE_WIDTH, 2, "#ffffff70");
  stage.disc({ x: centre(lane), y: TARGET_Y }, 30, COLOURS[lane]);
  stage.disc({ x: centre(lane), y: TARGET_Y }, 26, down ? "#ffffffb0" : "#1b1440");
}

function drawFever(stage: Stage, time: number, pulse: number): void {
  stage.box(0, 0, WIDTH, HEIGHT, `rgb(255 70 200 / ${0.12 + 0.14 * pulse})`);
  for (let spark = 0; spark < 24; spark++) {
    const y = HEIGHT - ((spark * 211 + time * (0.1 + (spark % 5) * 0.04)) % HEIGHT);
    stage.disc({ x: (spark * 137) % WIDTH, y }, 1.5 + (spark % 3), "#ffe68090");
  }
}

export function drawJudgement(stage: Stage, game: RhythmGame, { note, rating }: Judgement): void {
  const { word, colour, sparks } = RATINGS[rating];
  for (const lane of game.chart.notes[note]?.lanes ?? []) {
    const x = centre(lane);
    stage.burst({ x, y: TARGET_Y }, colour, sparks);
    stage.effect(500, (progress) => stage.text(word, { x, y: TARGET_Y - 56 - 30 * progress }, 18, colour));
  }
}
