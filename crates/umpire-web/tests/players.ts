/** Plans of play, which the tests carry out through the package or through a browser. */

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { BubbleGame, Chart, Input, Lane, ReplayFile, RhythmGame } from "umpire-web";
import { UMPIRE } from "./programs.js";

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

/** The inputs with which the native bot wins level 1, its `start` first. */
export async function winningShots(seed: string): Promise<Input[]> {
  const bot = ["bot", "bubble", "--seed", seed, "--setup", '{"open_level": 1}', "--skill", "perfect"];
  const { inputs }: ReplayFile = JSON.parse((await promisify(execFile)(UMPIRE, bot)).stdout);
  const next = inputs.findIndex((input, index) => index > 0 && input.do === "start");
  return next < 0 ? inputs : inputs.slice(0, next);
}
