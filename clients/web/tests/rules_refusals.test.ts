/** What `umpire-rules build` refuses, and what only looks like it. */

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import type { BuildError } from "../dist/rules/tool/build_error.js";
import { evaluate, gameWith, moduleOf } from "./rules_folder.js";

/** The build's problems, a line each. */
async function problemsOf(source: string, others = {}, allowed: string[] = []): Promise<string> {
  const error: BuildError = await moduleOf(source, others, allowed).then(
    () => assert.fail("it was built"),
    (error) => error,
  );
  assert.ok(error.problems, error);
  return error.problems
    .map(({ place, text }) => (place ? `${place.file}:${place.line}: ${text}` : text))
    .join("\n");
}

const REFUSED: [code: string, cause: string][] = [
  ["Date.now()", "Date can't be used: the clock"],
  ["new Date()", "Date can't be used"],
  ['typeof Date === "function" && Date.now()', "Date can't be used"],
  ["globalThis.Date.now()", "Date can't be used"],
  ["performance.now()", "performance can't be used"],
  ["new Intl.Collator()", "Intl can't be used"],
  ["state.toLocaleString()", "toLocaleString can't be used"],
  ['state["toLocaleUpperCase"]()', "toLocaleUpperCase can't be used"],
  ['state?.localeCompare("a")', "localeCompare can't be used"],
  ['const { localeCompare } = ""; state(localeCompare)', "localeCompare can't be used"],
  ["setTimeout(state, 1)", "setTimeout can't be used: a replay has no timers"],
  ["state({ fetch })", "fetch can't be used"],
  ["window.score = 1", "window can't be used"],
  ["state(process.env.HOME)", "process can't be used"],
  ["crypto.randomUUID()", "crypto can't be used"],
  ['eval("1")', "eval can't be used"],
  ['new Function("return 1")', "Function can't be used"],
  ["new WeakRef(state)", "WeakRef can't be used"],
  ["new TextEncoder()", "TextEncoder can't be used: it is not declared"],
  ["mistyped = 1", "mistyped can't be used: it is not declared"],
  ['import("./game.ts")', "import() can't be used"],
  ["import(state)", "import() can't be used"],
  ["state(import.meta.url)", "import.meta can't be used"],
  ['require("node:fs")', '"node:fs" is part of Node'],
  ['require("path")', '"path" is part of Node'],
  ["require(state)", "this require can't be bundled"],
  ["state(async () => {})", "async code can't be used"],
  ["Promise.resolve().then(state)", "Promise can't be used"],
  ["Array.fromAsync(state)", "async code can't be used"],
  ["Array.prototype.last = state", "Array can't be changed"],
  ["globalThis.JSON.parse = state", "JSON can't be changed"],
  ["Function.prototype.twice = state", "Function can't be changed"],
  ["delete Object.keys", "Object can't be changed"],
  ['Object.defineProperty(String.prototype, "x", state)', "String can't be changed"],
  ["const { sort } = Array.prototype; state(sort)", "sort can't be destructured"],
  ["const = 1", "Expected identifier"],
];

for (const [code, cause] of REFUSED) {
  test(`${code} is refused, with its file and line`, async () => {
    const source = gameWith("apply: move", 'import { move } from "./parts/move.js";');
    const move = `// A comment.\nexport function move(state: unknown) {\n\n  ${code};\n}`;
    const problems = await problemsOf(source, { "parts/move.ts": move });
    assert.ok(problems.startsWith(`parts/move.ts:4: ${cause}`), problems);
  });
}

test("every problem is reported at once, a top-level await too", async () => {
  const problems = await problemsOf(gameWith("", "await 1;\nsetInterval(Object);"));
  assert.match(problems, /^game.ts:2: async code.*\ngame.ts:3: setInterval/);
});

test("a change to a built-in through a variable is caught when the module is loaded", async () => {
  const problems = await problemsOf(gameWith("", "const shared = Array.prototype;\nshared.last = 1;"));
  assert.match(problems, /^game.ts:3: loading it failed: .*Cannot add property last/);
});

test("an exception in top-level code is reported with its line", async () => {
  const problems = await problemsOf(gameWith("", '\n\nthrow new Error("no levels");'));
  assert.equal(problems, "game.ts:4: loading it failed: Error: no levels");
});

test("a local variable or a field may have a refused name", async () => {
  const before =
    "const Date = 1; function add(window) { const fetch = { crypto: 4 }; return window + fetch.crypto; }";
  assert.equal(await evaluate("Date + add(2)", before), 7);
});

test("code that the rules never import or run may use anything", async () => {
  const parts = `export const one = () => 1;
    export const draw = () => document.write(Date.now());
    if (process.env.NODE_ENV !== "production") performance.mark("loaded");`;
  assert.equal(await evaluate("one()", 'import { one } from "./parts.js";', { "parts.ts": parts }), 1);
});

test("a test for a host's feature finds nothing, even on a host that has it", async () => {
  const tests = `[typeof process, typeof performance === "undefined" ? "none" : performance.now(),
    typeof globalThis.fetch, typeof eval, {} instanceof Promise, Object instanceof Function]`;
  assert.deepEqual(await evaluate(tests), ["undefined", "none", "undefined", "undefined", false, true]);
});

test("a library that mentions the clock is refused until it is allowed, and then the clock stands still", async () => {
  const library = {
    "node_modules/@some/physics/index.js": `exports.draw = () => document.body;
      exports.step = () => [Date.now(), +new Date()];`,
  };
  const before = 'import { step } from "@some/physics";';
  const problems = await problemsOf(gameWith("init: step", before), library);
  assert.match(
    problems,
    /^node_modules\/@some\/physics\/index.js:1: document.*index.js:2: Date.*--allow @some\/physics$/s,
  );
  assert.deepEqual(await evaluate("step()", before, library, ["@some/physics"]), [0, 0]);
  const own = await problemsOf(gameWith("init: step, apply: Date.now", before), library, ["@some/physics"]);
  assert.match(own, /^game.ts:5: Date can't be used[^\n]*$/);
});

const many = (count: number, value: string) =>
  `Object.fromEntries(Array.from({ length: ${count} }, (_, index) => ["n" + index, ${value}]))`;

const BAD_DEFINITIONS: [fields: string, cause: RegExp][] = [
  ['name: "Tiles"', /name must have 1 to 32 lower-case.*"Tiles"/],
  [`name: "${"a".repeat(33)}"`, /name must have 1 to 32/],
  ['name: "wind"', /"wind" is the name of a built-in game/],
  ["inputs: undefined", /inputs must be an object of verbs, but is missing/],
  ['inputs: { "go-on": {} }', /the verb "go-on" needs a name/],
  ["inputs: { go: [0, 1] }", /the verb "go" must have an object of arguments/],
  ["inputs: { go: { _x: [0, 1] } }", /the argument "_x" of "go" needs a name/],
  ["inputs: { go: { at: [0, 1] } }", /the argument "at" of "go" needs another name/],
  ["inputs: { go: { x: [1, 0] } }", /the argument "x" of "go" needs a range/],
  ["inputs: { go: { x: [0, 0.5] } }", /needs a range of two whole numbers/],
  ["inputs: { go: { x: [0, Infinity] } }", /needs a range of two whole numbers/],
  ["inputs: { quit: { x: [0, 1] } }", /"quit" may have 0 arguments/],
  [`inputs: ${many(65, "{}")}`, /65 verbs, and the most is 64/],
  [`inputs: { go: ${many(7, "[0, 1]")} }`, /may have 6 arguments, but has 7/],
  ["outcome: undefined", /outcome must be a function, but is missing/],
  ['check: "too soon"', /check must be a function, but is the text "too soon"/],
  ["over: true", /over must be a function, but is true/],
  ["tick() {}", /tickMs must be from 1 to 60000, but is missing/],
  ["tick() {}, tickMs: 0.5", /tickMs must be from 1 to 60000, but is 0.5/],
  ["tick() {}, tickMs: 60001", /but is 60001/],
  ["tickMs: 20", /tickMs is given, but tick is missing/],
];

for (const [fields, cause] of BAD_DEFINITIONS) {
  test(`a definition with ${fields.slice(0, 50)} is refused, with the cause`, async () => {
    assert.match(await problemsOf(gameWith(fields)), cause);
  });
}

test("a definition at every limit is accepted", async () => {
  await moduleOf(
    gameWith(`name: "${"a".repeat(32)}", inputs: ${many(64, many(6, "[-5, -5]"))}, tick() {}, tickMs: 60000`),
  );
});

test("a file that exports no game is refused", async () => {
  assert.match(await problemsOf("export const game = 1;"), /it has no default export/);
  assert.match(await problemsOf("export default 1;"), /must be what defineGame returns, but is 1/);
});

test("a module of more than 1 MiB, or 480 KiB when deflated, is refused", async () => {
  const source = gameWith(`init: () => ["${"a".repeat(1024 * 1024)}"]`);
  assert.match(await problemsOf(source), /and the most is 1048576/);
  const noise = gameWith(`init: () => ["${randomBytes(500 * 1024).toString("base64")}"]`);
  assert.match(await problemsOf(noise), /bytes when deflated, and the most is 491520/);
});
