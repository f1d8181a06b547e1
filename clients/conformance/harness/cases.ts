/** The conformance cases. Each language's client must pass them all, against the real service. */

import assert from "node:assert/strict";
import type { Receipt, Standing } from "./commands.js";
import type { Device } from "./device.js";
import type { Script } from "./languages.js";
import type { Service } from "./service.js";

/** What each case's player is granted. */
export const GIFT = { tickets: 3, gems: 7, keys: 2 };

export const TRIAL: Script = {
  game: "trial",
  inputs: [
    ["roll", { sides: 6 }],
    ["flip", { permille: 500 }],
    ["add", { amount: 5, times: 3 }],
  ],
};

export interface Scene {
  service: Service;
  /** A new player's, with its client open. */
  device: Device;
  /** Opens one more device, for this player or a new one. */
  another(player?: string): Promise<Device>;
}

/** Checks that the service reached the device's outcome, that the wallet has one reward, and that nothing is left. */
async function assertPaidOnce(
  { service, device }: Scene,
  played: Standing,
  receipt?: Receipt,
): Promise<void> {
  assert.deepEqual([receipt?.status, receipt?.payment], ["verified", "paid"], JSON.stringify(receipt));
  assert.equal(receipt?.session, played.session);
  // Submitting a game that is under way quits it, which these two facts of the conformance game show.
  const { left: _left, mix: _mix, ...lasting } = played.outcome;
  assert.deepEqual({ ...receipt.outcome, ...(played.over ? played.outcome : lasting) }, receipt.outcome);
  assert.ok(played.outcome.score > 0);
  const player = await service.player(device.player);
  assert.equal(player.coins, played.outcome.score);
  assert.deepEqual(player.open_sessions, []);
  assert.deepEqual(device.files, []);
}

async function gemsOf({ service, device }: Scene): Promise<number | undefined> {
  return (await service.player(device.player)).assets.gems;
}

async function crashWhileSubmitting(device: Device, where: "before" | "after"): Promise<void> {
  const stuck = device.network.hang("/v1/replays", where);
  const submitting = device.call("submit");
  await Promise.race([stuck, submitting]);
  await device.crash(submitting);
}

/** These are run on the conformance game, and again on the language's example. */
export const PAYMENT_CASES: Record<string, (scene: Scene, script: Script) => Promise<void>> = {
  async "an honest play is paid"(scene, script) {
    const played = await scene.device.play(script);
    await assertPaidOnce(scene, played, await scene.device.call("submit"));
  },

  async "a play of a forged deal is rejected"({ service, device }, script) {
    // The service deals one seed, and the device is told of another seed and a fuller wallet.
    device.network.meddle("/v1/sessions", async ({ token, body }, forward) => {
      const seeded = JSON.stringify({ ...JSON.parse(String(body)), seed: "1".repeat(64) });
      const started = JSON.parse(String((await forward({ token, body: seeded })).body));
      const player = started.player && { ...started.player, assets: { keys: 1_000 } };
      const forged = { ...started, player, seed: "2".repeat(64), key: "2".repeat(64) };
      return { status: 200, body: JSON.stringify(forged) };
    });
    await device.play(script);
    const receipt = await device.call("submit");
    assert.deepEqual([receipt.status, receipt.payment], ["rejected", "none"]);
    assert.match(receipt.reason ?? "", /^(score_mismatch|invalid_input)$/);
    assert.equal((await service.player(device.player)).coins, 0);
  },

  async "lost replies start one session, and pay once"(scene, script) {
    const { network } = scene.device;
    for (const path of ["/v1/sessions", "/v1/replays", "/v1/replays"]) network.loseReply(path);
    const played = await scene.device.play(script);
    await assertPaidOnce(scene, played, await scene.device.call("submit"));
    assert.deepEqual([network.count("/v1/sessions"), network.count("/v1/replays")], [2, 3]);
  },

  async "a token that expires during the play is renewed, and it pays once"(scene, script) {
    const { service, device } = scene;
    const played = await device.play(script);
    device.network.replaceToken(device.tokens[0] ?? "", service.token(device.player, -60));
    await assertPaidOnce(scene, played, await device.call("submit"));
  },

  async "a kill before the replay is sent pays once"(scene, script) {
    const { service, device } = scene;
    const played = await device.play(script);
    await crashWhileSubmitting(device, "before");
    assert.equal((await service.player(device.player)).coins, 0);
    device.tokens.unshift(service.token(device.player, -60));
    await assertPaidOnce(scene, played, ...(await device.open()));
  },

  async "a kill before the receipt arrives pays once"(scene, script) {
    const played = await scene.device.play(script);
    await crashWhileSubmitting(scene.device, "after");
    await assertPaidOnce(scene, played, ...(await scene.device.open()));
  },

  async "a killed game resumes where it was"(scene, script) {
    const { device } = scene;
    const { game, inputs } = script;
    const { session, outcome } = await device.play({ game, inputs: inputs.slice(0, 12) });
    await device.crash();
    assert.deepEqual(await device.open(), []);
    const { items } = await device.call("unfinished");
    assert.deepEqual(
      items.map((item) => [item.session, item.game]),
      [[session, game]],
    );
    let played = await device.call("resume", { game, session });
    assert.deepEqual(played.outcome, outcome);
    for (const [verb, values] of inputs) played = await device.input(verb, values);
    await assertPaidOnce(scene, played, await device.call("submit"));
    await assert.rejects(device.call("resume", { game, session }), { code: "conflict" });
  },
};

export const TRIAL_CASES: Record<string, (scene: Scene) => Promise<void>> = {
  async "answers that are not receipts keep the replay"(scene) {
    const { device } = scene;
    const played = await device.play(TRIAL);
    device.network.meddle("/v1/replays", async () => ({ status: 200, body: "<h1>Hotel Wi-Fi</h1>" }));
    device.network.meddle("/v1/replays", async () => ({ status: 202, body: "{}" }));
    await assertPaidOnce(scene, played, await device.call("submit"));
  },

  async "a refused input changes nothing, and is not logged"(scene) {
    const { device } = scene;
    const played = await device.play({ game: "trial", inputs: [["roll", { sides: 6 }]] });
    for (const [verb, values, reason] of [
      ["add", { amount: -5, times: 3 }, /^that is below zero$/],
      ["roll", { sides: 0 }, /sides is 0, not a whole number from 1 to 2147483647/],
      ["dance", {}, /trial has no input "dance"/],
      ["boost", {}, /online input/],
    ] as const) {
      const { refusal, outcome } = await device.input(verb, values);
      assert.match(refusal, reason);
      assert.deepEqual(outcome, played.outcome);
    }
    const banked = await device.input("bank");
    assert.match((await device.input("bank")).refusal, /over/);
    await assertPaidOnce(scene, banked, await device.call("submit"));
  },

  async "ticks stop where the player left"(scene) {
    const { device } = scene;
    await device.play(TRIAL);
    for (const ms of [16, 1, 316, 0]) {
      await device.call("advance", { ms });
      await device.input("roll", { sides: 2_147_483_647 });
    }
    const played = await device.call("advance", { ms: 667 });
    assert.equal(played.outcome.ticks, 60);
    const receipt = await device.call("submit");
    assert.equal(receipt.outcome.left, true);
    await assertPaidOnce(scene, played, receipt);
  },

  async "a game that ends by a tick is paid"(scene) {
    await scene.device.play(TRIAL);
    const played = await scene.device.call("advance", { ms: 60_000 });
    assert.deepEqual([played.over, played.outcome.ticks], [true, 240]);
    await assertPaidOnce(scene, played, await scene.device.call("submit"));
  },

  async "the rules see the save and the assets, and a start takes its costs"({ device }) {
    const second = { game: "trial", setup: { level: 2, booster: true } };
    await assert.rejects(device.call("start", second), {
      code: "malformed",
      message: /that level is locked/,
    });
    assert.equal((await device.call("start", { game: "trial" })).outcome.score, 1 + GIFT.keys);
    assert.equal((await device.call("submit")).outcome.plays, 1);
    await device.call("start", second);
    assert.equal((await device.call("submit")).outcome.plays, 2);
    const { assets, games } = await device.call("player");
    assert.deepEqual([assets.tickets, assets.gems], [GIFT.tickets - 2, GIFT.gems - 1]);
    assert.deepEqual(games.trial?.save, { plays: 2 });
  },

  async "a start is refused without its cost, or for unknown rules"({ device }) {
    await assert.rejects(device.call("start", { game: "trial", version: 9 }), { code: "unsupported_rules" });
    for (let paid = 0; paid < GIFT.tickets; paid++) await device.call("start", { game: "trial", version: 1 });
    await assert.rejects(device.call("start", { game: "trial" }), { code: "insufficient_funds" });
  },

  async "online inputs get the dealer's replies, and are charged once"(scene) {
    const { device } = scene;
    const before = await device.play(TRIAL);
    device.network.loseReply("/moves");
    await device.ask("boost");
    for (const door of [1, 2]) await device.ask("open", { door });
    const played = await device.ask("open", { door: 3 });
    assert.ok(played.outcome.score >= before.outcome.score + 150);
    await assert.rejects(device.ask("boost"), { code: "insufficient_funds" });
    assert.match((await device.ask("open", { door: 4 })).refusal, /door is 4/);
    await assertPaidOnce(scene, played, await device.call("submit"));
    assert.equal(await gemsOf(scene), GIFT.gems - 5);
  },

  ...Object.fromEntries(
    (["before", "after"] as const).map((where) => [
      `a kill ${where} the service gets an online input charges it once`,
      async (scene: Scene) => {
        const { device } = scene;
        await device.play(TRIAL);
        await device.ask("open", { door: 1 });
        const { session, outcome } = await device.call("advance", { ms: 100 });
        const stuck = device.network.hang("/moves", where);
        const asking = device.ask("boost");
        await Promise.race([stuck, asking]);
        await device.crash(asking);
        await device.open();
        const played = await device.call("resume", { game: "trial", session });
        assert.equal(played.outcome.score, outcome.score + 50);
        await assertPaidOnce(scene, played, await device.call("submit"));
        assert.equal(await gemsOf(scene), GIFT.gems - 5);
      },
    ]),
  ),

  async "another device goes on from the committed log, and the first can't spoil it"(scene) {
    const { device } = scene;
    await device.play(TRIAL);
    const { session, outcome } = await device.ask("open", { door: 1 });
    const second = await scene.another(device.player);
    assert.deepEqual((await second.call("resume", { game: "trial", session })).outcome, outcome);
    const further = await second.ask("boost");
    await assert.rejects(device.ask("open", { door: 2 }), { code: "conflict" });
    await assert.rejects(device.call("submit"), { code: "conflict" });
    assert.deepEqual((await device.call("resume", { game: "trial", session })).outcome, further.outcome);
    await assertPaidOnce(scene, further, await device.call("submit"));
  },

  async "a fault in the rules is told, and reaches staff"({ device }) {
    await device.call("start", { game: "trial", setup: { fragile: true } });
    await assert.rejects(device.input("crash"), { code: "rules_fault" });
    const receipt = await device.call("submit");
    assert.deepEqual([receipt.status, receipt.reason], ["rejected", "rules_fault"]);
  },

  async "a board ranks the player among friends"({ device, another }) {
    const friend = await another();
    await device.play({ game: "trial", inputs: [["add", { amount: 1, times: 1 }]] });
    await friend.play({ game: "trial", inputs: [["add", { amount: 2, times: 1 }]] });
    const [mine, theirs] = [await device.call("submit"), await friend.call("submit")];
    const sessionsOf = async (query: object) => {
      const { items, me, next } = await device.call("board", { name: "trials", query });
      return { sessions: items.map(({ session }) => session), me: me?.session, next };
    };
    const players = [device.player, friend.player];
    const both = await sessionsOf({ players });
    assert.deepEqual([both.sessions, both.me], [[theirs.session, mine.session], mine.session]);
    assert.deepEqual((await sessionsOf({ players: [friend.player] })).sessions, [theirs.session]);
    assert.deepEqual((await sessionsOf({ players: [] })).sessions, []);
    assert.deepEqual((await sessionsOf({ around: "me", limit: 1 })).sessions, [mine.session]);
    const { next } = await sessionsOf({ players, limit: 1 });
    assert.deepEqual((await sessionsOf({ players, cursor: next })).sessions, [mine.session]);
    await assert.rejects(device.call("board", { name: "none", query: {} }), { code: "not_found" });
  },

  async "a challenge deals everyone one seed, for a fee and an attempt"(scene) {
    const { device } = scene;
    const challenge = { game: "trial", board: "challenge" };
    const rolls: Standing[] = [];
    for (const each of [await scene.another(), device]) {
      await each.call("start", challenge);
      rolls.push(await each.input("roll", { sides: 2_147_483_647 }));
    }
    assert.equal(rolls[0]?.outcome.last, rolls[1]?.outcome.last);
    const { session } = await device.call("submit");
    assert.equal((await device.call("board", { name: "challenge", query: {} })).me?.session, session);
    const { items } = await device.call("boards");
    assert.equal(items.find(({ name }) => name === "challenge")?.attempts_left, 0);
    await assert.rejects(device.call("start", challenge), { code: "cooldown" });
    assert.equal(await gemsOf(scene), GIFT.gems - 2);
  },
};
