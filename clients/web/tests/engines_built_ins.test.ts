/** Built-ins that some engine lacks, or has in its own way. Each must give the standard's answer on all of them. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { javaScriptCore, quickJs, spiderMonkey } from "./engines_hosts.js";
import { randomPlays } from "./engines_plays.js";
import { factoryOf, gameWith, KEY, moduleOf } from "./rules_folder.js";

type Case = [expression: string, expected: unknown];

function testEverywhere(name: string, before: string, cases: Case[]): void {
  test(name, async () => {
    const values = cases.map(([expression]) => expression).join(",\n");
    const attempt =
      "const attempt = (act) => { try { return act(); } catch (error) { return error.name; } };";
    const module = await moduleOf(gameWith(`init: () => [${values}], over: () => true`, attempt + before));
    const instance = (await factoryOf(module))(KEY);
    instance.init("{}");
    const found = instance.view() as unknown[];
    for (const [index, [expression, expected]] of cases.entries()) {
      assert.deepEqual([expression, found[index]], [expression, expected]);
    }
    const plays = await randomPlays(module, 1);
    for (const engine of [quickJs, spiderMonkey, javaScriptCore])
      assert.deepEqual(await engine(module, plays), []);
  });
}

testEverywhere("newer methods of collections work", "const a = new Set([1, 2, 3]), b = new Set([4, 3, 2]);", [
  [
    "Object.entries(Object.groupBy(a, (n) => (n % 2 ? 'odd' : 'even')))",
    [
      ["odd", [1, 3]],
      ["even", [2]],
    ],
  ],
  ["[...Map.groupBy('abc', (_, index) => index > 0).values()]", [["a"], ["b", "c"]]],
  ["[...a.union(b)]", [1, 2, 3, 4]],
  ["[...a.intersection(b), ...a.intersection(new Set([3, 1]))]", [2, 3, 3, 1]],
  ["[...a.difference(new Map([[2, 0]]))]", [1, 3]],
  ["[...a.symmetricDifference(b)]", [1, 4]],
  [
    "[a.isSubsetOf(b), a.isSubsetOf(a), a.isSupersetOf(b), a.isSupersetOf(new Set([1]))]",
    [false, true, false, true],
  ],
  ["[a.isDisjointFrom(b), a.isDisjointFrom(new Set([9]))]", [false, true]],
  ["attempt(() => a.union([1]))", "TypeError"],
  ["['union'].map((name) => a[name](b).size)", [4]],
  ["new (class extends Set { union(other) { return super.union(other).size; } })([9]).union(a)", 4],
  ["[new Map([[1, 2]]).getOrInsert(1, 3), new WeakMap().getOrInsertComputed(a, (key) => key.size)]", [2, 3]],
  ["[[1, 2, 3].findLast((n) => n < 3), [1].findLastIndex((n) => n > 1)]", [2, -1]],
  ["[[1, 2].toReversed(), [1, 2, 3].toSpliced(1), [1, 2].with(-1, 5)]", [[2, 1], [1], [1, 5]]],
  ["Int8Array.of(1, 2).with(0, 3).toReversed()", Int8Array.of(2, 3)],
  ["attempt(() => [1].with(1, 0))", "RangeError"],
  ["['🎲'.isWellFormed(), 'a\\ud800'.isWellFormed(), '🎲\\udc00'.toWellFormed()]", [true, false, "🎲\ufffd"]],
]);

testEverywhere(
  "iterator helpers work, and are lazy",
  "function* count() { for (let n = 0; ; n++) yield n; }",
  [
    ["count().drop(1).filter((n) => n % 2).map((n, index) => n * index).take(3).toArray()", [0, 3, 10]],
    ["[...count().take(2).flatMap((n) => [n, n]), ...count().take(0)]", [0, 0, 1, 1]],
    [
      "[count().find((n) => n > 4), count().some((n) => n > 4), count().every((n) => n < 4)]",
      [5, true, false],
    ],
    ["[count().take(4).reduce((sum, n) => sum + n), count().take(0).reduce(Math.max, 7)]", [6, 7]],
    ["((seen) => (count().take(2).forEach((n) => seen.push(n)), seen))([])", [0, 1]],
    ["attempt(() => count().drop(-1))", "RangeError"],
  ],
);

testEverywhere("a collection's iterator has helpers too", "", [
  ["new Map([[1, 2]]).values().map((n) => n + 1).toArray()", [3]],
]);

testEverywhere(
  "a game's own members of those names are left alone",
  "const own = { union: (n) => n + 1, map: [[5]], take: 2, input: 3, resizable: 4 }; const keys = [].keys();",
  [
    [
      "[own.union(1), own.map[0][0], own.take, own.input, own.resizable, own.drop]",
      [2, 5, 2, 3, 4, undefined],
    ],
    ["new (class extends Set { union() { return 'mine'; } })().union()", "mine"],
    ["['union' in own, 'drop' in own, 'drop' in keys, [1].map((n) => n + 1)]", [true, false, true, [2]]],
  ],
);

testEverywhere("what has no replacement is absent", "const Pattern = RegExp; /(a)/.test('a');", [
  ["[Pattern.$1, Pattern.input, /a/.constructor.lastMatch]", [undefined, undefined, undefined]],
  ["[typeof RegExp.escape, 'escape' in RegExp, typeof Symbol.dispose]", ["undefined", false, "undefined"]],
  ["[new ArrayBuffer(1).resizable, attempt(() => new Uint8Array(1).toHex())]", [undefined, "TypeError"]],
]);

testEverywhere(
  "rewritten code does what its source says",
  `let reads = 0;
  const rows = [{ text: "a" }, { text: "b" }], letter = String("x");
  const cursor = { get next() { return rows[reads++]; }, get union() { throw new Error("read"); } };
  class Path extends Array { join() { return "own"; } }`,
  [
    ["({ start: 'a', join(parts) { return this.start + parts[0]; } }).join`b`", "ab"],
    ["[cursor.next.text += letter, reads, rows[1].text]", ["ax", 1, "b"]],
    ["'union' in cursor", true],
    ["String(...rows.slice(2))", ""],
    ["[Path.of(1).toString(), String(Path.of(1)), [Path.of(1), 2].join()]", ["own", "own", "own,2"]],
  ],
);

const TINY = "5.684341886080802e-14";
const POWERS: number[] = [];
for (let power = Number.MIN_VALUE; Number.isFinite(power); power *= 2) POWERS.push(power);

testEverywhere(
  "a power of two has one text",
  `const x = 2 ** -44, prefix = "a", note = { log: "" }, book = { note: { log: "" } };
  const powers = Array.from({ length: 2098 }, (_, index) => 2 ** (index - 1074));`,
  [
    ["powers", POWERS],
    ["powers.map(String)", POWERS.map(String)],
    ["JSON.stringify(powers.map((power) => -power))", JSON.stringify(POWERS.map((power) => -power))],
    ...[
      "String(x)",
      "x.toString()",
      "x.toString(10)",
      "x.toExponential()",
      "'' + x",
      "x + ''",
      "''.concat(x)",
      "[x].join()",
      "[[x]].toString()",
      "Float64Array.of(x).join()",
      "(prefix + x).slice(1)",
      "note.log += x",
      "book.note.log += x",
    ].map((way): Case => [way, TINY]),
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the game's template.
    ["`${x} ${[x]}`", `${TINY} ${TINY}`],
    ["JSON.stringify('5.6843418860808015e-14')", '"5.6843418860808015e-14"'],
    [
      "[1 + 2 + prefix, (1, prefix) /* + */ + (1 + 2), [null, 1].join('-'), String(Symbol('s'))]",
      ["3a", "a3", "-1", "Symbol(s)"],
    ],
  ],
);

testEverywhere(
  "a call can spread a list of any length",
  "const cells = Array.from({ length: 400 * 400 }, (_, index) => index), { max } = Math, last = 159_999;",
  [
    [
      "[Math.max(...cells), Math.min(5, ...cells), max(...cells), Math.max(...cells, NaN)]",
      [159_999, 0, 159_999, NaN],
    ],
    ["[Math.max.apply(null, cells), Reflect.apply(Math.min, null, Int32Array.from(cells))]", [159_999, 0]],
    ["Math.hypot(...cells.map(() => 1))", 400],
    ["((list) => [list.push(...cells), list.at(-1)])([7])", [160_001, 159_999]],
    ["((list) => [Array.prototype.push.apply(list, cells), list[1]])([7])", [160_001, 0]],
    ["((list) => [list.unshift(...cells), list[0], list[last], list.at(-1)])([7])", [160_001, 0, 159_999, 7]],
    ["((list) => [list.splice(1, 1, ...cells), list[1], list.slice(-2)])([7, 8, 9])", [[8], 0, [159_999, 9]]],
    ["[7].concat(...cells.map((cell) => [cell])).slice(last)", [159_998, 159_999]],
    ["String.fromCharCode(...cells.map(() => 97)).length", 160_000],
    ["({ size: 1, add(...more) { return this.size + more.length; } }).add((1, 2), ...'ab')", 4],
    ["((...given) => given.length)(...cells.slice(0, 65_534))", 65_534],
    ["attempt(() => ({ push() {} }).push(...cells.slice(0, 65_535)))", "RangeError"],
  ],
);
