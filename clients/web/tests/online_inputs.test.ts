/** Games that know their player and ask the service, through reloads, other devices and a bad network. */

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { pathToFileURL } from "node:url";
import { type AnyReceipt, type Client, createGame, type ModuleGame } from "umpire-web";
import type { ModuleInstance } from "../client/module_play.js";
import { device, type Fault, host, offline, replyLost } from "./device.js";
import { MapStorage } from "./map_storage.js";
import type vault from "./own_games/vault.js";
import { buildModule } from "./own_modules.js";
import { DAY_MS, NOON, SEED, umpire, until } from "./programs.js";

interface Own {
  vault: typeof vault;
}
type Vault = ModuleGame<typeof vault>;

const TODAY = Math.floor(NOON / DAY_MS);
const OPEN = { do: "open", door: 1 } as const;
const BRIBE = { do: "bribe" } as const;
const VAULT = await buildModule("vault", host.folder);
await host.publish(VAULT);
const backend = await host.sign("--staff=tests", "--role=backend");

/** A game that has had one plain input, by a player who has two tickets. An `open` or a `bribe` costs one. */
async function begun(context: TestContext) {
  const phone = await device(context);
  const { url, player } = phone.login;
  await fetch(`${url}/v1/players/${encodeURIComponent(player)}/grants`, {
    method: "POST",
    headers: { Authorization: `Bearer ${backend}`, "Umpire-Now": `${NOON}` },
    body: JSON.stringify({ request_id: "tickets", reason: "a test", assets: { tickets: 2 } }),
  });
  const client = phone.load<Own>();
  const game = await client.start("vault");
  game.play(0);
  game.input({ do: "step" }, 100);
  phone.now += 600_000;
  return { phone, client, game };
}

async function resumed(client: Client<Own>, { started }: Vault): Promise<Vault> {
  const game = await client.resume(started?.session ?? "");
  assert.ok(game.name === "vault");
  return game;
}

/** Has the page close while the game's `open` is unanswered, after the network did this to it. */
async function cutOff(context: TestContext, fault: Fault) {
  const { phone, client, game } = await begun(context);
  phone.faults.push((send) => fault(send).finally(() => client.close()));
  await assert.rejects(game.ask(OPEN, 200), { code: "closed" });
  return { phone, game };
}

/** The service reaches the game's own score from its log, and the player has so many tickets left. */
async function assertStands(client: Client<Own>, game: Vault, tickets: number): Promise<void> {
  const { status, outcome } = await client.submit(game);
  const { assets } = await client.player();
  assert.deepEqual([status, outcome.score, assets?.tickets ?? 0], ["verified", game.score, tickets]);
}

const verbsOf = (game: Vault) => game.inputs.map((input) => input.do);

test("a game knows its player and day as they were at its start, after a reload and on another device", async (context) => {
  const { phone, client, game: first } = await begun(context);
  await client.submit(first);
  const save: { visits: number } | undefined = (await client.player()).games?.vault?.save;
  assert.deepEqual(save, { visits: 1 });

  const game = await client.start("vault");
  await client.submit(await client.start("vault"));
  const expected = { score: 0, visits: 1, tickets: 2, day: TODAY };
  assert.deepEqual(game.outcome, expected);
  assert.deepEqual((await resumed(phone.load(), game)).outcome, expected);
  assert.deepEqual((await resumed(phone.load({ storage: new MapStorage() }), game)).outcome, expected);
});

test("replies outlast a refusal's rebuild and an offline resume, and the replay file verifies without them", async (context) => {
  const { phone, game: first } = await begun(context);
  assert.match(first.input(OPEN, 150).reason ?? "", /game\.ask/);
  assert.equal((await first.ask({ do: "open", door: 0 }, 150)).reason, "that door is painted on");
  const taps = await Promise.all([first.ask(OPEN, 200), first.ask(OPEN, 210)]);
  assert.deepEqual(
    [taps[0]?.taken, taps[1]?.taken, first.inputs.slice(1)],
    [true, true, [{ at: 200, ...OPEN }]],
  );
  await first.ask(BRIBE, 200);
  const { score } = first;
  assert.deepEqual([first.input({ do: "trip" }, 200).reason, first.score], ["mind the step", score]);

  const client = phone.load<Own>({ modules: () => readFile(VAULT) });
  phone.faults.push(offline);
  const game = await resumed(client, first);
  assert.deepEqual([game.hash, game.inputs], [first.hash, first.inputs]);
  const receipt = await client.submit(game);
  const luck: number | undefined = receipt.outcome.luck;
  const file = join(host.folder, "replay.json");
  await writeFile(file, JSON.stringify(game.replayFile(receipt.hidden_seed)));
  const verdict = JSON.parse(await umpire("verify", file, "--module", VAULT, "--json"));
  assert.deepEqual([verdict.status, verdict.outcome], ["verified", { ...game.outcome, luck }]);
});

test("a player who is offline waits with the clock stopped, and a lost answer is charged once", async (context) => {
  const { phone, client, game } = await begun(context);
  phone.faults.push(offline, replyLost);
  const asking = game.ask(OPEN, 200);
  const askedAt = performance.now();
  game.play(300);
  game.advance(5_000);
  assert.match(game.input({ do: "step" }, 5_000).reason ?? "", /no answer yet/);
  assert.match((await game.ask(BRIBE, 5_000)).reason ?? "", /no answer yet/);
  assert.throws(() => game.finish(), { code: "invalid_input" });
  assert.deepEqual([game.time, game.state.ticks, game.pending], [200, 2, OPEN]);

  await asking;
  game.advance(200 + performance.now() - askedAt + 50);
  assert.ok(game.time > 200 && game.time < 700, `after a wait of over 750 ms, the time is ${game.time}`);
  await assertStands(client, game, 1);
});

test("a reload after the service had the input finds it played", async (context) => {
  const { phone, game: first } = await cutOff(context, replyLost);
  const client = phone.load<Own>();
  const game = await resumed(client, first);
  assert.deepEqual([game.pending, verbsOf(game)], [null, ["step", "open"]]);
  await assertStands(client, game, 1);
});

test("a reload before the service had the input finds it pending, and a submit settles it first", async (context) => {
  const { phone, game: first } = await cutOff(context, offline);
  const client = phone.load<Own>();
  const game = await resumed(client, first);
  assert.deepEqual([game.pending, verbsOf(game)], [OPEN, ["step"]]);
  await assertStands(client, game, 1);
  assert.deepEqual(verbsOf(game), ["step", "open", "quit"]);
});

test("a tab that takes a game in the middle of an input ends with it played once", async (context) => {
  const { phone, game: stale } = await begun(context);
  const client = phone.load<Own>();
  const taking = new Promise<Vault>((taken) => {
    phone.faults.push(async (send) => {
      taken(await resumed(client, stale));
      return send();
    });
  });
  const asking = stale.ask(OPEN, 200);
  const game = await taking;
  assert.ok(game.pending);
  await Promise.all([asking, game.ask(game.pending)]);
  assert.deepEqual([stale.stopped, verbsOf(game)], ["taken", ["step", "open"]]);
  await assertStands(client, game, 1);
});

test("a log that another device has overtaken is neither extended nor submitted, and resumes as the service has it", async (context) => {
  const { phone, client, game: stale } = await begun(context);
  const other = await resumed(phone.load({ storage: new MapStorage() }), stale);
  other.play(0);
  await other.ask(OPEN, 700);

  await assert.rejects(stale.ask(BRIBE, 200), { code: "conflict" });
  await assert.rejects(client.submit(stale), { code: "conflict", message: /resume it/ });
  const game = await resumed(client, stale);
  assert.deepEqual([game.inputs, game.hash], [other.inputs, other.hash]);
  await assertStands(client, game, 1);
});

test("the service's refusal leaves a game as it was, also after a reload", async (context) => {
  const { phone, game: first } = await begun(context);
  await assert.rejects(first.ask({ do: "open", door: 9 }, 200), { code: "rules_fault" });
  await first.ask(BRIBE, 200);
  await first.ask(BRIBE, 200);
  await assert.rejects(first.ask(OPEN, 200), { code: "insufficient_funds" });
  assert.deepEqual([first.pending, first.paused, first.over, first.score], [null, false, false, 3]);

  const client = phone.load<Own>();
  const game = await resumed(client, first);
  game.play(0);
  assert.deepEqual([game.pending, game.input({ do: "step" }, 1).taken], [null, true]);
  await assertStands(client, game, 0);
});

for (const [when, fault] of Object.entries({ before: offline, after: replyLost })) {
  test(`a deadline sends the input of a page that closed ${when} the service had it`, async (context) => {
    const { phone } = await cutOff(context, fault);
    phone.now = NOON + DAY_MS - 100_000;
    const receipts: AnyReceipt<Own>[] = [];
    const client = phone.load<Own>({ onReceipt: (receipt) => receipts.push(receipt) });
    await until(() => receipts.length > 0);
    const { assets } = await client.player();
    assert.deepEqual([receipts[0]?.status, assets?.tickets, phone.storage.size], ["verified", 1, 0]);
  });
}

test("a game with no service runs its own dealer, as the tools do", async () => {
  const module = await readFile(VAULT);
  const game = await createGame<typeof vault>({
    module,
    seed: SEED,
    player: { save: { visits: 4 } },
    day: 7,
  });
  game.play(0);
  for (const action of [OPEN, BRIBE, OPEN]) await game.ask(action, 200);
  // @ts-expect-error: only an online input is asked for.
  assert.equal((await game.ask({ do: "trip" }, 200)).reason, "mind the step");
  const file = join(host.folder, "offline.json");
  await writeFile(file, JSON.stringify(game.replayFile()));
  const { status, outcome } = JSON.parse(await umpire("verify", file, "--module", VAULT, "--json"));
  assert.deepEqual([status, outcome.score, outcome.visits, outcome.day], ["verified", game.score, 4, 7]);
});

test("an online input that apply refuses is a fault, and stays in the log as it was committed", async () => {
  const makeInstance: (key: number[]) => ModuleInstance = (await import(pathToFileURL(VAULT).href)).default;
  const module = (key: number[]) => ({ ...makeInstance(key), apply: () => "too late" });
  const game = await createGame<typeof vault>({ module, seed: SEED });
  game.play(0);
  await assert.rejects(game.ask(BRIBE, 200), { code: "rules_fault", message: /only `check`.*too late/ });
  assert.deepEqual([game.over, game.pending, verbsOf(game)], [true, null, ["bribe"]]);
});
