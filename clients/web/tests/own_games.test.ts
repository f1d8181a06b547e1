/** A studio's own games in the client, against the real service. */

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { type AnyReceipt, type BaseGame, type Client, createGame, type ModuleGame } from "umpire-web";
import { answering, device, host, offline, replyLost } from "./device.js";
import type drift from "./own_games/drift.js";
import type revised from "./own_games/revised_1.js";
import type tally from "./own_games/tally.js";
import { buildModule, COMETS, DICE, TILES } from "./own_modules.js";
import { DAY_MS, SEED, umpire, until } from "./programs.js";

interface Own {
  tally: typeof tally;
  drift: typeof drift;
  revised: typeof revised;
  comets: unknown;
}

const TALLY = await buildModule("tally", host.folder);
const DRIFT = await buildModule("drift", host.folder);
for (const module of [TILES, COMETS, DICE, TALLY, DRIFT]) await host.publish(module);

/** This compiles only if a game's types are inferred from its rules. */
export async function inferred(client: Client<Own>): Promise<number[]> {
  // @ts-expect-error
  await client.start("tally", { goal: "high" });
  // @ts-expect-error
  await client.start("wind");
  const game = await client.start("tally");
  // @ts-expect-error
  game.input({ do: "press", lane: 0 });
  // @ts-expect-error
  game.input({ do: "slide" });
  // @ts-expect-error
  game.outcome.stars;
  const resumed = await client.resume("");
  const receipt = await client.submit(resumed);
  return [
    game.state.total,
    (await client.submit(game)).outcome.force,
    resumed.name === "drift" ? resumed.state.ticks : 0,
    receipt.game === "revised" ? receipt.outcome.version : 0,
  ];
}

async function storedInputs(game: BaseGame): Promise<unknown[]> {
  return JSON.parse(await umpire("ledger", "replay", game.started?.session ?? "", "--data", host.ledger))
    .inputs;
}

/** Has the service's runtime check the game's score, and its state hash at each point of its trail. */
async function assertSameNatively(game: BaseGame, module: string): Promise<void> {
  const file = join(host.folder, "replay.json");
  await writeFile(file, JSON.stringify(game.replayFile()));
  const verdict = JSON.parse(await umpire("verify", file, "--module", module, "--json"));
  assert.deepEqual(
    [verdict.status, verdict.outcome, verdict.trail_difference ?? null],
    ["verified", game.finish(), null],
  );
}

function fireAllRound(game: ModuleGame, fromMs: number, toMs: number): void {
  // Every other shot comes too soon, and is refused.
  for (let now = fromMs; now < toMs && !game.over; now += 110)
    game.input({ do: "fire", degrees: (now / 10) % 360 }, now);
}

test("a turn-based game is started, played and paid, with no types and no set-up", async (context) => {
  const phone = await device(context);
  const client = phone.load();
  const game = await client.start("tiles", {}, { seed: SEED });
  for (let move = 0; !game.over; move++) game.input({ do: "slide", direction: move % 4 }, 300 * move);
  assert.deepEqual(game.input({ do: "slide", direction: 0 }), { taken: false, reason: "the game is over" });
  phone.now += DAY_MS / 24;
  const receipt = await client.submit(game);
  const tickets = Math.floor(game.score / 100) + (game.outcome.completed ? 5 : 0);
  assert.ok(tickets > 0);
  assert.deepEqual(
    [receipt.payment, receipt.outcome, receipt.reward.assets],
    ["paid", game.outcome, { tickets }],
  );
  assert.deepEqual([game.started?.energy_spent, (await client.player()).assets], [5, { tickets }]);
  assert.equal(phone.storage.size, 0);
  await assertSameNatively(game, TILES);
});

test("a WebAssembly game is played, refuses in its own words, resumes and is paid", async (context) => {
  const phone = await device(context);
  const first = await phone.load().start("dice", {}, { seed: SEED });
  const dealt = first.state;
  const reasons = [31, 5, 1].map((dice, index) => first.input({ do: "throw", dice }, 500 * index).reason);
  assert.deepEqual(reasons, [null, null, "no throw is left: bank the hand"]);
  assert.notDeepEqual(first.state, dealt);

  const client = phone.load<{ dice: unknown }>();
  const game = await client.resume(first.started?.session ?? "");
  assert.ok(game.name === "dice");
  assert.deepEqual(game.state, first.state);
  for (let now = 0; !game.over; now += 500) game.input({ do: "bank" }, now);
  const receipt = await client.submit(game);
  assert.deepEqual([receipt.outcome, receipt.reward.assets], [game.outcome, { tickets: game.score }]);
  await assertSameNatively(game, DICE);
});

test("a tick game that ends by itself is paid, and one that is finished early logs a quit", async (context) => {
  const phone = await device(context);
  const client = phone.load();
  const whole = await client.start("comets", {}, { seed: SEED });
  assert.equal(whole.input({ do: "fire", degrees: 0 }, 0).reason, "the game is paused");
  whole.play(0);
  fireAllRound(whole, 0, 6_000);
  whole.advance(60_000);
  assert.ok(whole.over && whole.score > 0);
  phone.now += 60_000;
  assert.deepEqual((await client.submit(whole)).reward.assets, { tickets: whole.score });
  assert.equal(whole.inputs.at(-1)?.do, "fire");
  await assertSameNatively(whole, COMETS);

  const part = await client.start("comets", {}, { seed: SEED });
  part.play(0);
  fireAllRound(part, 0, 2_000);
  part.advance(3_333);
  const receipt = await client.submit(part);
  assert.deepEqual(part.inputs.at(-1), { at: 3_333, do: "quit" });
  assert.deepEqual([receipt.status, receipt.outcome], ["verified", part.outcome]);
});

test("a tick game with no end of its own keeps its score when it runs out of ticks", async (context) => {
  const phone = await device(context);
  const client = phone.load<Own>();
  const game = await client.start("drift");
  game.play(0);
  game.advance(600_000);
  assert.ok(game.over);
  phone.now += 600_000;
  const receipt = await client.submit(game);
  assert.deepEqual([receipt.status, receipt.outcome.score], ["verified", 359_999]);
});

test("a refused input changes nothing, even if the rules had changed the state and drawn chance", async (context) => {
  const client = (await device(context)).load<Own>();
  const game = await client.start("tally", {}, { seed: SEED });
  const clean = await createGame<typeof tally>({ module: await readFile(TALLY), seed: SEED });
  for (const each of [game, clean]) each.input({ do: "steady" }, 0);
  const mistakes = [
    { do: "gamble" },
    { do: "press", lane: 4, force: 0 },
    { do: "press", lane: 0.5, force: 0 },
    { do: "press", lane: "1", force: 0 },
    { do: "press", lane: 1 },
    { do: "constructor" },
  ];
  assert.deepEqual(
    mistakes.map((action) => game.input(action as never, 10).reason),
    [
      "no gambling",
      "lane is 4, not a whole number from 0 to 3",
      "lane is 0.5, not a whole number from 0 to 3",
      'lane is "1", not a whole number from 0 to 3',
      "force is undefined, not a whole number from -9 to 9",
      'tally has no input "constructor"',
    ],
  );
  for (const each of [game, clean]) each.input({ do: "steady" }, 20);
  assert.deepEqual([game.state, game.hash, game.inputs], [clean.state, clean.hash, clean.inputs]);
  assert.equal((await client.submit(game)).status, "verified");
});

test("inputs that look like a built-in game's lose nothing in a save or a submission", async (context) => {
  const phone = await device(context);
  const first = await phone.load<Own>().start("tally");
  first.input({ do: "push" }, 0);
  first.input({ do: "press", lane: 2, force: 7 }, 1);
  first.input({ do: "press", lane: 1, force: -0, at: 99, note: "unlisted" } as never, 2);
  const client = phone.load<Own>();
  const game = await client.resume(first.started?.session ?? "");
  const receipt = await client.submit(game);
  assert.deepEqual([receipt.status, receipt.outcome], ["verified", first.outcome]);
  assert.deepEqual(await storedInputs(game), [
    { at: 0, do: "push" },
    { at: 1, do: "press", lane: 2, force: 7 },
    { at: 2, do: "press", lane: 1, force: 0 },
  ]);
});

test("a session keeps its version when a newer is published, on any device", async (context) => {
  await host.publish(await buildModule("revised_1", host.folder));
  const phone = await device(context);
  const earlier = phone.load<Own>();
  const first = await earlier.start("revised");
  const session = first.started?.session ?? "";
  first.input({ do: "steady" }, 0);
  earlier.close();
  await host.publish(await buildModule("revised_2", host.folder));

  const laptop = (await device(context)).load<Own>();
  assert.deepEqual((await laptop.resume(session)).finish(), { score: 0, version: 1 });
  laptop.close();

  const client = phone.load<Own>();
  assert.equal((await client.start("revised")).outcome.version, 2);
  assert.equal((await client.start("revised", {}, { rules: 1 })).outcome.version, 1);
  const listed = (await client.unfinished()).find(({ started }) => started.session === session);
  assert.deepEqual([listed?.started.game, listed?.started.rules, listed?.progress], ["revised", 1, "here"]);
  const game = await client.resume(session);
  assert.deepEqual([game.paused, game.hash], [true, first.hash]);
  assert.deepEqual((await client.submit(game)).outcome, { score: first.score, version: 1 });
});

test("a start that is repeated after a newer version is published gets its own session back", async (context) => {
  const source = await readFile(TALLY, "utf8");
  const copy = join(host.folder, "copy.mjs");
  const renamed = source.replace(/(["'])tally\1/, '"repeated"');
  await writeFile(copy, renamed);
  await host.publish(copy);
  const phone = await device(context);
  const first = await phone.load().start("repeated", {}, { requestId: "once" });
  await writeFile(copy, renamed.replace("no gambling", "no bets"));
  await host.publish(copy);
  const again = await (await device(context)).load().start("repeated", {}, { requestId: "once" });
  assert.deepEqual([again.started, again.input({ do: "gamble" }).reason], [first.started, "no gambling"]);
  await assert.rejects(phone.load().start("repeated", { goal: 5 }, { requestId: "once" }), {
    code: "conflict",
  });
});

test("a replay left in the outbox is paid once after a reload, without its module", async (context) => {
  const phone = await device(context);
  const earlier = phone.load<Own>({ onRetry: () => earlier.close() });
  const game = await earlier.start("tally");
  game.input({ do: "press", lane: 0, force: 3 }, 0);
  phone.faults.push(offline);
  await assert.rejects(earlier.submit(game), { code: "closed" });

  phone.faults.push(replyLost);
  const client = phone.load<Own>({ modules: () => assert.fail("the outbox needs no module") });
  const receipts = await client.outbox.flush();
  assert.deepEqual(
    receipts.map(({ outcome }) => outcome),
    [game.outcome],
  );
  assert.deepEqual([(await client.player()).assets, phone.storage.size], [{ tickets: game.score }, 0]);
});

test("near its deadline a saved game is sent if its facts have changed, and otherwise left open", async (context) => {
  const phone = await device(context);
  const earlier = phone.load();
  const untouched = await earlier.start("tally");
  const played = await earlier.start("comets", {}, { seed: SEED });
  played.play(0);
  fireAllRound(played, 0, 4_000);
  played.pause(4_000);
  earlier.close();

  phone.now += DAY_MS - 100_000;
  const receipts: AnyReceipt<Own>[] = [];
  const client = phone.load<Own>({ onReceipt: (receipt) => receipts.push(receipt) });
  await until(() => receipts.length > 0);
  assert.deepEqual([receipts[0]?.payment, receipts[0]?.outcome], ["paid", played.outcome]);
  assert.deepEqual((await client.player()).open_sessions, [untouched.started?.session]);
});

test("an input that breaks the rules throws, and is submitted for staff to see, even after a reload", async (context) => {
  const phone = await device(context);
  const first = await phone.load<Own>().start("tally");
  first.input({ do: "steady" }, 0);
  const fault = { name: "UmpireError", code: "rules_fault", message: /tally.*"crash".*the tally broke/ };
  assert.throws(() => first.input({ do: "crash" }, 5), fault);
  assert.throws(() => first.input({ do: "steady" }, 9), fault);

  const client = phone.load<Own>();
  const game = await client.resume(first.started?.session ?? "");
  assert.ok(game.name === "tally");
  assert.deepEqual([game.over, game.fault?.code, game.score], [true, "rules_fault", first.score]);
  const receipt = await client.submit(game);
  assert.deepEqual([receipt.reason, receipt.reward.assets], ["rules_fault", {}]);
  assert.deepEqual(await storedInputs(game), [
    { at: 0, do: "steady" },
    { at: 5, do: "crash" },
  ]);
});

test("a tick that breaks the rules throws, and its log leads the service to the same tick", async (context) => {
  const client = (await device(context)).load<Own>();
  const game = await client.start("drift", { breaks_at: 100 });
  game.play(0);
  game.advance(149);
  assert.throws(() => game.advance(150), { code: "rules_fault", message: /in a tick: the drift broke/ });
  game.pause(150);
  assert.equal((await client.submit(game)).reason, "rules_fault");
});

test("a start that can't be played costs nothing", async (context) => {
  const phone = await device(context);
  const client = phone.load();
  await assert.rejects(client.start("chess"), { code: "malformed", message: /chess/ });
  await assert.rejects(client.start("tally", {}, { rules: 9 }), { code: "unsupported_rules" });
  await assert.rejects(client.start("tally", { goal: 0 }), { code: "malformed", message: /at least 1/ });
  const given = (module: string) => phone.load({ modules: () => module }).start("tally");
  await assert.rejects(given(await readFile(DRIFT, "utf8")), { message: /for tally is that of drift/ });
  await assert.rejects(given("// umpire-rules 1\nexport default ("), { code: "unsupported_rules" });
  await assert.rejects(given("<html>"), { code: "malformed", message: /not a module/ });
  const { energy, open_sessions } = await client.player();
  assert.deepEqual([energy, open_sessions], [50, []]);
});

test("a page sent in place of a module is passed over, and a module is fetched only once", async (context) => {
  const phone = await device(context);
  phone.faults.push((send) => send(), answering(200, "<html>Log in to the hotel's network</html>"));
  const client = phone.load();
  await client.start("tally");
  const paths: string[] = [];
  const noted = async (send: () => Promise<Response>) => {
    const response = await send();
    paths.push(new URL(response.url).pathname);
    return response;
  };
  phone.faults.push(noted, noted, noted);
  await client.start("tally");
  assert.deepEqual(paths, ["/v1/games", "/v1/sessions"]);
});

test("a page that brings its own modules resumes with no network", async (context) => {
  const phone = await device(context);
  const modules = async () => (await import(pathToFileURL(TALLY).href)).default;
  const first = await phone.load({ modules }).start("tally");
  first.input({ do: "steady" }, 0);
  const unplugged = phone.load({ modules, fetch: () => Promise.reject(new Error("no network")) });
  assert.equal((await unplugged.resume(first.started?.session ?? "")).hash, first.hash);
});

test("with no service, a module is played from its bytes, its text or its default export", async () => {
  const sources = [
    await readFile(TALLY),
    await readFile(TALLY, "utf8"),
    (await import(pathToFileURL(TALLY).href)).default,
  ];
  for (const module of sources) {
    const game = await createGame<typeof tally>({ module, seed: SEED, setup: { goal: 300 } });
    for (let now = 0; !game.over; now += 100) game.input({ do: "steady" }, now);
    await assertSameNatively(game, TALLY);
  }
  await assert.rejects(createGame({ module: sources[0], seed: SEED, setup: { goal: 0 } }), {
    code: "malformed",
    message: "tally refuses the setup: the goal must be at least 1",
  });
});
