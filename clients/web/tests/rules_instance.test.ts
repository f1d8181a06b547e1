/** A built module, as a host sees it. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { evaluate, factoryOf, gameWith, KEY, moduleOf, started } from "./rules_folder.js";

const times = (count: number, draw: string) => `Array.from({ length: ${count} }, () => ${draw})`;

test("the stream gives the words of docs/random-streams.md", async () => {
  const words = (await evaluate(times(68, "Math.random() * 2 ** 32"))) as number[];
  assert.deepEqual(words.slice(0, 4), [0x2c187fd6, 0x6ded28fd, 0xf69f914d, 0x4e5763ea]);
  assert.deepEqual(words.slice(64), [0xb342ecc1, 0x088156ef, 0x8a392659, 0x1f54eea5]);
  assert.deepEqual(await evaluate(times(8, "random.below(100)")), [17, 42, 96, 30, 87, 21, 11, 95]);
});

test("every kind of draw takes one word of the same stream", async () => {
  const draws = `[random.chance(18), random.chance(42), random.pick([..."abcdefghij"]), random.below(1),
    Math.floor(Math.random() * 100), random.pick(["only"]), random.below(100)]`;
  assert.deepEqual(await evaluate(draws), [true, false, "j", 0, 87, "only", 11]);
});

test("chance keeps the fraction of a percent", async () => {
  // The first word is 17.2249% of the way through its range.
  assert.deepEqual(await Promise.all([evaluate("random.chance(17.22)"), evaluate("random.chance(17.23)")]), [
    false,
    true,
  ]);
  const hits = await evaluate(`${times(100_000, "random.chance(0.1)")}.filter(Boolean).length`);
  assert.ok(Math.abs(Number(hits) - 100) < 40, `${hits} in 100,000`);
});

test("below is exact where the product is too large for a float", async () => {
  // With this bound, the first word's product is just under a multiple of 2^32.
  const word = 0x2c187fd6n;
  let bound = 2n ** 31n;
  for (let bit = 1n; bit < 32n; bit++) if (((word * bound + 2n) >> bit) & 1n) bound += 1n << (bit - 1n);
  const exact = Number((word * bound) >> 32n);
  assert.notEqual(Math.floor((Number(word) * Number(bound)) / 2 ** 32), exact);
  assert.equal(await evaluate(`random.below(${bound})`), exact);
});

test("a draw that makes no sense is an error", async () => {
  await assert.rejects(evaluate("random.below(0)"), /random.below needs a whole number.*given 0/);
  await assert.rejects(evaluate("random.below(2.5)"), /given 2.5/);
  await assert.rejects(evaluate("random.chance(NaN)"), /random.chance needs a percentage/);
  await assert.rejects(evaluate("random.pick([])"), /random.pick needs a list that is not empty/);
});

test("drawing chance in over or outcome is an error", async () => {
  await assert.rejects(started(gameWith("over: () => Math.random() > 2")), /over drew chance/);
  const fields = "init: ({ random }) => ({ random }), outcome: (state) => ({ score: state.random.below(5) })";
  const instance = await started(gameWith(`${fields}, apply(state) { Math.random(); }`));
  assert.throws(() => instance.outcome(), /outcome drew chance/);
  assert.equal(instance.apply(0, 0, []), false);
});

test("the manifest gives the tick in microseconds, and plays on only if the game has ticks and an end", async () => {
  const manifestOf = async (fields: string) => JSON.parse((await started(gameWith(fields))).manifest());
  const plain = { interface: 1, portable: true, name: "test", inputs: { go: {} } };
  const ticking = "tickMs: 1000 / 60, tick() {}";
  assert.deepEqual(await manifestOf("over: () => false"), plain);
  assert.deepEqual(await manifestOf(ticking), { ...plain, tick_us: 16_666 });
  assert.deepEqual(await manifestOf(`${ticking}, over: () => false`), {
    ...plain,
    tick_us: 16_666,
    plays_on: true,
  });
});

test("apply is given the input by its names, and says when the game is over", async () => {
  const instance = await started(
    gameWith(`inputs: { wait: {}, move: { y: [0, 9], x: [0, 9] } }, init: () => [],
      apply(state, input) { state.push(input); }, over: (state) => state.length === 2`),
  );
  assert.deepEqual([instance.apply(5, 1, [7, 8]), instance.apply(6, 0, [])], [false, true]);
  assert.deepEqual(instance.view(), [
    { at: 5, do: "move", y: 7, x: 8 },
    { at: 6, do: "wait" },
  ]);
});

test("InvalidInput refuses a setup or an input, and anything else is thrown on", async () => {
  const fields = `init({ setup }) { if (setup.hard) throw new InvalidInput("too hard"); return {}; },
    apply(state, { at }) { throw at ? new Error("a bug") : new (class extends InvalidInput {})("too soon"); },
    tickMs: 1, tick() { throw new InvalidInput("not an input"); }`;
  const factory = await factoryOf(await moduleOf(gameWith(fields)));
  assert.equal(factory(KEY).init('{"hard":true}'), "too hard");
  const instance = factory(KEY);
  assert.equal(instance.init("{}"), false);
  assert.equal(instance.apply(0, 0, []), "too soon");
  assert.throws(() => instance.apply(1, 0, []), /a bug/);
  assert.throws(() => instance.tick(), /not an input/);
});

test("check refuses an input before apply, whether or not the host asks it", async () => {
  const instance = await started(
    gameWith(`inputs: { add: { amount: [0, 9] } }, init: () => [],
      check: (state, { at, amount }) => (state.includes(amount) ? "again at " + at : undefined),
      apply(state, { amount }) { state.push(amount); }`),
  );
  assert.equal(instance.check?.(1, 0, [7]), undefined);
  assert.equal(instance.apply(1, 0, [7]), false);
  assert.equal(instance.check?.(2, 0, [7]), "again at 2");
  assert.equal(instance.apply(3, 0, [7]), "again at 3");
  assert.deepEqual(instance.view(), [7]);
  assert.ok(!("check" in (await started(gameWith("")))));
});

test("check can't refuse quit", async () => {
  const instance = await started(
    gameWith(`inputs: { go: {}, quit: {} }, init: () => [], check: () => "busy",
      apply(state, input) { state.push(input.do); }`),
  );
  assert.deepEqual([instance.check?.(0, 0, []), instance.check?.(0, 1, [])], ["busy", undefined]);
  assert.equal(instance.apply(0, 1, []), false);
  assert.deepEqual(instance.view(), ["quit"]);
});

test("check accepts with any falsy answer, and may throw InvalidInput, but not say true or draw", async () => {
  const answers = `() => false, () => null, () => "", () => 0, () => { throw new InvalidInput("no"); },
    () => true, Math.random`;
  const instance = await started(gameWith(`check: (state, { at }) => [${answers}][at]()`));
  const ask = (at: number) => instance.check?.(at, 0, []);
  assert.deepEqual([0, 1, 2, 3, 4].map(ask), [undefined, undefined, undefined, undefined, "no"]);
  assert.throws(() => ask(5), /check must return the reason to refuse an input.*but returned true/);
  assert.throws(() => instance.apply(6, 0, []), /check drew chance/);
});

test("a new state that apply or tick returns is an error, and not ignored", async () => {
  const instance = await started(
    gameWith("apply: (state) => ({ ...state }), tickMs: 1, tick: (state) => ({ ...state })"),
  );
  assert.throws(
    () => instance.apply(0, 0, []),
    /apply returned an object, but must change the state in place/,
  );
  assert.throws(() => instance.tick(), /tick returned an object/);
  await assert.rejects(started(gameWith("init() {}")), /init must return the state as an object/);
});

const BAD_OUTCOMES: [outcome: string, cause: RegExp][] = [
  ["5", /outcome must return an object with a score, but returned 5/],
  ["{ points: 1 }", /"score" must be a whole number from 0 to 4294967295, but is missing/],
  ["{ score: -1 }", /"score".*but is -1/],
  ["{ score: 2 ** 32 }", /"score".*but is 4294967296/],
  ["{ score: 0.5 }", /"score".*but is 0.5/],
  ["{ score: 1, speed: 1.5 }", /"speed" must be a whole number or a boolean, but is 1.5/],
  ["{ score: 1, speed: NaN }", /"speed".*but is NaN/],
  ["{ score: 1, speed: 2 ** 53 }", /"speed".*but is 9007199254740992/],
  ['{ score: 1, rank: "gold" }', /"rank".*but is the text "gold"/],
  ["{ score: 1, rank: undefined }", /"rank".*but is missing/],
  ['{ score: 1, "best tile": 1 }', /"best tile" needs a name/],
  ['{ score: 1, ...Object.fromEntries(Array.from({ length: 32 }, (_, n) => ["n" + n, n])) }', /33 facts/],
];

for (const [outcome, cause] of BAD_OUTCOMES) {
  test(`the outcome ${outcome.slice(0, 40)} is an error that names the cause`, async () => {
    const instance = await started(gameWith(`outcome: () => (${outcome})`));
    assert.throws(() => instance.outcome(), cause);
  });
}

async function textOf(state: string): Promise<string> {
  return (await started(gameWith(`init: () => (${state})`))).state();
}

test("the text of a plain state is its JSON, without functions", async () => {
  assert.equal(
    await textOf('{ b: [1.5, "x", null], move() {}, a: { ok: true } }'),
    '{"b":[1.5,"x",null],"a":{"ok":true}}',
  );
});

test("states that JSON would confuse have different texts", async () => {
  const values = [
    ...["0", "-0", "0n", '"0"', "NaN", "Infinity", "null", "undefined", "{}", "/a/", "/b/"],
    ...["new Map([[1, 2]])", "new Map([[1, 3]])", "new Set([1])", "new Set([2])"],
    ...[
      "new Float32Array([1])",
      "new Float32Array([2])",
      "new Uint8Array([3]).buffer",
      "new Uint8Array([4]).buffer",
    ],
    ...["new (class { x = 1; })()", "new (class { x = 2; })()", "[{}, {}]", "((one) => [one, one])({})"],
  ];
  const source = gameWith(`init: () => ({}), apply(state, { at }) { state.value = [${values}][at]; }`);
  const instance = await started(source);
  const texts = values.map((_, index) => {
    instance.apply(index, 0, []);
    return instance.state();
  });
  assert.equal(new Set(texts).size, values.length, texts.join("\n"));
});

test("a state may have cycles, and chains too long for the stack", async () => {
  assert.equal(await textOf("((state) => Object.assign(state, { self: state }))({})"), '{"self":#0}');
  const chain = 'Array.from({ length: 50000 }).reduce((next) => ({ next }), { last: "found" })';
  assert.match(await textOf(chain), /"last":"found"/);
});

test("only a game that has `timing` reports it, in whole milliseconds", async () => {
  const timed = await started(gameWith("timing: () => ({ windowMs: 149.9, errorsMs: [-2.6, 7.2] })"));
  assert.ok("timing" in timed && typeof timed.timing === "function");
  assert.deepEqual(JSON.parse(timed.timing()), { window_ms: 150, errors_ms: [-3, 7] });
  assert.ok(!("timing" in (await started(gameWith("")))));
});
