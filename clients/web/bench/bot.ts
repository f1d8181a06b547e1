/**
 * `node bot.js MODULE FILE` replaces a file of streams' keys by a random play for each.
 *
 * It uses the game's first verb, and the game must refuse inputs only in `check`.
 */

import { randomInt } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import type { ModuleInput } from "../client/module_play.js";
import { makeInstance, manifest, type Play } from "./rules.js";

const [verb = "", ranges = {}] = Object.entries(manifest.inputs)[0] ?? [];
const tickMs = (manifest.tick_us ?? Infinity) / 1_000;

function play(key: number[]): Play {
  const game = makeInstance(key);
  const inputs: ModuleInput[] = [];
  let isOver = game.init("{}");
  let ticks = 0;
  for (let at = randomInt(150, 350); !isOver; at += randomInt(150, 350)) {
    for (; !isOver && (ticks + 1) * tickMs <= at; ticks++) isOver = game.tick();
    const drawn = Object.entries(ranges).map(
      ([name, [least, most]]) => [name, randomInt(least, most + 1)] as const,
    );
    const values = drawn.map(([, value]) => value);
    if (isOver || game.check?.(at, 0, values)) continue;
    isOver = game.apply(at, 0, values);
    inputs.push({ at, do: verb, ...Object.fromEntries(drawn) });
  }
  return { key, inputs, score: JSON.parse(game.outcome()).score };
}

const file = process.argv[3] ?? "";
const keys: number[][] = JSON.parse(readFileSync(file, "utf8"));
writeFileSync(file, JSON.stringify(keys.map(play)));
