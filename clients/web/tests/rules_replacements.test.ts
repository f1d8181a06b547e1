/** What a module brings with it in place of the engine's own. */

import assert from "node:assert/strict";
import { test } from "node:test";
import * as ownMath from "../rules/runtime/math/index.js";
import { sort } from "../rules/runtime/sort.js";
import { evaluate, factoryOf, gameWith, KEY, moduleOf } from "./rules_folder.js";

const NUMBERS = Array.from({ length: 200 }, (_, index) => index / 7 + 0.1);

const WAYS_TO_SINE = [
  "Math.sin(x)",
  "((alias) => alias.sin(x))(Math)",
  "(({ sin }) => sin(x))(Math)",
  'Math[["s", "in"].join("")](x)',
  "globalThis.Math.sin(x)",
  'Function("return this")().Math.sin(x)',
];

for (const way of WAYS_TO_SINE) {
  test(`${way} is the module's own sine`, async () => {
    const expected = NUMBERS.map((x) => ownMath.sin(x));
    assert.notDeepEqual(expected, NUMBERS.map(Math.sin));
    assert.deepEqual(await evaluate(`[${NUMBERS}].map((x) => ${way})`), expected);
  });
}

test("no function of Math is the engine's, except the exact ones", async () => {
  const math = (await evaluate("Math")) as Record<string, unknown>;
  const engines = Object.keys(math).filter(
    (name) => typeof math[name] === "function" && math[name] === Reflect.get(Math, name),
  );
  assert.equal(engines.join(" "), "abs ceil clz32 floor fround imul max min round sign sqrt trunc");
  const missing = Object.getOwnPropertyNames(Math).filter((name) => !(name in math));
  // These two are newer than the browsers that Umpire supports.
  assert.deepEqual(
    missing.filter((name) => name !== "f16round" && name !== "sumPrecise"),
    [],
  );
});

test("** and **= are the module's own power", async () => {
  const expected = NUMBERS.map((x) => ownMath.pow(x, 1.7));
  assert.notDeepEqual(
    expected,
    NUMBERS.map((x) => x ** 1.7),
  );
  assert.deepEqual(await evaluate(`[${NUMBERS}].map((x) => x ** 1.7)`), expected);
  assert.deepEqual(await evaluate(`[${NUMBERS}].map((x) => x **= 1.7)`), expected);
});

test("** keeps its order, takes BigInts, and evaluates the target of **= once", async () => {
  const before = "const list = [3n, 5n]; let index = 0; list[index++] **= 40n;";
  assert.deepEqual(await evaluate("[2 ** 3 ** 2, (-2) ** 3, list, index]", before), [
    512,
    -8,
    [3n ** 40n, 5n],
    1,
  ]);
});

/** This comparator is inconsistent, so its result shows which sort ran. */
const FICKLE =
  "let calls = 0; const fickle = () => (calls++ % 3) - 1; const list = [0, 1, 2, 3, 4, 5, 6, 7, 8];";

const WAYS_TO_SORT = [
  "list.sort(fickle)",
  "list.toSorted(fickle)",
  "list?.sort?.(fickle)",
  "(calls, list || []).sort(fickle)",
  'list["sort"](fickle)',
  '["sort"].map((name) => list[name](fickle))[0]',
  "Array.prototype.sort.call(list, fickle)",
  '((name) => { const methods = Array.prototype; return methods[name].call(list, fickle); })("sort")',
  "Int8Array.from(list).sort(fickle)",
  "Float64Array.from(list).toSorted(fickle)",
  "(class extends Array { sort(by) { return super.sort(by); } }).from(list).sort(fickle)",
];

for (const way of WAYS_TO_SORT) {
  test(`${way} is the module's own sort`, async () => {
    const fickle = (calls: number) => () => (calls++ % 3) - 1;
    const list = [0, 1, 2, 3, 4, 5, 6, 7, 8];
    const expected = sort.call([...list], fickle(0));
    assert.notDeepEqual(expected, list.toSorted(fickle(0)));
    assert.deepEqual(await evaluate(`[...${way}]`, FICKLE), expected);
  });
}

test("with a consistent comparator, or none, a sort is as the standard says", async () => {
  const cases = [
    '["bb", "a", "cc", "d", "aa", "c"].sort((x, y) => x.length - y.length)',
    "[3, undefined, , 1, 20].sort((x, y) => x - y)",
    "[3, undefined, , 1, 20].toSorted((x, y) => x - y)",
    "[3, 1, 20].sort()",
    "new Float32Array([3, NaN, 0, -0, 20]).sort()",
    "((list) => [list.toSorted((x, y) => x - y), list])([2, 1])",
  ];
  assert.deepEqual(await evaluate(`[${cases}]`), new Function(`return [${cases}]`)());
});

test("an object's own sort is left alone, whether it is a method or a field", async () => {
  const before = `class Hand { cards = 5; sort(extra) { return this.cards + extra; } }
    const options = { sort: 1, toSorted: { Kind: Hand } };
    options.sort++;
    [options.sort] = [options.sort * 10];
    const { sort } = options;`;
  const values = "[new Hand().sort(2), sort, options.missing?.sort(), new options.toSorted.Kind().cards]";
  assert.deepEqual(await evaluate(values, before), [7, 20, undefined, 5]);
});

test("a number's digits in another base are the module's own", async () => {
  const digits =
    "[(255).toString(16), (-0.75).toString(2), (0.1).toString(10), (2 ** 70).toString(36), 7n.toString(2)]";
  assert.deepEqual(await evaluate(digits), ["ff", "-0.11", "0.1", (2n ** 70n).toString(36), "111"]);
});

test("structuredClone copies as the host's does", async () => {
  const original = `(() => {
    const bytes = new Uint8Array([1, 2, 3, 4]);
    const all = { list: [1, , 2n], map: new Map([[{}, new Set([/a/g])]]), bytes, part: bytes.subarray(1, 3) };
    return Object.assign(all, { all, point: new (class { x = 1; })() });
  })()`;
  type Pair = [{ map: object }, { map: object }];
  const [first, copy] = (await evaluate(`((first) => [first, structuredClone(first)])(${original})`)) as Pair;
  assert.deepEqual(copy, structuredClone(first));
  assert.notEqual(copy.map, first.map);
  await assert.rejects(evaluate("structuredClone({ move() {} })"), /can't copy a function/);
});

test("console prints nothing", async (context) => {
  const log = context.mock.method(console, "log");
  await evaluate('console.log("moved")');
  assert.equal(log.mock.callCount(), 0);
});

test("CommonJS and UMD packages and JSON can be imported", async () => {
  const files = {
    "node_modules/old/index.js": `(function (root, make) {
      if (typeof define === "function" && define.amd) define(make);
      else if (typeof module === "object") module.exports = make();
      else root.old = make();
    })(typeof self !== "undefined" ? self : this, function () {
      return { half: require("./half"), mode: process.env.NODE_ENV };
    });`,
    "node_modules/old/half.js": "module.exports = function (x) { return x / 2; };",
    "levels.json": "[8]",
  };
  const before = 'import old from "old"; import levels from "./levels.json";';
  assert.deepEqual(await evaluate("[old.half(levels[0]), old.mode]", before, files), [4, "production"]);
});

test("each instance has fresh top-level state, and the host's globals are untouched", async () => {
  const before =
    "let plays = 0; globalThis.visits = (globalThis.visits ?? 0) + 1; Math.extra = (Math.extra ?? 0) + 1;";
  const fields = "init: () => [++plays, globalThis.visits, Math.extra, [2, 1].sort((x, y) => x - y)]";
  const factory = await factoryOf(await moduleOf(gameWith(fields, before)));
  const shared = () =>
    [globalThis, Math, Array.prototype].map((object) => Object.getOwnPropertyDescriptors(object));
  const untouched = shared();
  for (const instance of [factory(KEY), factory(KEY)]) {
    instance.init("{}");
    assert.equal(instance.state(), "[1,1,1,[1,2]]");
  }
  assert.deepEqual(shared(), untouched);
});

test("a module holds only the replacements that its game uses", async () => {
  const module = await moduleOf(gameWith("init: () => [Math.sin(1)]"));
  assert.match(module, /function sin\(/);
  assert.doesNotMatch(module, /function (pow|atan2|mergeSort|structuredClone)\(/);
  assert.ok(module.length < 19_000, `it has ${module.length} bytes`);
});

const LEFT_ALONE = [
  "state.fill(...state.place)",
  "state.input.x + state.escape + state.dispose()",
  "state.resize(1) + state.transfer(2)",
  '"input" in state',
  "state.list.some((item) => item === state.keys + state.values.length) && { entries: 1 }",
];

for (const code of LEFT_ALONE) {
  test(`${code} is not slowed by the runtime`, async () => {
    const module = await moduleOf(gameWith(`apply(state) { state.result = ${code}; }`));
    assert.ok(module.includes(`state.result = ${code};`));
  });
}

test("a list of ordinary items is joined by the engine", async () => {
  assert.equal(await evaluate("list.join()", "const list = [1]; list.push(list);"), "1,");
});

test("a game catches its own errors, but not the engine's limits", async () => {
  const before = `
    const deep = () => 1 + deep();
    function attempt(act) { try { return act(); } catch ({ name }) { return name; } finally { act = null; } }`;
  assert.equal(await evaluate("attempt(() => (1).toFixed(-1))", before), "RangeError");
  await assert.rejects(evaluate("attempt(deep)", before), /Maximum call stack size/);
});
