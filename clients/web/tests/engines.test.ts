/** A module plays the same on every engine. `PLAYS` sets how many random plays the two runners repeat. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { javaScriptCore, nodeRunner, quickJs, spiderMonkey } from "./engines_hosts.js";
import { randomPlays } from "./engines_plays.js";
import { PACKAGE } from "./programs.js";
import { moduleOf } from "./rules_folder.js";

const PLAYS = Number(process.env.PLAYS ?? 200);
assert.ok(
  Number.isInteger(PLAYS) && PLAYS > 0,
  `PLAYS must be a whole number above 0, not ${process.env.PLAYS}`,
);
const SHELL_PLAYS = Math.max(100, Math.ceil(PLAYS / 10));
const PLANTED_PLAYS = 30;

const ENGINES = [
  ["QuickJS", quickJs, PLAYS],
  ["SpiderMonkey", spiderMonkey, SHELL_PLAYS],
  ["JavaScriptCore", javaScriptCore, SHELL_PLAYS],
] as const;

const tiles = await readFile(join(PACKAGE, "build/modules/tiles.js"), "utf8");
const comets = await readFile(join(PACKAGE, "build/modules/comets.js"), "utf8");
const awkward = await moduleOf(await readFile(join(PACKAGE, "tests/engines_awkward_game.ts"), "utf8"));

for (const [game, module] of Object.entries({ tiles, comets, "a game of awkward values": awkward })) {
  test(`random plays of ${game} have V8's outcomes and state hashes`, async (context) => {
    const plays = await randomPlays(module, Math.max(PLAYS, SHELL_PLAYS));
    const endings = new Set(plays.map(({ trail }) => trail.at(-1)?.hash));
    assert.ok(endings.size > plays.length / 2, "the plays are too alike to show anything");
    const inputs = plays.reduce((sum, play) => sum + play.inputs.length, 0);
    const completed = plays.filter(({ outcome }) => outcome.completed).length;
    context.diagnostic(`${plays.length} plays, with ${inputs} inputs. ${completed} were completed`);
    for (const [name, engine, count] of [...ENGINES, ["the Node runner", nodeRunner, PLAYS] as const]) {
      await context.test(`${count} in ${name}`, async () => {
        const differences = await engine(module, plays.slice(0, count));
        assert.equal(differences.length, 0, `${differences.length} differ, such as ${differences[0]}`);
      });
    }
  });
}

function planted(module: string, sound: string, unsound: string): string {
  assert.ok(module.includes(sound), `the module no longer has the text ${sound}`);
  return module.replace(sound, unsound);
}

const balls = await readFile(join(PACKAGE, "build/modules/balls.js"), "utf8");
const shortBalls = planted(balls, "180 * TICKS_PER_SECOND", "15 * TICKS_PER_SECOND");

for (const [name, engine] of ENGINES) {
  test(`the first seconds of a physics game have V8's state hashes in ${name}`, async () => {
    assert.deepEqual(await engine(shortBalls, await randomPlays(shortBalls, 2)), []);
  });

  test(`a module that uses the engine's own sort is caught in ${name}`, async () => {
    const module = planted(tiles, "[Array.prototype, sort],", "");
    assert.notDeepEqual(await engine(module, await randomPlays(module, PLANTED_PLAYS)), []);
  });

  // Two engines may share a sine, so this compares with the module's own. Only the last bits of the state differ.
  test(`a module that uses the engine's own sine is caught in ${name}`, async () => {
    const module = planted(comets, "function sin(angle) {", "function sin(angle) { return Math.sin(angle);");
    assert.notDeepEqual(await engine(module, await randomPlays(comets, PLANTED_PLAYS)), []);
  });
}
