/** The client against the real service, over a network that the tests can break. */

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import {
  Client,
  type ClientOptions,
  commitment,
  type KeyValueStorage,
  type Receipt,
  verify,
  type WindGame,
} from "umpire-web";
import { flawless, tapOut } from "./players.js";
import { NOON, SEED, throwawayHost } from "./programs.js";

const host = await throwawayHost();
const SONG = { song: "morning-munch", pet: "munchlet" } as const;

type Fault = (send: () => Promise<Response>) => Promise<Response>;
const offline: Fault = () => Promise.reject(new Error("no network"));
const replyLost: Fault = (send) => send().then(offline as () => Promise<Response>);
const answering =
  (status: number, body: string, headers = {}): Fault =>
  async () =>
    new Response(body, { status, headers });

class MapStorage extends Map<string, string> implements KeyValueStorage {
  get length() {
    return this.size;
  }
  key = (index: number) => [...this.keys()][index] ?? null;
  getItem = (key: string) => this.get(key) ?? null;
  setItem = (key: string, value: string) => void this.set(key, value);
  removeItem = (key: string) => void this.delete(key);
}

/** A new player's device. Each request takes the next of its `faults`, and each `load` is a fresh page. */
async function device(context: TestContext) {
  const login = await host.login(`Zoë/${context.name.slice(0, 60)}?`);
  const state = { now: NOON, faults: [] as Fault[], storage: new MapStorage() };
  const load = (options: Partial<ClientOptions> = {}) => {
    const client = new Client({
      ...login,
      storage: state.storage,
      timeoutMs: 120_000,
      sandboxNow: () => state.now,
      fetch: (url, request) => (state.faults.shift() ?? ((send) => send()))(() => fetch(url, request)),
      ...options,
    });
    context.after(() => client.close());
    return client;
  };
  return Object.assign(state, { load, login });
}

async function wound(client: Client): Promise<WindGame> {
  const game = await client.start("wind", { watch: "starter" });
  while (!game.state.end) game.steady(0);
  return game;
}

test("a song is started, verified and paid", async (context) => {
  const phone = await device(context);
  const client = phone.load();
  const game = await client.start("rhythm", SONG, { seed: SEED });
  game.play(0);
  tapOut(game, flawless(game.chart));
  game.advance(game.chart.length);
  phone.now += game.chart.length;
  const receipt = await client.submit(game);
  assert.deepEqual([receipt.payment, receipt.reward.coins, receipt.outcome], ["paid", 15, game.finish()]);
  assert.equal(await commitment(receipt.hidden_seed), game.started?.commitment);
  assert.deepEqual(await client.submit(game), receipt);
  assert.deepEqual(await client.session(receipt.session), receipt);
  assert.equal((await client.player()).coins, 15);
  assert.equal(phone.storage.size, 0);
});

test("a refusal keeps its code and cause, and a song left early is not too early", async (context) => {
  const client = (await device(context)).load();
  await assert.rejects(client.start("rhythm", { ...SONG, pet: "luxe" }), { code: "locked", message: /luxe/ });
  const receipt = await client.submit(await client.start("rhythm", SONG));
  assert.deepEqual([receipt.status, receipt.outcome.end], ["verified", "quit"]);
});

test("a start whose reply is lost is charged once", async (context) => {
  const phone = await device(context);
  const client = phone.load();
  phone.faults.push(replyLost);
  const game = await client.start("bubble");
  const player = await client.player();
  assert.deepEqual([player.open_sessions, player.energy], [[game.started?.session], 50]);
});

test("the outbox waits longer each time, obeys Retry-After, and is paid once", async (context) => {
  const phone = await device(context);
  const causes: string[] = [];
  const client = phone.load({ onRetry: (_, cause) => causes.push(cause.code) });
  const game = await wound(client);
  const waits: number[] = [];
  const realTimeout = setTimeout;
  // Only the timer that follows a retry is the backoff.
  context.mock.method(globalThis, "setTimeout", (wake: () => void, ms: number) => {
    const backoff = causes.length > waits.length && waits.push(ms);
    return realTimeout(wake, backoff ? 0 : ms);
  });
  const limited = answering(429, '{"code": "rate_limited", "detail": "slow down"}', { "Retry-After": "77" });
  const portal = answering(200, "<html>Log in to the hotel's network</html>");
  phone.faults.push(
    offline,
    portal,
    answering(502, ""),
    replyLost,
    limited,
    answering(202, '{"status": "queued"}'),
    offline,
    offline,
  );

  const { reward } = await client.submit(game);
  assert.deepEqual(causes.slice(3, 6), ["unreachable", "rate_limited", "unavailable"]);
  for (const [index, longest] of [500, 1_000, 2_000, 4_000, 77_000, 16_000, 30_000, 30_000].entries()) {
    const wait = waits[index] ?? 0;
    assert.ok(longest / 2 <= wait && wait <= longest, `wait ${index} is ${wait} ms`);
  }
  assert.deepEqual([reward.cash_cents, (await client.player()).cash_cents], [1_500, 1_500]);
});

test("a request that hangs is given up and sent again", async (context) => {
  let requests = 0;
  const hanging = (_: string, { signal }: RequestInit) =>
    new Promise<Response>((_, reject) => {
      requests++;
      signal?.addEventListener("abort", () => reject(signal.reason));
    });
  const client = (await device(context)).load({ fetch: hanging, timeoutMs: 1 });
  await assert.rejects(client.player(), { code: "unreachable", message: /no answer in 1 ms/ });
  assert.equal(requests, 4);
});

test("a replay outlives its page and a bad token, and goes with the next page", async (context) => {
  const phone = await device(context);
  const first = phone.load({ onRetry: () => first.close() });
  const game = await wound(first);
  phone.faults.push(offline);
  await assert.rejects(first.submit(game), { code: "closed" });

  const refusal = await new Promise((onError) => phone.load({ token: "stale", onError }));
  assert.match(String(refusal), /token/);

  const tokens = ["stale"];
  const token = () => tokens.pop() ?? phone.login.token;
  const receipt = await new Promise<Receipt>((onReceipt) => phone.load({ token, onReceipt }));
  assert.deepEqual(
    [receipt.session, receipt.payment, phone.storage.size],
    [game.started?.session, "paid", 0],
  );
});

test("a replay that another device has beaten leaves the outbox", async (context) => {
  const phone = await device(context);
  const [client, tablet] = [phone.load(), phone.load({ storage: new MapStorage() })];
  const game = await wound(client);
  await tablet.submit(await tablet.resume(game.started?.session ?? ""));
  await assert.rejects(client.submit(game), { code: "conflict" });
  assert.deepEqual(client.outbox.sessions, []);
});

test("storage that is full or damaged is reported, and play goes on", async (context) => {
  const phone = await device(context);
  phone.storage.set(`umpire/1 ${phone.login.url} ${encodeURIComponent(phone.login.player)} outbox old`, "{");
  phone.storage.setItem = () => assert.fail("the quota is used up");
  const errors: unknown[] = [];
  const client = phone.load({ onError: (error) => errors.push(error) });
  assert.equal((await client.submit(await wound(client))).payment, "paid");
  assert.match(errors.join(), /session old is damaged.*a reload would lose it/);
});

test("an interrupted song resumes where it was, even offline", async (context) => {
  const phone = await device(context);
  const before = await phone.load().start("rhythm", SONG, { audioOffsetMs: 30 });
  const touches = flawless(before.chart);
  const cut = touches.findIndex(
    (touch, index) => index > 40 && touch.do === "press" && touches[index - 1]?.do === "release",
  );
  before.play(0);
  tapOut(before, touches.slice(0, cut), 30);
  before.pause(before.time + 30);

  const client = phone.load();
  const [session = ""] = client.interrupted(await client.player());
  phone.faults.push(offline, offline, offline, offline);
  const game = await client.resume(session, { audioOffsetMs: 30 });
  assert.ok(game.name === "rhythm" && game.paused);
  assert.deepEqual([game.time, game.hash, game.claim], [before.time, before.hash, before.claim]);

  game.play(game.time + 30);
  tapOut(game, touches.slice(cut), 30);
  game.advance(60_000);
  phone.now += 60_000;
  const { status, outcome } = await client.submit(game);
  assert.deepEqual([status, outcome.perfect], ["verified", 50]);
  await assert.rejects(client.resume(session), /is verified, so it can't be resumed/);
});

test("a push with no answer can't be taken back, and resumes on any device", async (context) => {
  const phone = await device(context);
  const game = await phone.load().start("wind", { watch: "starter" });
  game.steady(0);
  phone.faults.push(replyLost, offline, offline, offline);
  await assert.rejects(game.push(0), { code: "unreachable" });
  assert.throws(() => game.steady(0), /a push has no answer/);
  assert.throws(() => game.finish(), /a push has no answer/);

  const tablet = phone.load({ storage: new MapStorage() });
  const resumed = await tablet.resume(game.started?.session ?? "");
  assert.ok(resumed.name === "wind");
  const [held, doubleTap] = await Promise.all([game.push(0), game.push(0)]);
  assert.deepEqual([resumed.state, resumed.state.tension, doubleTap], [game.state, held ? 3 : 1, held]);

  while (!resumed.state.end) await resumed.push(0);
  const receipt = await tablet.submit(resumed);
  assert.deepEqual([receipt.status, receipt.outcome], ["verified", resumed.finish()]);
  assert.deepEqual((await verify(resumed.replayFile(receipt.hidden_seed))).outcome, receipt.outcome);
});
