/** The client against the real service, over a network that the tests can break. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { commitment, type Receipt, verify } from "umpire-web";
import { answering, device, host, offline, replyLost, SONG, wound } from "./device.js";
import { MapStorage } from "./map_storage.js";
import { flawless, shootOut, tapOut, winningShots } from "./players.js";
import { SEED, until } from "./programs.js";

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
  const game = await client.start("bubble", {}, { seed: SEED });
  shootOut(game, await winningShots(SEED));
  phone.now += 60_000;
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
  assert.deepEqual([reward.coins, (await client.player()).coins], [10, 10]);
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
  const game = await wound(client);
  assert.deepEqual(client.unsaved, [game.started?.session]);
  assert.equal((await client.submit(game)).payment, "paid");
  assert.deepEqual(client.unsaved, []);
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
  phone.faults.push(offline);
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

test("storage that throws on every use is reported once, and doesn't stop a game", async (context) => {
  const phone = await device(context);
  const storage = new Proxy(phone.storage, { get: () => assert.fail("access is denied") });
  const errors: unknown[] = [];
  const client = phone.load({ storage, onError: (error) => errors.push(error) });
  assert.deepEqual(await client.unfinished(), []);
  assert.deepEqual(errors.map(String), [
    "Error: can't read the storage: games that were saved there are missing",
  ]);
  assert.equal((await client.submit(await wound(client))).payment, "paid");
});

test("a token function that hangs is timed out, and is abandoned on closing", async (context) => {
  const phone = await device(context);
  const token = () => new Promise<string>(() => {});
  await assert.rejects(phone.load({ token, timeoutMs: 1 }).player(), {
    code: "timeout",
    message: /no token in 1 ms/,
  });
  const client = phone.load({ token });
  const asking = client.player();
  client.close();
  await assert.rejects(asking, { code: "closed" });
});

test("a token function that throws is told apart from a lost network", async (context) => {
  const phone = await device(context);
  const cause = new Error("logged out");
  const loggedOut = phone.load({ token: () => Promise.reject(cause) });
  const noNetwork = phone.load({ fetch: () => Promise.reject(cause) });
  await Promise.all([
    assert.rejects(loggedOut.player(), { code: "unauthorized", message: /logged out/, cause }),
    assert.rejects(noNetwork.player(), { code: "unreachable", cause }),
  ]);
});

test("`player` serves the id `..`, and staff, but not another player's token", async (context) => {
  const phone = await device(context);
  const dots = phone.load({ player: "..", token: await host.sign("--player=..") });
  assert.equal((await dots.player()).player, "..");
  const staff = phone.load({ token: await host.sign("--staff=sam", "--role=support") });
  assert.equal((await staff.player()).player, phone.login.player);
  await assert.rejects(phone.load({ player: "someone else" }).player(), { code: "forbidden" });
});

test("closing stops a start before it is charged, and a later request takes up the outbox", async (context) => {
  const phone = await device(context);
  const receipts: Receipt[] = [];
  const client = phone.load({ onReceipt: (receipt) => receipts.push(receipt) });
  const game = await wound(client);
  const calls = [client.submit(game), client.start("bubble")];
  client.close();
  // At once, as StrictMode runs an effect again.
  const reopened = client.player();
  await Promise.all(calls.map((call) => assert.rejects(call, { code: "closed" })));
  await reopened;
  await until(() => receipts.length > 0);
  const { cash_cents, open_sessions } = await client.player();
  assert.deepEqual([cash_cents, open_sessions], [1_500, []]);
});

test("a signal cancels a start that hangs", async (context) => {
  const leaving = new AbortController();
  const hang = () => {
    leaving.abort();
    return new Promise<Response>(() => {});
  };
  const client = (await device(context)).load({ fetch: hang });
  await assert.rejects(client.start("bubble", {}, { signal: leaving.signal }), { code: "closed" });
});

test("it needs no more of AbortSignal than React Native has", async (context) => {
  class BareSignal extends EventTarget {
    aborted = false;
  }
  class BareController {
    signal = new BareSignal();
    abort() {
      this.signal.aborted = true;
      this.signal.dispatchEvent(new Event("abort"));
    }
  }
  const phone = await device(context);
  const real = AbortController;
  // Node's own fetch must have been loaded with the real class, which the login has seen to.
  Object.assign(globalThis, { AbortController: BareController });
  context.after(() => Object.assign(globalThis, { AbortController: real }));
  const client = phone.load({ fetch: (url, request) => fetch(url, { ...request, signal: null }) });
  assert.equal((await client.player()).energy, 50);
  const asking = client.player();
  client.close();
  await assert.rejects(asking, { code: "closed" });
});
