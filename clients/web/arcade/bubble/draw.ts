/** Draws the board, the launcher, and what a shot does. */

import type { AimLine, Ammo, Attempt, Piece, Point, Shot } from "umpire-web";
import { LOOKS, PETS } from "../catalogue.js";
import { preferences } from "../preferences.js";
import { type Stage, WIDTH } from "../stage.js";

export const LAUNCHER: Point = { x: 180, y: 510 };
const ROW_HEIGHT = 35;
const DANGER_Y = 20 + 12 * ROW_HEIGHT - 12;
const SPEED_PX_PER_MS = 1.5;
const GRAVITY_PX_PER_S2 = 980;

function drawBubble(stage: Stage, kind: Piece["kind"], { x, y }: Point, radius = 19.5): void {
  stage.disc({ x, y }, radius, LOOKS[kind].colour);
  stage.disc({ x, y }, radius * 0.7, "#ffffffa0");
  stage.text(LOOKS[kind].icon, { x, y: y + 1 }, radius);
  stage.disc({ x: x - radius * 0.45, y: y - radius * 0.55 }, radius * 0.17, "#ffffffc0");
}

/** `lift` holds the board above its place, while the ceiling slides down. */
export function drawBoard(stage: Stage, { ceiling, pieces }: Attempt, lift: number): void {
  const bottom = ceiling * ROW_HEIGHT - lift;
  stage.box(0, 0, WIDTH, bottom, "#b9793f");
  for (let y = bottom; y > 0; y -= ROW_HEIGHT) stage.box(0, y - 3, WIDTH, 3, "#7d4b21");
  for (let x = 4; x < WIDTH; x += 20) stage.box(x, DANGER_Y, 12, 3, "#e74c3cb0", 2);
  for (const { kind, x, y } of pieces) drawBubble(stage, kind, { x, y: y - lift });
}

export function drawLauncher(stage: Stage, loaded: Ammo | undefined, line: AimLine | null): void {
  if (line) {
    const length = distance(line.from, line.to);
    // Past the wall, the line goes on a little way, mirrored.
    const beyond = { x: line.from.x, y: 2 * line.to.y - line.from.y };
    for (let flown = 32; flown < length + (line.bounces ? 60 : 0); flown += 15) {
      stage.disc(along([line.from, line.to, beyond], flown), 3, `rgb(90 50 20 / ${0.85 - flown / 800})`);
    }
  }
  stage.box(0, 536, WIDTH, 24, "#b9793f");
  stage.box(LAUNCHER.x - 5, LAUNCHER.y, 10, 36, "#7d4b21", 4);
  stage.disc(LAUNCHER, 25, "#7d4b21");
  stage.disc(LAUNCHER, 21, "#fff3dc");
  stage.text(PETS[preferences.pet].icon, { x: LAUNCHER.x - 50, y: 521 }, 38);
  if (loaded) drawBubble(stage, loaded, LAUNCHER);
}

export function drawFlight(stage: Stage, shot: Shot, ms: number): void {
  const at = (behindPx: number) => along(shot.path, Math.max(0, ms * SPEED_PX_PER_MS - behindPx));
  for (const step of [3, 2, 1]) stage.disc(at(16 * step), 18 - 4 * step, `${LOOKS[shot.bubble].colour}50`);
  drawBubble(stage, shot.bubble, at(0));
}

export function drawLanding(stage: Stage, shot: Shot): void {
  for (const piece of shot.popped) {
    stage.burst(piece, LOOKS[piece.kind].colour, 6);
    stage.effect(250, (progress) => drawBubble(stage, piece.kind, piece, 20 + 9 * progress));
  }
  for (const { kind, x, y } of shot.dropped) {
    stage.effect(1_000, (seconds) =>
      drawBubble(stage, kind, { x, y: y + (GRAVITY_PX_PER_S2 * seconds ** 2) / 2 }),
    );
  }
  const { x, y } = shot.path.at(-1) ?? LAUNCHER;
  if (shot.points === 0) return;
  const words = `+${shot.points}${shot.banked ? " bank!" : ""}`;
  const place = (progress: number) => ({
    x: Math.max(75, Math.min(WIDTH - 75, x)),
    y: y + 44 - 24 * progress,
  });
  stage.effect(900, (progress) => {
    const middle = place(progress);
    stage.box(middle.x - 6 * words.length - 8, middle.y - 14, 12 * words.length + 16, 27, "#5a3214", 14);
    stage.text(words, middle, 18, "#ffd447");
  });
}

function distance(from: Point, to: Point): number {
  return Math.hypot(to.x - from.x, to.y - from.y);
}

/** The point that is `flown` pixels along a path. */
function along([from = LAUNCHER, to, ...rest]: readonly Point[], flown: number): Point {
  if (!to) return from;
  const share = flown / distance(from, to);
  if (share > 1) return along([to, ...rest], flown - distance(from, to));
  return { x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) };
}
