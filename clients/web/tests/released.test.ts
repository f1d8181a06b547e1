/** What each release stored in a browser. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import type * as web from "umpire-web";
import { Client, type Receipt } from "umpire-web";
import { MapStorage } from "./map_storage.js";
import type tally from "./own_games/tally.js";
import type vault from "./own_games/vault.js";
import { flawless, tapOut } from "./players.js";
import { DAY_MS, NOON, PACKAGE, PATIENCE_MS, throwawayHost, umpire, until } from "./programs.js";

/** A release's storage, and a service on the ledger that it was written against. */
async function upgraded(context: TestContext, release: string, now: number, sameUrl: boolean) {
  const folder = join(PACKAGE, "tests/released", release);
  const keys = join(folder, "keys-for-tests-only.json");
  const host = await throwawayHost((data) =>
    umpire("ledger", "restore", join(folder, "backup.umpb"), "--keys", keys, "--data", data),
  );
  const login = await host.login("Zoë K");
  const stored = await readFile(join(folder, "storage.json"), "utf8");
  const text = sameUrl ? stored.replaceAll("http://127.0.0.1:7431", login.url) : stored;
  const storage = new MapStorage(Object.entries(JSON.parse(text)));
  const receipts: Receipt[] = [];
  const client = new Client({
    ...login,
    storage,
    timeoutMs: PATIENCE_MS,
    sandboxNow: () => now,
    onReceipt: (receipt) => receipts.push(receipt),
  });
  context.after(() => client.close());
  return { client, storage, receipts };
}

for (const sameUrl of [true, false]) {
  test(`the first release's outbox is sent and its saves resume, at ${sameUrl ? "the same" : "another"} url`, async (context) => {
    const { client, storage, receipts } = await upgraded(context, "v1", NOON + 60_000, sameUrl);
    await until(() => receipts.length === 1);
    for (const session of client.interrupted(await client.player())) {
      const game = await client.resume(session);
      if (game.name === "rhythm") {
        assert.deepEqual([game.time, game.score], [9_060, 1_000]);
        game.play(game.time);
        tapOut(game, flawless(game.chart).slice(game.inputs.length));
        game.advance(game.chart.length);
      }
      await client.submit<web.GameName>(game);
    }
    assert.deepEqual(
      receipts.map(({ game, reward }) => [game, reward.coins, reward.cash_cents]),
      [
        ["rhythm", 15, 0],
        ["rhythm", 15, 0],
        ["bubble", 10, 0],
        ["wind", 0, 1_100],
      ],
    );
    assert.equal(storage.size, 0);
  });
}

test("the first release's wins are sent late, for support to accept", async (context) => {
  const { storage, receipts } = await upgraded(context, "v1", NOON + 2 * DAY_MS, true);
  await until(() => storage.size === 0);
  assert.deepEqual(receipts.map(({ game, reason }) => `${game} ${reason}`).sort(), [
    "bubble expired",
    "rhythm expired",
    "wind expired",
  ]);
});

test("a studio's own games that 1.1 stored are sent and resumed", async (context) => {
  const { client, storage, receipts } = await upgraded(context, "v1.1", NOON + 600_000, true);
  await until(() => receipts.length === 1);
  for (const session of client.interrupted(await client.player())) {
    await client.submit<web.GameName>(await client.resume(session));
  }
  assert.deepEqual(
    receipts.map(({ game, status, outcome }) => [game, status, outcome?.score]),
    [
      ["tiles", "verified", 124],
      ["dice", "verified", 57],
    ],
  );
  assert.equal(storage.size, 0);
});

test("the long logs and online inputs that 2.0 stored are sent and resumed", async (context) => {
  const { client, storage, receipts } = await upgraded(context, "v2", NOON + 600_000, true);
  await until(() => receipts.length === 2);
  const own = client as unknown as Client<{ tally: typeof tally; vault: typeof vault }>;
  for (const session of own.interrupted(await own.player())) {
    const game = await own.resume(session);
    if (game.name === "vault") {
      assert.deepEqual(game.pending, { do: "open", door: 2 });
      await game.ask(game.pending);
    }
    await own.submit(game);
  }
  assert.deepEqual(
    receipts.map(({ game, status, outcome }) => `${game} ${status} ${outcome?.score}`).sort(),
    ["tally verified 3449", "tally verified 6686", "vault verified 801791", "vault verified 996722"],
  );
  assert.equal(storage.size, 0);
});
