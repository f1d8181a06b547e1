/** `describe` and `draw`: in a built module, as steps of the Node runner, and in the examples. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { ModulePlay } from "../client/module_play.js";
import type { Step } from "../runner/runner.js";
import { launchChromium } from "./browsers.js";
import { PACKAGE } from "./programs.js";
import { factoryOf, gameWith, KEY, moduleOf, started } from "./rules_folder.js";

const COUNTER = gameWith(`inputs: { add: { amount: [0, 9] }, quit: {} },
  init: () => ({ total: 0 }),
  check: (state, { amount }) => amount === 8 && "not 8",
  apply(state, { amount = 0 }) { if (amount === 9) throw new InvalidInput("not 9"); state.total += amount; },
  describe: (state, input) => JSON.stringify([state.total, input]),
  draw: (state) => "<svg>" + state.total + "</svg>"`);

test("describe has the last input that was applied, and the state after it", async () => {
  const instance = await started(COUNTER);
  assert.deepEqual([instance.describe?.(), instance.draw?.()], ["", "<svg>0</svg>"]);
  instance.apply(5, 0, [2]);
  instance.check?.(6, 0, [3]);
  assert.deepEqual([instance.apply(7, 0, [8]), instance.apply(8, 0, [9])], ["not 8", "not 9"]);
  assert.deepEqual(
    [instance.describe?.(), instance.draw?.()],
    ['[2,{"at":5,"do":"add","amount":2}]', "<svg>2</svg>"],
  );
  instance.apply(9, 1, []);
  assert.equal(instance.describe?.(), '[2,{"at":9,"do":"quit"}]');
});

test("describe has the dealer's reply", async () => {
  const instance = await started(gameWith("dealer: { go: () => 0 }, describe: (_, { reply }) => reply.card"));
  instance.apply(0, 0, [], '{"card":"an ace"}');
  assert.equal(instance.describe?.(), "an ace");
});

// It is CommonJS, so Node would refuse it as a file of this package.
const RUNNER = await readFile(join(PACKAGE, "build/node-runner.js"), "utf8");

/** Has a Node runner of its own load and create a module, and then carry out the steps. */
function run(
  form: "script" | "webassembly",
  code: string,
  steps: Step[],
): { texts: string[]; fault?: string } {
  const request: Step[] = [{ load: ["game", form, code] }, { create: ["game", KEY] }, ...steps];
  const input = `${JSON.stringify(request)}\n`;
  return JSON.parse(execFileSync(process.execPath, ["--eval", RUNNER], { input, encoding: "utf8" }));
}

/** The same for a game's source, once it has had one input. */
async function runAfterInput(source: string, ...steps: Step[]) {
  const script = `() => {${(await moduleOf(source)).replace("export default", "return")}\n}`;
  return run("script", script, [{ init: ["{}", null] }, { play: [0, 5, 0, 1, 2] }, ...steps]);
}

test("the runner's steps add a text each, and leave the state as it was", async () => {
  const { texts } = await runAfterInput(COUNTER, "state", "describe", "draw", "state");
  assert.deepEqual(texts, [
    '{"total":2}',
    '[2,{"at":5,"do":"add","amount":2}]',
    "<svg>2</svg>",
    '{"total":2}',
  ]);
});

/** A WebAssembly module with one function, which gives the text "hi". */
function wasmExporting(name: string): string {
  const sized = (...bytes: number[]) => [bytes.length, ...bytes];
  const sections = [
    [0, ...Buffer.from("asm"), 1, 0, 0, 0],
    [1, ...sized(1, 0x60, 0, 1, 0x7f)], // The type: no arguments, and an i32.
    [3, ...sized(1, 0)], // The function.
    [5, ...sized(1, 0, 1)], // One page of memory.
    [7, ...sized(2, ...sized(...Buffer.from("memory")), 2, 0, ...sized(...Buffer.from(name)), 0, 0)],
    [10, ...sized(1, ...sized(0, 0x41, 0, 0x0b))], // Its code, which returns the address 0.
    [11, ...sized(1, 0, 0x41, 0, 0x0b, ...sized(2, 0, 0, 0, ...Buffer.from("hi")))],
  ];
  return Buffer.from(sections.flat()).toString("base64");
}

test("a WebAssembly module may export either without the other", () => {
  const textsOf = (name: string) => run("webassembly", wasmExporting(name), ["describe", "draw"]).texts;
  assert.deepEqual(textsOf("umpire_describe"), ["hi", ""]);
  assert.deepEqual(textsOf("umpire_draw"), ["", "hi"]);
});

for (const name of ["describe", "draw"] as const) {
  test(`a game without ${name} has no such method, and the step gives an empty text`, async () => {
    assert.ok(!(name in (await started(gameWith("")))));
    assert.deepEqual((await runAfterInput(gameWith(""), name)).texts, [""]);
  });

  test(`the build refuses a ${name} that is no function`, async () => {
    await assert.rejects(moduleOf(gameWith(`${name}: "words"`)), new RegExp(`${name} must be a function`));
  });

  for (const [body, fault] of [
    ['throw new Error("a bug")', "Error: a bug"],
    ["return 7", `TypeError: ${name} must return a string, but its result is 7`],
    ["return", `TypeError: ${name} must return a string, but its result is missing`],
    ["return String(Math.random())", `Error: ${name} drew chance, which only init, apply and tick may do`],
  ]) {
    test(`${name}() { ${body} } is a fault`, async () => {
      const answer = await runAfterInput(gameWith(`${name}() { ${body}; }`), name);
      assert.deepEqual([answer.texts, answer.fault], [[], `the rules threw ${fault}`]);
    });
  }

  test(`a module written by hand whose ${name} returns nothing is at fault`, () => {
    assert.match(run("script", `() => () => ({ ${name}() {} })`, [name]).fault ?? "", /it gave undefined/);
  });
}

const page = await (await launchChromium()).newPage();

type Move = [action: { do: string; [argument: string]: number | string }, reply?: object];

/** Each example's inputs. One that the rules refuse is skipped. */
const SLIDES: Move[] = [0, 1, 2, 3, 0, 1, 2, 3].map((direction) => [{ do: "slide", direction }]);
const EXAMPLES: Record<string, Move[]> = {
  tiles: SLIDES,
  ranked: SLIDES,
  comets: [0, 90, 180, 270].map((degrees) => [{ do: "fire", degrees }]),
  balls: [[{ do: "move", x: 400, y: 300 }], [{ do: "shake" }], [{ do: "move", x: 200, y: 200 }]],
  cards: [[{ do: "deal" }, { card: 4 }], [{ do: "guess", higher: 1 }, { card: 9 }], [{ do: "bank" }]],
  saga: [30, 31, 32, 33, 34, 35].map((cell) => [{ do: "pop", cell }]),
};

for (const [name, moves] of Object.entries(EXAMPLES)) {
  test(`${name} has words for its inputs and a drawing that loads as an image, and neither changes its state`, async () => {
    const instance = (await factoryOf(await readFile(join(PACKAGE, `build/modules/${name}.js`), "utf8")))(
      KEY,
    );
    const play = new ModulePlay(() => instance, {});
    for (const [index, [action, reply]] of moves.entries()) {
      if (play.apply({ ...action, at: 1_500 * (index + 1) }, reply) !== null) continue;
      const before = instance.state();
      const text = `${instance.describe?.()}\n${instance.draw?.()}`;
      assert.match(text, /^.+\n<svg [^>]*viewBox/);
      assert.doesNotMatch(text, /undefined|NaN/);
      assert.equal(instance.state(), before);
    }
    assert.ok(play.applied > 0);
    await page.evaluate(
      (src) => Object.assign(new Image(), { src }).decode(),
      `data:image/svg+xml,${encodeURIComponent(instance.draw?.() ?? "")}`,
    );
  });
}
