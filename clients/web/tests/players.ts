/** Plans of play, which the tests carry out through the package or through a browser. */

import type { BubbleGame, Chart, Input, Lane, Point, ReplayFile, RhythmGame } from "umpire-web";
import { umpire } from "./programs.js";

export interface Touch {
  at: number;
  do: "press" | "release";
  lane: Lane;
}

/** Every note on time, and every hold to its end. */
export function flawless({ notes }: Chart): Touch[] {
  const touches = notes.flatMap(({ at, lanes, beats }) =>
    lanes.flatMap((lane): Touch[] => [
      { at, do: "press", lane },
      { at: (beats.at(-1) ?? at) + 60, do: "release", lane },
    ]),
  );
  return touches.sort((first, second) => first.at - second.at);
}

export function tapOut(game: RhythmGame, touches: Touch[], zero = 0): void {
  for (const touch of touches) game[touch.do](touch.lane, zero + touch.at);
}

/** Feeds a Bubble log to a game whose clock is the log's own. */
export function shootOut(game: BubbleGame, inputs: Input[]): void {
  game.play(0);
  for (const input of inputs) {
    if (input.do === "start") game.start(input.level, input.at);
    else if (input.do === "shoot") game.shoot(input.angle, input.at);
    else if (input.do === "swap" || input.do === "quit") game[input.do](input.at);
  }
}

/** A point of Bubble's board at an angle from the launcher. It is far away, so that whole pixels are exact enough. */
export function aimPoint(angle: number): Point {
  const radians = (angle * Math.PI) / 1_800;
  const reach = Math.min(480, 170 / Math.abs(Math.sin(radians)));
  return { x: 180 + reach * Math.sin(radians), y: 510 - reach * Math.cos(radians) };
}

/** The native bot's attempts from level 1 on, each with its `start` first. */
export async function botAttempts(seed: string): Promise<Input[][]> {
  const file = await umpire(
    "bot",
    "bubble",
    "--seed",
    seed,
    "--setup",
    '{"open_level": 1}',
    "--skill",
    "perfect",
  );
  const attempts: Input[][] = [];
  for (const input of (JSON.parse(file) as ReplayFile).inputs) {
    if (input.do === "start") attempts.push([]);
    attempts.at(-1)?.push(input);
  }
  return attempts;
}

/** The inputs with which the native bot wins level 1. */
export async function winningShots(seed: string): Promise<Input[]> {
  return (await botAttempts(seed))[0] ?? [];
}
