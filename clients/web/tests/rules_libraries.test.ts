/** Libraries that build only with `--allow`. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { evaluate, factoryOf, gameWith, KEY, moduleUsing } from "./rules_folder.js";

async function startWith(library: string, source: string) {
  const factory = await factoryOf(await moduleUsing(library, source));
  return (key = KEY) => {
    const instance = factory(key);
    instance.init("{}");
    return instance;
  };
}

test("rot-js seeds itself from the clock, and so from the session's seed", async () => {
  const source = gameWith(
    "init: () => [RNG.getUniform(), RNG.getUniform()]",
    'import { RNG } from "rot-js";',
  );
  const start = await startWith("rot-js", source);
  assert.equal(start().state(), start().state());
  assert.notEqual(start().state(), start(KEY.toReversed()).state());
});

test("chance rolls its dice, and its method that depends on the language is a fault", async () => {
  const fields = "init: () => chance.n(chance.d100, 8), apply() { chance.euro(); }";
  const start = await startWith(
    "chance",
    gameWith(fields, 'import Chance from "chance"; const chance = new Chance();'),
  );
  assert.equal(start().state(), start().state());
  assert.notEqual(start().state(), start(KEY.toReversed()).state());
  assert.throws(() => start().apply(0, 0, []), /toLocaleString can't be used/);
});

test("zod checks a value, and its async parsing is a fault", async () => {
  const before = 'import { z } from "zod"; const Setup = z.object({ size: z.number().int().max(4) });';
  const fields = `init: () => [Setup.parse({ size: 3 }), Setup.safeParse({ size: 5 }).error.issues[0].message],
    apply() { Setup.parseAsync({ size: 3 }); }`;
  const instance = (await startWith("zod", gameWith(fields, before)))();
  assert.deepEqual(instance.view(), [{ size: 3 }, "Too big: expected number to be <=4"]);
  assert.throws(() => instance.apply(0, 0, []), /async code can't be used/);
});

const FAULTS: [code: string, cause: RegExp][] = [
  ["(async function () { for await (const x of [].sort()) await x; })()", /async code/],
  ["(async (x) => ({ x: await x }))()", /async code/],
  ["({ async wait() {} }).wait()", /async code/],
  ["(class { static async wait() {} }).wait()", /async code/],
  ["Array.fromAsync([])", /async code/],
  ['"a".localeCompare(..."b")', /localeCompare can't be used/],
  ['import("other")', /import\(\) can't be used/],
  ["import.meta.url", /import.meta can't be used/],
  ["RegExp.$1", /RegExp.\$1 can't be used/],
  ["/[a--b]/v", /the flag v can't be used/],
  ['RegExp.escape("a")', /escape is not a function/],
  ["Array.prototype.last = 1", /Array can't be changed/],
];

for (const [code, cause] of FAULTS) {
  test(`${code} in an allowed library is a fault only if it is run`, async () => {
    const library = {
      "node_modules/mixed/index.js": `export const run = (really) => (really ? ${code} : "fine");`,
    };
    const before = 'import { run } from "mixed";';
    await assert.rejects(evaluate("run(false)", before, library), /--allow mixed/);
    assert.equal(await evaluate("run(false)", before, library, ["mixed"]), "fine");
    await assert.rejects(evaluate("run(true)", before, library, ["mixed"]), cause);
  });
}
