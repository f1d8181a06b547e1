/** The physics example, which is built on a real engine from npm. */

import assert from "node:assert/strict";
import { cp, readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { PACKAGE, ROOT } from "./programs.js";
import { buildModule, factoryOf, folderWith, KEY } from "./rules_folder.js";

const [MOVE, SHAKE] = [0, 1];

const folder = await folderWith({
  "balls.ts": await readFile(join(ROOT, "examples/balls/balls.ts"), "utf8"),
});
await cp(join(PACKAGE, "node_modules/planck"), join(folder, "node_modules/planck"), { recursive: true });
const factory = await factoryOf(await buildModule(join(folder, "balls.ts"), ["planck"]));

/** Plays a whole game. `pointer` gives its place before each tick. */
function play(pointer?: (tick: number) => number[]) {
  const instance = factory(KEY);
  instance.init("{}");
  let ticks = 0;
  do {
    if (pointer) instance.apply(Math.ceil((ticks * 1000) / 60), MOVE, pointer(ticks));
    ticks += 1;
  } while (!instance.tick());
  const { balls } = instance.view() as { balls: unknown[] };
  return { ticks, balls: balls.length, score: JSON.parse(instance.outcome()).score };
}

test("left alone, the tray fills and nothing is scored in three minutes", () => {
  assert.deepEqual(play(), { ticks: 10_800, balls: 50, score: 0 });
});

test("sweeping the tray scores", () => {
  const { score } = play((tick) => [Math.round(400 + 300 * Math.sin(tick / 30)), 520]);
  assert.ok(score > 100, `it scored ${score}`);
});

test("a second shake must wait five seconds", () => {
  const instance = factory(KEY);
  instance.init("{}");
  assert.equal(instance.apply(10, SHAKE, []), false);
  assert.equal(instance.check?.(5_009, SHAKE, []), "the tray was shaken too recently");
  assert.equal(instance.check?.(5_010, SHAKE, []), undefined);
});
