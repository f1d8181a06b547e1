/** What the vectors can't show of the runners: the protocol's edges, faults, and what `game check` makes of them. */

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { DOTNET, GDSCRIPT, MODULES, MONO } from "./languages.js";
import { asShellText, CONFORMANCE, type CommandLine, Program, run, UMPIRE } from "./programs.js";
import { deal, KEY, startRunner } from "./runner.js";

const [ROLL, ADD, CRASH, BANK] = [0, 2, 5, 6];

function check(runner: CommandLine, ...words: string[]): Promise<string> {
  return run([UMPIRE, "game", "check", "--runner", asShellText(runner), ...words]);
}

/** Where a text first is in one of the conformance game's files, as a fault gives it. */
function placeOf(text: string, folder: string, file: string): RegExp {
  const lines = readFileSync(join(CONFORMANCE, folder, file), "utf8").split("\n");
  return new RegExp(`${file}:${1 + lines.findIndex((line) => line.includes(text))}\\)`);
}

for (const { name, runner, example } of [DOTNET, MONO, GDSCRIPT]) {
  void describe(`the runner of ${name}`, () => {
    void test("answers a ping, and ends with its input", async () => {
      const program = new Program(runner, { env: {} });
      assert.deepEqual(await program.exchange([]), { steps: 0, inputs: 0, ticks: 0, over: false, texts: [] });
      assert.equal(await program.finish(), 0);
    });

    void test("has the manifest of the TypeScript rules", async (context) => {
      const { texts } = await startRunner(context, runner)({ create: ["trial", KEY] }, "manifest");
      const module = await import(pathToFileURL(MODULES.trial ?? "").href);
      const { portable: _, ...expected } = JSON.parse(module.default(KEY).manifest());
      const manifest = JSON.parse(texts[0] ?? "");
      assert.equal(JSON.stringify(manifest.inputs), JSON.stringify(expected.inputs));
      assert.deepEqual({ ...manifest, online: manifest.online.sort() }, expected);
    });

    void test("gives the start, the timing, words and a picture, and changes nothing by it", async (context) => {
      const send = startRunner(context, runner);
      const empty = await send(...deal("trial"), "started", "timing", "describe");
      assert.deepEqual(empty.texts, ['{"charges":[],"knows":true}', "null", ""]);
      const play = [1, 20, ROLL, 1, 6, 2, 40, ADD, 2, 5, 3];
      const { texts } = await send({ play }, "state", "timing", "describe", "draw", "state");
      const timing = '{"window_ms":5000,"errors_ms":[20]}';
      assert.deepEqual(texts, [texts[0], timing, "add made it 16", "<svg>16</svg>", texts[0]]);
      assert.deepEqual((await send(...deal("fickle"), "started")).texts, ['{"charges":[],"knows":false}']);
    });

    void test("stops at a refusal, and before an input to a game that is over", async (context) => {
      const send = startRunner(context, runner);
      const refused = {
        steps: 2,
        inputs: 0,
        ticks: 0,
        over: false,
        texts: [],
        refusal: "that is below zero",
      };
      assert.deepEqual(await send(...deal("trial"), { check: [0, ADD, [-5, 1]] }, "state"), refused);
      const play = [3, 50, BANK, 0, 6, 100, BANK, 0];
      const ended = { steps: 1, inputs: 1, ticks: 3, over: true, texts: [] };
      assert.deepEqual(await send({ check: [0, ADD, [-1, 1]] }, { play }, "state"), ended);
    });

    void test("names the line of a fault, and goes on serving", async (context) => {
      const send = startRunner(context, runner);
      const { fault = "", ...rest } = await send(
        ...deal("trial", KEY, { fragile: true }),
        { play: [0, 0, ROLL, 1, 6, 0, 0, CRASH, 0] },
        "outcome",
      );
      assert.deepEqual(rest, { steps: 2, inputs: 1, ticks: 0, over: false, texts: [] });
      const isGodot = name === GDSCRIPT.name;
      assert.match(
        fault,
        isGodot ? placeOf("_steps.size()", "godot/rules", "trial.gd") : /\(Trial\.cs:\d+\)/,
      );
      assert.match(
        (await send(...deal("fickle"), "draw")).fault ?? "",
        /may draw chance.*fickle\.(cs|gd):\d+/i,
      );
      assert.match((await send("dance")).fault ?? "", /no step "dance"/);
      assert.equal((await send(...deal("trial"), "outcome")).fault, undefined);
    });

    void test("keeps any save as it is, on a line of 2 MB", async (context) => {
      const text = 'é 🎲 "\\v\\\v\u0001\u001f\n\r\t/\u2028';
      const numbers = [2 ** 53 - 1, 1 - 2 ** 53, 0.5, -1.25e-7];
      const save = { plays: 1, text, numbers, nested: [{ none: null }, [], true], long: "x".repeat(2 << 20) };
      const request = JSON.stringify({ save, outcome: { score: 0 }, setup: {}, day: 0, rewarded: true });
      const { texts, fault } = await startRunner(
        context,
        runner,
      )({ call: ["trial", KEY, "settle", request] });
      assert.equal(fault, undefined);
      assert.deepEqual(JSON.parse(texts[0] ?? "").save, { ...save, plays: 2 });
      assert.match(texts[0] ?? "", /"plays":2,/);
    });

    void test("is found out by `game check` if its rules aren't deterministic", async () => {
      await assert.rejects(check(runner, "fickle"), { code: 1, message: /^nondeterminism: /m });
    });

    void test(`passes \`game check\` with ${example.game}, which it describes and draws`, async (context) => {
      await check(example.runner);
      const send = startRunner(context, example.runner);
      await send(...deal(example.game));
      // Some of these are refused.
      for (const value of [0, 1, 2, 3, 4]) await send({ play: [0, 0, 0, 1, value] });
      const [words = "", picture = ""] = (await send("describe", "draw")).texts;
      assert.match(words, /^(cleared \d+ gems|painted the patch)/);
      assert.equal(picture.match(/<(circle|rect) [^>]*fill='[a-z]+'/g)?.length, 64);
    });
  });
}

void test("each error that Godot only logs is a fault", async (context) => {
  const send = startRunner(context, GDSCRIPT.runner);
  const causes = [
    /by zero/i,
    /null/,
    /missing/,
    /bounds|index/,
    /^the rules ran out of stack$/,
    /not 1/,
    /bounds/,
    /bound from 1/,
  ];
  for (const [kind, cause] of causes.entries()) {
    const {
      fault = "",
      inputs,
      texts,
    } = await send(...deal("careless"), { play: [0, 0, 0, 1, kind] }, "outcome");
    assert.match(fault, cause);
    assert.match(fault, /careless\.gd:\d+|stack$/);
    assert.deepEqual([inputs, texts], [0, []]);
  }
  const { fault = "", texts } = await send(
    ...deal("careless"),
    { play: [0, 0, 0, 1, causes.length] },
    "outcome",
  );
  assert.deepEqual([fault, texts], ["the rules failed: JSON can't hold a Vector2", []]);
});

void test("1,000 random plays of the C# example agree between .NET and Mono", async (context) => {
  const runners = [DOTNET, MONO].map(({ example }) => startRunner(context, example.runner));
  const scores = new Set<number>();
  for (let play = 0; play < 1_000; play++) {
    const bytes = createHash("shake256", { outputLength: 32 + 80 })
      .update(String(play))
      .digest();
    const key = KEY.map((_, word) => bytes.readUInt32LE(4 * word));
    // A request for each tap, because a refusal ends its request.
    const taps = [...bytes.subarray(32)].map((byte) => [{ play: [0, 0, 0, 1, byte % 64] }, "state"]);
    const requests = [deal("gems", key), ...taps, ["outcome"]];
    const [dotnet, mono] = await Promise.all(
      runners.map((send) => Promise.all(requests.map((steps) => send(...steps)))),
    );
    assert.deepEqual(mono, dotnet, `play ${play}`);
    const { score, completed } = JSON.parse(dotnet?.at(-1)?.texts[0] ?? "");
    assert.ok(completed, `play ${play} was not played to its end`);
    scores.add(score);
  }
  assert.ok(scores.size > 100);
});
