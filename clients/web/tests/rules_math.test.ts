/** The module's own Math, against V8's. Both round, so a bound here covers the errors of the two. */

import assert from "node:assert/strict";
import { test } from "node:test";
import * as ownMath from "../rules/runtime/math/index.js";
import { openStream } from "../rules/runtime/stream.js";

const MOST_ULPS = 4;
const SAMPLES = 50_000;
const EDGES = [
  0,
  1,
  0.5,
  2,
  3,
  1 / 3,
  Math.PI,
  709.7,
  710.4,
  745,
  1e22,
  2 ** 53,
  Number.MIN_VALUE,
  Number.MAX_VALUE,
  Infinity,
  NaN,
].flatMap((x) => [x, -x]);

const nextWord = openStream([1, 2, 3, 4, 5, 6, 7, 8]);
const between = (low: number, high: number) =>
  low + ((high - low) * (nextWord() + nextWord() / 2 ** 32)) / 2 ** 32;

/** Numbers of the sizes that games use, those where the functions cancel or overflow, and any float at all. */
const KINDS = [
  () => between(-1, 1),
  () => between(-10, 10),
  () => between(-750, 750),
  () => between(0.999, 1.001),
  () => (Math.round(between(-1e6, 1e6)) * Math.PI) / 2,
  () => between(-1, 1) * 2 ** between(-40, 40),
  () => between(-1, 1) * 2 ** between(-1074, 1024),
];

function sample(): number {
  return KINDS[nextWord() % KINDS.length]?.() ?? NaN;
}

/** How many floats lie from one to the other. Zeros of different signs are very far apart. */
function ulpsBetween(first: number, second: number): number {
  if (Number.isNaN(first) || Number.isNaN(second)) return Object.is(first, second) ? 0 : Infinity;
  const [firstBits = 0n, secondBits = 0n] = new BigInt64Array(new Float64Array([first, second]).buffer);
  return Math.abs(Number(firstBits - secondBits));
}

const { random: _, ...functions } = ownMath;

for (const name of Object.keys(functions) as (keyof typeof functions)[]) {
  test(`${name} is within ${MOST_ULPS} units in the last place of V8's`, (context) => {
    const edges = EDGES.flatMap((x) => EDGES.map((y) => [x, y] as const));
    const samples = Array.from({ length: SAMPLES }, () => [sample(), sample()] as const);
    let worst = 0;
    for (const [x, y] of [...edges, ...samples]) {
      const ulps = ulpsBetween(functions[name](x, y), Math[name](x, y));
      if (ulps > MOST_ULPS)
        assert.fail(`${name}(${x}, ${y}) is ${functions[name](x, y)}, not ${Math[name](x, y)}`);
      worst = Math.max(worst, ulps);
    }
    context.diagnostic(`at worst ${worst}`);
  });
}

test("results that are whole numbers are exact, so that rounding them down is safe", () => {
  for (let base = 2n; base < 200n; base++) {
    for (let exponent = 1n; base ** exponent < 2n ** 53n; exponent++) {
      assert.equal(ownMath.pow(Number(base), Number(exponent)), Number(base ** exponent));
    }
  }
  for (let power = -1074; power < 1024; power++) assert.equal(ownMath.log2(ownMath.pow(2, power)), power);
  for (let power = 0; power < 23; power++) assert.equal(ownMath.log10(Number(`1e${power}`)), power);
  for (let root = 1; root < 10_000; root++) assert.equal(ownMath.cbrt(root * root * root), root);
  assert.deepEqual([ownMath.hypot(3, 4), ownMath.hypot(2, 3, 6), ownMath.hypot()], [5, 7, 0]);
});
