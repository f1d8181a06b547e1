/** Leaderboards, challenges and watching in the client, against the real service. */

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { type AnyGame, type BaseGame, Client, type ClientOptions } from "umpire-web";
import type { TilesRules } from "../arcade/tiles/rules.js";
import { MapStorage } from "./map_storage.js";
import type revised from "./own_games/revised_1.js";
import type vault from "./own_games/vault.js";
import { buildModule, COMETS, TILES } from "./own_modules.js";
import { flawless, shootOut, tapOut, winningShots } from "./players.js";
import { DAY_MS, NOON, PATIENCE_MS, SEED, throwawayHost, umpire } from "./programs.js";

interface Own {
  tiles: TilesRules;
  vault: typeof vault;
  revised: typeof revised;
  comets: unknown;
}

const plainBoard = (game: string) => `
[boards.${game}]
game = "${game}"
rank_by = ["score"]
period = "week"
`;

const CONFIG = `
[assets.tickets]

[games.vault.prices]
bribe = { tickets = 1 }
${["tiles", "vault", "comets", "rhythm", "bubble", "wind"].map(plainBoard).join("")}
[boards.daily]
game = "tiles"
rank_by = ["score", "-moves"]
period = "day"
setup = { size = 3 }
same_seed = true
attempts = 2
cost = { tickets = 1 }

[boards.pinned]
game = "revised"
rank_by = ["score"]
period = "day"
same_seed = true
`;

const host = await throwawayHost(undefined, CONFIG, { tickets: 5 });
const built = await Promise.all(["vault", "revised_1"].map((name) => buildModule(name, host.folder)));
for (const module of [TILES, COMETS, ...built]) await host.publish(module);

/** A player whose clock is at noon, until a test moves it. */
async function playerNamed(context: TestContext, name: string) {
  const login = await host.login(name);
  const state = { now: NOON, storage: new MapStorage() };
  const load = (options: Partial<ClientOptions<Own>> = {}) => {
    const { storage } = state;
    const client = new Client<Own>({
      ...login,
      storage,
      timeoutMs: PATIENCE_MS,
      sandboxNow: () => state.now,
      ...options,
    });
    context.after(() => client.close());
    return client;
  };
  return Object.assign(state, { load, client: load() });
}

function slide(game: AnyGame<Own>, moves: number): void {
  assert.ok(game.name === "tiles");
  for (let turn = 0; game.state.moves < moves && !game.over; turn++) {
    game.input({ do: "slide", direction: turn % 4 }, 500 * turn);
  }
}

/** Has a player send a game, and gives it as another watches it. */
async function watched(context: TestContext, play: (client: Client<Own>) => Promise<BaseGame>) {
  const player = await playerNamed(context, context.name.slice(0, 60));
  const played = await play(player.client);
  player.now += 600_000;
  const { session, status } = await player.client.submit(played as AnyGame<Own>);
  assert.equal(status, "verified");
  const viewer = await playerNamed(context, "viewer");
  const game = await viewer.client.watch(played.name, session);
  return { played, game, storage: viewer.storage };
}

/** Plays on in frames, with a pause in each, and checks that it ends as the player's game did. */
function assertReplays(game: BaseGame, played: BaseGame): void {
  for (let now = 0; !game.over; now += 170) {
    game.play(now);
    game.pause(now + 170);
  }
  game.play(0);
  game.advance(60_000);
  assert.deepEqual([game.inputs, game.nextInputAt, game.finish()], [played.inputs, null, played.finish()]);
}

test("a board gives its top, its pages, the rows around the player and their friends", async (context) => {
  const names = ["first", "second, with a comma", "third", "fourth", "fifth"];
  const sessions: string[] = [];
  for (const [index, name] of names.entries()) {
    const player = await playerNamed(context, name);
    const game = await player.client.start("tiles", {}, { seed: SEED });
    slide(game, 50 - 10 * index);
    player.now += 600_000;
    sessions.push((await player.client.submit(game)).session);
  }
  const { client } = await playerNamed(context, "fourth");
  const ranks = async (options: Parameters<Client["board"]>[1]) =>
    (await client.board("tiles", options)).items.map(({ session }) => sessions.indexOf(session) + 1);

  const top = await client.board("tiles", { limit: 2 });
  assert.deepEqual([top.total, top.me?.rank, top.me?.session], [5, 4, sessions[3]]);
  assert.deepEqual(await ranks({ limit: 2, cursor: top.next ?? "" }), [3, 4]);
  assert.deepEqual(await ranks({ limit: 3, around: "me" }), [3, 4, 5]);
  assert.deepEqual(await ranks({ players: ["second, with a comma"] }), [2]);
  assert.deepEqual(await ranks({ players: [] }), []);
  assert.deepEqual(await ranks({ period: "previous" }), []);
  await assert.rejects(client.board("no/such"), { code: "not_found" });
});

test("a challenge is kept through a reload and the outbox, and can be watched once it has closed", async (context) => {
  const ada = await playerNamed(context, "ada");
  const attemptsLeft = async () =>
    (await ada.client.boards()).find(({ name }) => name === "daily")?.attempts_left;
  assert.equal(await attemptsLeft(), 2);
  const first = await ada.client.start("tiles", {}, { board: "daily" });
  const { session = "", cost } = first.started ?? {};
  assert.deepEqual([first.state.size, cost, await attemptsLeft()], [3, { tickets: 1 }, 1]);
  slide(first, 6);

  const elsewhere = await ada.load({ storage: new MapStorage() }).resume(session);
  const offline = ada.load({
    fetch: (url, request) =>
      url.endsWith("/replays") ? Promise.reject(new Error("no network")) : fetch(url, request),
    onRetry: () => offline.close(),
  });
  const game = await offline.resume(session);
  assert.deepEqual([game.started?.board, elsewhere.started?.board], ["daily", "daily"]);
  ada.now += 600_000;
  await assert.rejects(offline.submit(game), { code: "closed" });
  await ada.load().outbox.flush();
  const { me, period } = await ada.client.board("daily");
  assert.deepEqual([me?.rank, me?.values], [1, { score: first.score, moves: 6 }]);

  const second = await ada.client.start("tiles", {}, { board: "daily" });
  assert.equal(second.started?.seed, first.started?.seed);
  await assert.rejects(ada.client.start("tiles", {}, { board: "daily" }), { code: "cooldown" });
  await assert.rejects(ada.client.watch("daily", session), { code: "forbidden" });

  ada.now = NOON + DAY_MS;
  await umpire("ledger", "board", "close", "daily", "--data", host.ledger, "--now", `${ada.now}`);
  assert.equal((await ada.client.board("daily", { period: period.id })).period.state, "closed");
  assertReplays(await ada.client.watch("daily", session), first);
});

test("a challenge is played by its period's version after a newer is published", async (context) => {
  const bo = await playerNamed(context, "bo");
  bo.now += 2 * DAY_MS;
  await bo.client.start("revised", {}, { board: "pinned" });
  await host.publish(await buildModule("revised_2", host.folder));
  const games = [await bo.load().start("revised", {}, { board: "pinned" }), await bo.client.start("revised")];
  assert.deepEqual(
    games.map((game) => game.outcome.version),
    [1, 2],
  );
});

test("a watched game knows its player, has the dealer's replies, takes no inputs and stands still in a pause", async (context) => {
  const { played, game, storage } = await watched(context, async (client) => {
    await client.submit(await client.start("vault"));
    const game = await client.start("vault");
    game.play(0);
    game.input({ do: "step" }, 100);
    await game.ask({ do: "bribe" }, 200);
    await game.ask({ do: "open", door: 1 }, 5_000);
    return game;
  });
  assert.ok(game.name === "vault");
  assert.deepEqual([game.state.visits, game.state.tickets, game.paused], [1, 5, true]);
  game.play(0);
  game.pause(150);
  game.advance(9_000);
  assert.deepEqual([game.score, game.nextInputAt], [1, 200]);
  assert.equal(game.input({ do: "step" }).reason, "the game is being watched");
  assert.equal((await game.ask({ do: "bribe" })).reason, "the game is being watched");
  assertReplays(game, played);
  assert.equal(storage.size, 0);
  await assert.rejects((await playerNamed(context, "viewer")).client.submit(game), { code: "malformed" });
});

test("a watched game that plays on after its last input is watched to its end", async (context) => {
  const { played, game } = await watched(context, async (client) => {
    const game = await client.start("comets", {}, { seed: SEED });
    game.play(0);
    for (let now = 0; now < 3_000; now += 220) game.input({ do: "fire", degrees: now % 360 }, now);
    game.advance(60_000);
    return game;
  });
  assertReplays(game, played);
});

test("a song is watched, and a pause lets go of no lane", async (context) => {
  const { played, game } = await watched(context, async (client) => {
    const game = await client.start("rhythm", { song: "snack-time", pet: "munchlet" }, { seed: SEED });
    game.play(0);
    tapOut(game, flawless(game.chart));
    game.advance(game.chart.length);
    return game;
  });
  assertReplays(game, played);
});

test("Bubble is watched", async (context) => {
  const { played, game } = await watched(context, async (client) => {
    const game = await client.start("bubble", {}, { seed: SEED });
    shootOut(game, await winningShots(SEED));
    return game;
  });
  assertReplays(game, played);
});

test("Wind is watched, with the rolls that its player had", async (context) => {
  const { played, game } = await watched(context, async (client) => {
    const game = await client.start("wind", { watch: "starter" });
    for (let now = 0; !game.over; now += 1_000) await game.push(now);
    return game;
  });
  assert.ok(game.name === "wind");
  await assert.rejects(game.push(), { code: "invalid_input" });
  assertReplays(game, played);
});
