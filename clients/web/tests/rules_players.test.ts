/** What a built module does with the player, the prices, the save and the dealer. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { factoryOf, gameWith, KEY, moduleOf, started } from "./rules_folder.js";

const fresh = async (fields: string, before = "") =>
  (await factoryOf(await moduleOf(gameWith(fields, before))))(KEY);

const ENDING = { save: { wins: 1 }, outcome: { score: 7 }, setup: { size: 3 }, day: 9, rewarded: true };

test("each new part is in the manifest, and makes its interface 2", async () => {
  const parts: [string, object][] = [
    ["save: {}", { save: {} }],
    ['reads: ["sword"]', { reads: ["sword"] }],
    ['online: ["go"]', { online: ["go"] }],
    ['online: ["go"], dealer: { init() {}, go() {} }', { online: ["go"], dealer: ["go"] }],
    ["dealer: { go() {} }", { online: ["go"], dealer: ["go"] }],
    ["settle() {}", { settles: true }],
    ["reads: [], online: []", { interface: 1 }],
  ];
  for (const [fields, expected] of parts) {
    const manifest = JSON.parse((await fresh(fields)).manifest());
    assert.deepEqual(manifest, {
      interface: 2,
      name: "test",
      inputs: { go: {} },
      portable: true,
      ...expected,
    });
  }
});

test("init gets what the host gives, or else a copy of a new player", async () => {
  const fields = `save, reads: ["sword"],
    init({ player, day }) { player.save.wins.push(1); return { player, day, save }; }`;
  const factory = await factoryOf(await moduleOf(gameWith(fields, "const save = { wins: [] };")));
  const seen = (given?: object) => {
    const instance = factory(KEY);
    instance.init("{}", given && JSON.stringify(given));
    return instance.view();
  };
  const save = { wins: [] };
  assert.deepEqual(seen(), { player: { save: { wins: [1] }, level: 1, assets: { sword: 0 } }, day: 0, save });
  const player = { level: 4, assets: { sword: 2 } };
  assert.deepEqual(seen({ player: { ...player, save: { wins: [5] } }, day: 9 }), {
    player: { ...player, save: { wins: [5, 1] } },
    day: 9,
    save,
  });
  assert.deepEqual((await started(gameWith("init: ({ player }) => player.save"))).view(), {});
});

test("started gives the charges, and whether init looked at the player or the day", async () => {
  const recordOf = async (init: string) => JSON.parse((await started(gameWith(init))).started?.() ?? "");
  assert.deepEqual(await recordOf("init: ({ charge }) => ['b', 'a', 'b'].map((name) => charge(name))"), {
    charges: ["b", "a", "b"],
    knows: false,
  });
  assert.equal((await recordOf("init: ({ day }) => [day]")).knows, true);
  assert.equal((await recordOf("init: ({ player }) => player")).knows, true);
  await assert.rejects(recordOf("init: ({ charge }) => [charge(5)]"), /charge needs a price's name/);
  await assert.rejects(recordOf("init: ({ charge }) => Array(65).fill('a').map(charge)"), /64 charges/);
});

test("after init, it is too late to charge or to begin looking at the player", async () => {
  const instance = await started(
    gameWith(
      "init: (start) => ({ start }), apply({ start }, { at }) { at ? start.charge('a') : start.player.level++; }",
    ),
  );
  assert.throws(() => instance.apply(0, 0, []), /must be read before init returns/);
  assert.throws(() => instance.apply(1, 0, []), /charge was called after init returned/);
});

test("apply sees a reply, and check doesn't", async () => {
  const instance = await started(
    gameWith(`init: () => [], check: (state, input) => "reply" in input && "seen",
      apply(state, input) { state.push(input); }`),
  );
  assert.deepEqual(
    [instance.apply(1, 0, [], '{"card":3}'), instance.apply(2, 0, [], "null")],
    [false, false],
  );
  assert.deepEqual(instance.view(), [
    { at: 1, do: "go", reply: { card: 3 } },
    { at: 2, do: "go", reply: null },
  ]);
});

test("settle changes the save, gives facts, and draws from its instance's stream", async () => {
  const instance = await fresh(`settle(save, { outcome, setup, day, rewarded, random }) {
    save.wins += outcome.score + setup.size + day;
    return { rewarded, first: random.below(100), second: Math.floor(Math.random() * 100) };
  }`);
  assert.deepEqual(JSON.parse(instance.settle?.(JSON.stringify(ENDING)) ?? ""), {
    save: { wins: 20 },
    facts: { rewarded: true, first: 17, second: 42 },
  });
  assert.equal(
    (await fresh("settle() {}")).settle?.(JSON.stringify(ENDING)),
    '{"save":{"wins":1},"facts":{}}',
  );
});

const BAD_SETTLES: [body: string, cause: RegExp][] = [
  ["save.best = undefined", /save.best must be plain JSON, but is undefined/],
  ["save.best = { times: [1, NaN] }", /save.best.times\[1\] must be plain JSON, but is NaN/],
  ["save.best = Array(1)", /save.best\[0\] .* undefined/],
  ["save.best = new Map()", /save.best .* an instance of a class/],
  ["save.best = new (class {})()", /save.best .* an instance of a class/],
  ["save.best = [save]", /save.best\[0\] .* a cycle/],
  ["return true", /settle must return an object of facts, or nothing, but returned true/],
  ["return { speed: 0.5 }", /"speed" must be a whole number/],
  ["throw new InvalidInput('no')", /InvalidInput/],
];

for (const [body, cause] of BAD_SETTLES) {
  test(`${body} in settle is an error that names the cause`, async () => {
    const instance = await fresh(`settle(save) { ${body}; }`);
    assert.throws(() => instance.settle?.(JSON.stringify(ENDING)), cause);
  });
}

test("the dealer plays every input on one stream, and gives each later reply as it then was", async () => {
  const instance = await fresh(`inputs: { draw: { add: [0, 9] }, burn: {} }, dealer: {
    init: ({ setup, random }) => [setup.size, random.below(100)],
    draw(secret, { add }, { random }) { secret.push(add + random.below(100)); return secret; },
    burn(secret) { secret.push(Math.floor(Math.random() * 100)); },
  }`);
  const inputs = [{ do: "draw", add: 1 }, { do: "draw", add: 2 }, { do: "burn" }];
  assert.equal(
    instance.deal?.(JSON.stringify({ setup: { size: 3 }, inputs, from: 1 })),
    "[[3,17,43,98],null]",
  );
  const simple = await fresh("dealer: { go: (secret) => secret }");
  assert.equal(simple.deal?.('{"setup":{},"inputs":[{"at":0,"do":"go"}],"from":0}'), "[{}]");
});

const MISTAKES: [fields: string, cause: RegExp][] = [
  ["save: []", /save must be an object, but is a list/],
  ["save: { seen: new Set() }", /save.seen must be plain JSON/],
  ["save: { text: 'é'.repeat(8192) }", /save has 16395 bytes, and the most is 16384/],
  ["reads: 'sword'", /reads must be a list of assets/],
  ["reads: ['Sword']", /reads has the text "Sword", but an asset's name has/],
  ["settle: {}", /settle must be a function/],
  ["online: 'go'", /online must be a list of verbs/],
  ["online: ['toString']", /online has "toString", which is not a verb/],
  ["inputs: { quit: {} }, online: ['quit']", /online can't have "quit"/],
  ["inputs: { quit: {} }, dealer: { quit() {} }", /dealer can't have "quit"/],
  ["dealer() {}", /dealer must be an object of functions/],
  ["dealer: { init() {} }", /dealer must answer at least one verb/],
  ["dealer: { open() {} }", /dealer has "open", which is not a verb/],
  ["dealer: { go: 1 }", /dealer.go must be a function/],
  ["inputs: { go: {}, init: {} }, dealer: { go() {} }", /the verb "init" needs another name/],
  ["inputs: { go: { reply: [0, 1] } }, dealer: { go() {} }", /"reply" of "go" needs another name/],
];

for (const [fields, cause] of MISTAKES) {
  test(`the build refuses ${fields}`, async () => {
    await assert.rejects(moduleOf(gameWith(fields)), cause);
  });
}
