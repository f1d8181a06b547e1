/** Plays a module as a studio's own server would: in its own process, with a fresh instance for each play. */

import { pathToFileURL } from "node:url";
import type { Facts, Manifest, ModuleInput, ModuleInstance } from "../client/module_play.js";

export interface Play {
  key: number[];
  inputs: ModuleInput[];
  score: number;
}

export const makeInstance: (key: number[]) => ModuleInstance = (
  await import(pathToFileURL(process.argv[2] ?? "").href)
).default;

export const manifest: Manifest = JSON.parse(makeInstance([0, 0, 0, 0, 0, 0, 0, 0]).manifest());

const verbs = new Map(
  Object.entries(manifest.inputs).map(([name, ranges], number) => [
    name,
    { number, ranges: Object.entries(ranges) },
  ]),
);
const tickMs = (manifest.tick_us ?? Infinity) / 1_000;

/** The outcome of a log, or undefined if it is invalid. */
export function outcomeOf(key: number[], inputs: ModuleInput[]): Facts | undefined {
  const game = makeInstance(key);
  let status = game.init("{}");
  let ticks = 0;
  let time = 0;
  for (const input of inputs) {
    const verb = verbs.get(input.do);
    if (!verb || !(input.at >= time)) return undefined;
    time = input.at;
    for (; status === false && (ticks + 1) * tickMs <= time; ticks++) status = game.tick();
    const values: number[] = [];
    for (const [name, [least, most]] of verb.ranges) {
      const value = input[name] as number;
      if (!Number.isInteger(value) || value < least || value > most) return undefined;
      values.push(value);
    }
    if (status !== false) return undefined;
    status = game.apply(time, verb.number, values);
  }
  while (manifest.plays_on && status === false) status = game.tick();
  return typeof status === "string" ? undefined : JSON.parse(game.outcome());
}
