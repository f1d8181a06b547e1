/** Who has a session, and what happens as its ticket ends. These run in Node, where there are no Web Locks. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { AnyGame, BubbleGame, Client, Receipt } from "umpire-web";
import { answering, device, offline, replyLost, SONG, wound } from "./device.js";
import { MapStorage } from "./map_storage.js";
import { botAttempts, flawless, shootOut, tapOut } from "./players.js";
import { DAY_MS, NOON, SEED, throwawayHost, until } from "./programs.js";

const [firstWin = [], secondWin = []] = await botAttempts(SEED);
const otherService = await throwawayHost();

async function withOneWin(client: Client, requestId = "one win"): Promise<[BubbleGame, string]> {
  const game = await client.start("bubble", {}, { seed: SEED, requestId });
  shootOut(game, firstWin);
  game.pause(game.time);
  return [game, game.started?.session ?? ""];
}

function winAgain(game: AnyGame): void {
  assert.ok(game.name === "bubble");
  // With the clock started at the game's own time, the bot's times still apply.
  game.play(game.time);
  shootOut(game, secondWin);
}

test("the game that was opened last has the session, and the other can neither save nor submit", async (context) => {
  const phone = await device(context);
  const stopped: AnyGame[] = [];
  const first = phone.load({ onStop: (game) => stopped.push(game) });
  const second = phone.load();
  const [stale, session] = await withOneWin(first);
  const game = await second.resume(session);
  winAgain(game);
  const saved = [...phone.storage];

  stale.start(1);
  await assert.rejects(first.submit(stale), { code: "conflict", message: /resumed elsewhere/ });
  assert.deepEqual(
    [stale.stopped, stale.paused, stopped, [...phone.storage]],
    ["taken", true, [stale], saved],
  );
  phone.now += 60_000;
  assert.equal((await second.submit(game)).reward.coins, 10 + 35);
});

test("a save never replaces a longer one, even from a tab that counts no openings", async (context) => {
  const phone = await device(context);
  const [game] = await withOneWin(phone.load());
  const [key = "", text = ""] = [...phone.storage][0] ?? [];
  const longer = JSON.stringify({
    started: game.started,
    time: 0,
    inputs: [...JSON.parse(text).inputs, ...secondWin],
  });
  phone.storage.set(key, longer);
  game.start(1);
  assert.deepEqual([game.stopped, phone.storage.get(key)], ["taken", longer]);
});

test("a start that is repeated keeps what was played", async (context) => {
  const phone = await device(context);
  const [game] = await withOneWin(phone.load());
  const again = await phone.load().start("bubble", {}, { seed: SEED, requestId: "one win" });
  assert.deepEqual([again.hasWinnings, again.inputs], [true, game.inputs]);
});

test("a look from another device leaves the session as it was, even at its deadline", async (context) => {
  const phone = await device(context);
  const client = phone.load();
  const [game, session] = await withOneWin(client);
  const storage = new MapStorage();
  const desktop = phone.load({ storage, sandboxNow: () => NOON + DAY_MS - 1_000 });
  desktop.leave(await desktop.resume(session));
  const [seen] = await desktop.unfinished(await desktop.player());
  assert.deepEqual([seen?.started.session, seen?.progress, storage.size], [session, "elsewhere", 0]);
  assert.deepEqual(await client.unfinished(), [
    { started: game.started, progress: "here", hasWinnings: true },
  ]);
  phone.now += 60_000;
  assert.equal((await client.submit(game)).reward.coins, 10);
});

test("a Wind log that another device's push has overtaken is not sent", async (context) => {
  const phone = await device(context);
  const client = phone.load();
  const game = await wound(client);
  const session = game.started?.session ?? "";
  const { slipped } = await phone.load({ storage: new MapStorage() }).move(session, ["push"]);
  phone.faults.push(offline);
  await assert.rejects(client.submit(game), { code: "conflict", message: /went on elsewhere/ });

  const resumed = await client.resume(session);
  assert.ok(resumed.name === "wind");
  while (!resumed.state.end) resumed.steady(0);
  const receipt = await client.submit(resumed);
  assert.deepEqual([receipt.status, receipt.reward.cash_cents], ["verified", slipped ? 1_000 : 1_600]);
});

test("a push that lands while another tab is resuming isn't taken to have held", async (context) => {
  const phone = await device(context);
  const game = await phone.load().start("wind", { watch: "starter" });
  const second = phone.load();
  phone.faults.push(async (send) => {
    const beforeThePush = await send();
    await game.push(0);
    return beforeThePush;
  });
  const resumed = await second.resume(game.started?.session ?? "");
  assert.ok(resumed.name === "wind");
  assert.deepEqual(resumed.inputs, []);
  await resumed.push(0);
  assert.deepEqual(resumed.state, game.state);
});

test("near its deadline a saved game is sent if something was won in it, and otherwise left open", async (context) => {
  const phone = await device(context);
  const earlier = phone.load();
  const empty = await earlier.start("bubble");
  await withOneWin(earlier);
  const song = await earlier.start("rhythm", SONG);
  song.play(0);
  tapOut(song, flawless(song.chart));
  song.pause(song.time);
  assert.deepEqual([song.state.end, song.hasWinnings], [null, true]);
  earlier.close();

  phone.now += DAY_MS - 100_000;
  const receipts: Receipt[] = [];
  const client = phone.load({ onReceipt: (receipt) => receipts.push(receipt) });
  await until(() => receipts.length === 2);
  const { coins, open_sessions } = await client.player();
  assert.deepEqual([coins, open_sessions], [10 + 15, [empty.started?.session]]);

  phone.now += DAY_MS;
  phone.load();
  await until(() => phone.storage.size === 0);
  assert.equal((await client.session(empty.started?.session ?? "")).status, "expired");
});

test("a device whose clock is a day ahead doesn't take that for the deadline", async (context) => {
  const phone = await device(context);
  // The service is told the true time, whatever the device believes.
  const withTrueTime = (url: string, request: RequestInit) =>
    fetch(url, { ...request, headers: { ...request.headers, "Umpire-Now": String(phone.now) } });
  const client = phone.load({ sandboxNow: () => phone.now + DAY_MS, fetch: withTrueTime });
  const started = await client.start("bubble", {}, { seed: SEED });
  shootOut(started, firstWin);
  // Resuming checks the deadlines, and would submit a game that was due before it returned.
  const game = await client.resume(started.started?.session ?? "");
  assert.deepEqual([game.hasWinnings, game.stopped, client.outbox.sessions], [true, null, []]);
});

test("a clock that is set right after the start doesn't miss the deadline", async (context) => {
  const phone = await device(context);
  const withTrueTime = (url: string, request: RequestInit) =>
    fetch(url, { ...request, headers: { ...request.headers, "Umpire-Now": String(phone.now) } });
  const fast = phone.load({ sandboxNow: () => phone.now + 3_600_000, fetch: withTrueTime });
  await wound(fast);
  fast.close();

  phone.now += DAY_MS - 100_000;
  const receipt = await new Promise<Receipt>((onReceipt) => phone.load({ onReceipt }));
  assert.equal(receipt.status, "verified");
});

test("a last push whose answer was lost is finished at the deadline", async (context) => {
  const phone = await device(context);
  const receipts: Receipt[] = [];
  const client = phone.load({ onReceipt: (receipt) => receipts.push(receipt) });
  const game = await client.start("wind", { watch: "starter" });
  while (game.state.round < game.state.rounds - 1) game.steady(0);
  phone.faults.push(replyLost, replyLost, replyLost, replyLost);
  await assert.rejects(game.push(0));
  assert.ok(game.unanswered);

  phone.now += DAY_MS - 100_000;
  // A start checks the deadlines, without waiting for the timer.
  await client.start("bubble");
  await until(() => receipts.length === 1);
  assert.equal(receipts[0]?.status, "verified");
});

test("a finished Wind game is sent at its deadline even if its shard can't be asked", async (context) => {
  const phone = await device(context);
  const earlier = phone.load();
  await wound(earlier);
  earlier.close();

  phone.now += DAY_MS - 100_000;
  const down = answering(503, JSON.stringify({ code: "unavailable", detail: "the shard is down" }));
  const onlyReplays = (url: string, request: RequestInit) =>
    url.endsWith("/v1/replays") ? fetch(url, request) : down(() => fetch(url, request));
  const receipt = await new Promise<Receipt>((onReceipt) => phone.load({ onReceipt, fetch: onlyReplays }));
  assert.equal(receipt.reward.cash_cents, 1_500);
});

test("of two overlapping resumes the later has the session, even if the earlier is slow", async (context) => {
  const phone = await device(context);
  const [, session] = await withOneWin(phone.load());
  const client = phone.load();
  phone.faults.push((send) => sleep(200).then(send));
  const games = await Promise.all([client.resume(session), client.resume(session)]);
  assert.deepEqual(
    games.map((game) => game.stopped),
    ["taken", null],
  );
});

test("a replay stored under another url is sent, and another service's is left for that service", async (context) => {
  const phone = await device(context);
  const first = phone.load({ onRetry: () => first.close() });
  const game = await wound(first);
  phone.faults.push(offline);
  await assert.rejects(first.submit(game), { code: "closed" });
  const stored = [...phone.storage];

  const stranger = phone.load({ ...(await otherService.login(phone.login.player)), onError: assert.ifError });
  assert.deepEqual(
    [await stranger.outbox.flush(), stranger.outbox.sessions, [...phone.storage]],
    [[], [], stored],
  );

  const url = "https://new-name.example";
  const moved = phone.load({
    url,
    fetch: (address, request) => fetch(address.replace(url, phone.login.url), request),
  });
  const [receipt] = await moved.outbox.flush();
  assert.deepEqual([receipt?.reward.cash_cents, phone.storage.size], [1_500, 0]);
});

test("a save under another url is listed only by the service that has its session", async (context) => {
  const phone = await device(context);
  const [, session] = await withOneWin(phone.load());
  const listedBy = async (client: Client) =>
    (await client.unfinished()).map(({ started }) => started.session);
  assert.deepEqual(await listedBy(phone.load(await otherService.login(phone.login.player))), []);
  assert.deepEqual(await listedBy(phone.load({ url: `${phone.login.url}/.` })), [session]);
});

test("a game that is over is sent at once, leaves no save as its clock runs on, and can still be submitted", async (context) => {
  const phone = await device(context);
  const receipts: Receipt[] = [];
  const client = phone.load({ sendWhenOver: true, onReceipt: (receipt) => receipts.push(receipt) });
  const [game] = await withOneWin(client);
  phone.now += 60_000;
  for (let attempt = 2; attempt <= 5; attempt++) {
    await client.player();
    assert.deepEqual([game.over, receipts], [false, []]);
    game.start(1, game.time);
    game.quit(game.time);
  }
  await until(() => receipts.length === 1);
  game.advance(50_000);
  assert.deepEqual([game.time, phone.storage.size], [50_000, 0]);
  assert.deepEqual(await client.submit(game), receipts[0]);
  assert.deepEqual([(await client.player()).coins, phone.storage.size], [10, 0]);
});

test("a session keeps the config of its start on its own device, and knows when it has expired", async (context) => {
  const phone = await device(context);
  const client = phone.load();
  const config = await client.config();
  const session = (await client.start("bubble", {}, { config })).started?.session ?? "";
  const game = await phone.load().resume(session);
  const elsewhere = await phone.load({ storage: new MapStorage() }).resume(session);
  assert.deepEqual([game.config, elsewhere.config, game.expired], [config, undefined, false]);
  phone.now += DAY_MS + 1;
  assert.ok(game.expired);
});
