/** Random plays of a module, made in V8, for other engines to repeat. */

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Facts, type ModuleInput, ModulePlay } from "../client/module_play.js";
import { openStream } from "../rules/runtime/stream.js";
import { PACKAGE } from "./programs.js";
import { factoryOf, importBuilt, wordsOf } from "./rules_folder.js";

const MOST_TRIES = 200;
const LONGEST_PAUSE_MS = 1_000;
const INPUTS_BETWEEN_POINTS = 20;

const wasm: typeof import("../client/wasm/engine.js") = await importBuilt("wasm/engine.js");
await wasm.default({ module_or_path: await readFile(join(PACKAGE, "dist/wasm/engine_bg.wasm")) });

export const stateHash = wasm.state_hash;

export interface Play {
  game: string;
  seed: string;
  key: number[];
  inputs: ModuleInput[];
  /** Its last point is the final state. */
  trail: { at: number; score: number; hash: string }[];
  outcome: Facts;
}

/** Play number N is on seed N, and is the same at every run. */
export async function randomPlays(module: string, count: number): Promise<Play[]> {
  const factory = await factoryOf(module);
  return Array.from({ length: count }, (_, number) => {
    const seed = number.toString(16).padStart(64, "0");
    const key = wordsOf(wasm.stream_key(seed, "rules/random"));
    const play = new ModulePlay(() => factory(key), {});
    const nextWord = openStream(wordsOf(wasm.stream_key(seed, "test/player")));
    return { game: play.manifest.name, seed, key, ...playOut(play, nextWord) };
  });
}

function playOut(play: ModulePlay, nextWord: () => number) {
  const between = (least: number, most: number) => least + (nextWord() % (most - least + 1));
  const verbs = Object.entries(play.manifest.inputs);
  const inputs: ModuleInput[] = [];
  const trail: Play["trail"] = [];
  const mark = (at: number) => trail.push({ at, score: play.outcome().score, hash: stateHash(play.state()) });

  let at = 0;
  for (let tries = 0; tries < MOST_TRIES && !play.over; tries++) {
    at += between(1, LONGEST_PAUSE_MS);
    const [verb = "", ranges = {}] = verbs[between(0, verbs.length - 1)] ?? [];
    const values = Object.entries(ranges).map(([name, range]) => [name, between(...range)]);
    const input = { at, do: verb, ...Object.fromEntries(values) };
    if (play.apply(input) !== null) continue;
    inputs.push(input);
    if (inputs.length % INPUTS_BETWEEN_POINTS === 0) mark(at);
  }
  const outcome = play.finish();
  const lastTickAt = Math.ceil((play.ticks * (play.manifest.tick_us ?? 0)) / 1_000);
  mark(Math.max(at + 1, lastTickAt));
  return { inputs, trail, outcome };
}
