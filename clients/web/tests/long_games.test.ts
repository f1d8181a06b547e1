/** A studio's own games with long logs: what an input costs, what is stored and sent, and how a full log ends. */

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { pathToFileURL } from "node:url";
import { type AnyReceipt, type Client, createGame, type ModuleGame } from "umpire-web";
import type { ModuleInstance } from "../client/module_play.js";
import { CHECKED_WASM } from "./checked_wasm.js";
import { answering, device, host, offline } from "./device.js";
import { MapStorage } from "./map_storage.js";
import type pointer from "./own_games/pointer.js";
import { LONG_NAMES } from "./own_games/wordy.js";
import { buildModule } from "./own_modules.js";
import { DAY_MS, SEED, umpire, until } from "./programs.js";

interface Own {
  pointer: typeof pointer;
  wordy: unknown;
}
type PointerGame = ModuleGame<typeof pointer>;

const FRAME_MS = 16;
const HOUR_MS = 3_600_000;
const [POINTER, WORDY, CLINGY] = await Promise.all([
  buildModule("pointer", host.folder),
  buildModule("wordy", host.folder),
  buildModule("clingy", host.folder),
]);
for (const module of [POINTER, WORDY, CLINGY]) await host.publish(module);

/** Moves the pointer once a frame, from where the game is. */
function wave(game: PointerGame, frames: number): void {
  game.play(game.time);
  for (let frame = 0; frame < frames; frame++) {
    const now = game.time + FRAME_MS;
    game.input({ do: "move", x: now % 997, y: now % 61 }, now);
  }
}

async function resumed(client: Client<Own>, { started }: PointerGame): Promise<PointerGame> {
  const game = await client.resume(started?.session ?? "");
  assert.ok(game.name === "pointer");
  return game;
}

/** A game with no service, and how often its module has been asked for an instance and for its state's text. */
async function counted(padding: number) {
  const makeInstance: (key: number[]) => ModuleInstance = (await import(pathToFileURL(POINTER).href)).default;
  const counts = { instances: 0, states: 0 };
  const module = (key: number[]) => {
    const instance = makeInstance(key);
    counts.instances++;
    const state = () => {
      counts.states++;
      return instance.state();
    };
    return { ...instance, state };
  };
  return { counts, game: await createGame<typeof pointer>({ module, seed: SEED, setup: { padding } }) };
}

async function assertTrailIsTrue(game: PointerGame): Promise<void> {
  const file = join(host.folder, "replay.json");
  await writeFile(file, JSON.stringify(game.replayFile()));
  const verdict = JSON.parse(await umpire("verify", file, "--module", POINTER, "--json"));
  assert.deepEqual([verdict.status, verdict.trail_difference ?? null], ["verified", null]);
}

/** Counts the characters that pass in and out of a storage, and the keys that are listed. */
function meter(storage: MapStorage): (work: () => void) => number {
  const { getItem, setItem, key } = storage;
  let total = 0;
  storage.getItem = (name) => {
    total += getItem(name)?.length ?? 0;
    return getItem(name);
  };
  storage.setItem = (name, value) => {
    total += value.length;
    setItem(name, value);
  };
  storage.key = (index) => {
    total += key(index)?.length ?? 0;
    return key(index);
  };
  return (work) => {
    total = 0;
    work();
    return total;
  };
}

async function begun(context: TestContext, frames: number) {
  const phone = await device(context);
  const client = phone.load<Own>({ onError: () => {} });
  const game = await client.start("pointer");
  wave(game, frames);
  phone.now += HOUR_MS;
  return { phone, client, game };
}

test("a pointer game logs 50,000 inputs at a constant cost, over a reload, then ends and is paid", async (context) => {
  const { phone, game: first } = await begun(context, 0);
  const trafficOf = meter(phone.storage);
  const early = trafficOf(() => wave(first, 640));
  const assertNoDearer = (game: PointerGame) => {
    const late = trafficOf(() => wave(game, 640));
    assert.ok(late < 1.2 * early, `640 inputs moved ${early} characters at first, and now ${late}`);
  };
  assertNoDearer(first);
  wave(first, 47_360);

  const stopped: unknown[] = [];
  const client = phone.load<Own>({ onStop: (game) => stopped.push(game) });
  const game = await resumed(client, first);
  assert.deepEqual([game.hash, game.score], [first.hash, 48_640]);
  assertNoDearer(game);

  wave(game, 1_000);
  const endMs = 49_999 * FRAME_MS;
  assert.deepEqual([game.over, game.stopped, game.time], [true, "log_full", endMs]);
  assert.equal(game.input({ do: "move", x: 0, y: 0 }, HOUR_MS).reason, "the log is full");
  const { inputs, outcome, claim } = game;
  assert.deepEqual([inputs.length, inputs.at(-1)], [50_000, { at: endMs, do: "quit" }]);
  const gaps = claim.trail.map(({ at }, index) => at - (claim.trail[index - 1]?.at ?? 0));
  assert.ok(gaps.length <= 10_000 && Math.max(...gaps, endMs - (claim.trail.at(-1)?.at ?? 0)) < 500);

  const receipt = await client.submit(game);
  assert.deepEqual([receipt.outcome, receipt.reward.assets], [outcome, { tickets: 49_999 }]);
  assert.deepEqual([stopped, phone.storage.size], [[game], 0]);
});

test("a log that is full of bytes is still over after a reload, and is paid at its deadline", async (context) => {
  const phone = await device(context);
  const earlier = phone.load<Own>();
  const first = await earlier.start("wordy");
  const session = first.started?.session ?? "";
  for (let sign = 1; !first.over; sign = -sign) {
    const values = LONG_NAMES.map((name, index) => [name, sign * (Number.MAX_SAFE_INTEGER - index)]);
    first.input({ do: "say", ...Object.fromEntries(values) }, 0);
  }
  // Each input takes 50 bytes.
  assert.ok(first.score > 8_170 && first.score < 8_192, `it took ${first.score} inputs`);
  const again = await earlier.resume(session);
  assert.deepEqual([first.stopped, again.stopped, again.score], ["log_full", "log_full", first.score]);
  earlier.close();

  phone.now += DAY_MS - 100_000;
  const receipts: AnyReceipt<Own>[] = [];
  phone.load<Own>({ onReceipt: (receipt) => receipts.push(receipt) });
  await until(() => receipts.length > 0);
  assert.deepEqual([receipts[0]?.status, receipts[0]?.outcome], ["verified", first.outcome]);
});

test("the most extreme arguments reach the service exactly, in the compact form", async (context) => {
  const phone = await device(context);
  const bodies: unknown[] = [];
  const watching = (url: string, request: RequestInit) => {
    if (url.endsWith("/v1/replays")) bodies.push(request.body);
    return fetch(url, request);
  };
  const client = phone.load({ fetch: watching });
  const game = await client.start("wordy");
  const extremes = [Number.MAX_SAFE_INTEGER, Number.MIN_SAFE_INTEGER, 0, 2 ** 53 - 2, -1, 2 ** 32, -64];
  for (let turn = 0; turn < extremes.length; turn++) {
    const values = LONG_NAMES.map((name, index) => [name, extremes[(turn * index) % extremes.length]]);
    game.input({ do: "say", ...Object.fromEntries(values) }, 10 ** turn);
  }
  game.input({ do: "quit" }, HOUR_MS);
  phone.now += HOUR_MS;
  const { session, status } = await client.submit(game);
  const stored = JSON.parse(await umpire("ledger", "replay", session, "--data", host.ledger));
  assert.deepEqual([status, bodies.map((body) => body instanceof Uint8Array)], ["verified", [true]]);
  assert.deepEqual([stored.inputs, stored.claim.trail.at(-1)], [game.inputs, game.claim.trail.at(-1)]);
});

test("a service that can't read the compact form gets JSON, and a replay too long for it is kept", async (context) => {
  const { phone, client, game } = await begun(context, 100);
  const refusal = (status: number, code: string) => answering(status, JSON.stringify({ code, detail: "no" }));
  phone.faults.push(refusal(400, "malformed"), refusal(413, "too_large"));
  await assert.rejects(client.submit(game), { code: "unsupported_rules", message: /newer service/ });
  phone.faults.push(refusal(400, "malformed"));
  const [receipt] = await client.outbox.flush();
  assert.deepEqual([receipt?.payment, receipt?.outcome, phone.storage.size], ["paid", game.outcome, 0]);
});

test("whichever write the storage refuses, a reload finds all that came before, and the rest once it recovers", async (context) => {
  const { phone, client, game } = await begun(context, 126);
  const { setItem } = phone.storage;
  const reloaded = async () =>
    (await resumed(phone.load({ storage: new MapStorage(phone.storage) }), game)).inputs;
  const refusing = (refused: RegExp) => (key: string, value: string) => {
    assert.doesNotMatch(key, refused);
    return setItem(key, value);
  };
  // First a chunk is refused, and then only the save that counts the chunks.
  for (const refused of [/^umpire\/chunk/, /^umpire\/1/]) {
    phone.storage.setItem = refusing(refused);
    wave(game, 130);
    assert.deepEqual([await reloaded(), client.unsaved.length], [game.inputs.slice(0, 127), 1]);
  }
  phone.storage.setItem = setItem;
  wave(game, 1);
  assert.deepEqual([await reloaded(), client.unsaved], [game.inputs, []]);
});

test("another client's sweep takes nothing from a save whose head is waiting for room", async (context) => {
  const phone = await device(context);
  const { setItem } = phone.storage;
  phone.storage.setItem = (key, value) => {
    assert.match(key, /^umpire\/chunk/);
    return setItem(key, value);
  };
  const client = phone.load<Own>({ onError: () => {} });
  const game = await client.start("pointer");
  wave(game, 200);
  client.leave(game);
  assert.equal(phone.storage.size, 3);

  phone.storage.setItem = setItem;
  const other = phone.load<Own>();
  await other.submit(await other.start("pointer"));
  assert.equal(phone.storage.size, 0);
  assert.deepEqual((await resumed(client, game)).inputs, game.inputs);
});

test("a tab that has lost a long game writes nothing over it", async (context) => {
  const { phone, game: stale } = await begun(context, 127);
  const game = await resumed(phone.load(), stale);
  wave(game, 10);
  const saved = [...phone.storage];
  wave(stale, 10);
  assert.deepEqual([stale.stopped, [...phone.storage]], ["taken", saved]);
  assert.deepEqual((await resumed(phone.load(), game)).inputs, game.inputs);
});

test("a release that knows no chunks can't resume a long save, and the chunks that it orphans are removed", async (context) => {
  const { phone, client, game } = await begun(context, 200);
  const [save, ...others] = [...phone.storage].filter(([key]) => key.startsWith("umpire/1 "));
  assert.ok(save && others.length === 0);
  const [key, text] = save;
  const { started, time, inputs } = JSON.parse(text);
  const storage = new MapStorage([[key, JSON.stringify({ started, time, inputs })]]);
  await assert.rejects(resumed(phone.load({ storage }), game), { code: "invalid_input", message: /newer/ });

  phone.storage.delete(key);
  await client.submit(await client.start("pointer"));
  assert.equal(phone.storage.size, 0);
});

test("a long finished play waits where a release that would lose it doesn't look", async (context) => {
  const { phone, client, game } = await begun(context, 200);
  phone.faults.push(offline);
  const sending = client.submit(game);
  client.close();
  await assert.rejects(sending, { code: "closed" });
  const queued = [...phone.storage.keys()].filter((key) => key.includes(" outbox "));
  assert.deepEqual(
    queued.map((key) => key.split(" ")[0]),
    ["umpire/2"],
  );

  phone.faults.length = 0;
  const [receipt] = await phone.load().outbox.flush();
  assert.deepEqual([receipt?.payment, receipt?.outcome, phone.storage.size], ["paid", game.outcome, 0]);
});

test("a save that has lost a chunk is reported as damaged, and is never resumed with a gap", async (context) => {
  const { phone, game } = await begun(context, 200);
  phone.storage.delete([...phone.storage.keys()].find((key) => key.startsWith("umpire/chunk 1 ")) ?? "");
  const errors: unknown[] = [];
  const again = await resumed(phone.load({ onError: (error) => errors.push(error) }), game);
  assert.deepEqual([again.inputs, phone.storage.size], [[], 0]);
  assert.match(errors.join(), /damaged/);
});

test("a small state is hashed at every input, and a large one seldom but truly", async () => {
  const small = await counted(0);
  wave(small.game, 600);
  assert.equal(small.game.claim.trail.length, 600);

  const { game, counts } = await counted(50_000);
  for (let frame = 0; frame < 600; frame++) {
    wave(game, 1);
    game.input({ do: "move", x: 1, y: 2 }, game.time);
  }
  assert.ok(counts.states < 50 && game.claim.trail.length > 15, `it was hashed ${counts.states} times`);
  await assertTrailIsTrue(game);
});

test("a refusal by a JavaScript module's check makes no fresh instance", async () => {
  const { game, counts } = await counted(0);
  wave(game, 3);
  const [{ state }, { instances }] = [game, counts];
  assert.equal(game.input({ do: "move", x: 999, y: 999 }, game.time).reason, "that corner is closed");
  assert.deepEqual([game.state === state, counts.instances, game.inputs.length], [true, instances, 3]);
});

test("a refusal by a WebAssembly module's check makes no fresh instance", async (context) => {
  const game = await createGame({ module: CHECKED_WASM, seed: SEED });
  game.input({ do: "pick", n: 5 }, 0);
  const { state } = game;
  const instances = context.mock.method(WebAssembly, "Instance");
  assert.equal(game.input({ do: "pick", n: 0 }, 1).reason, "not zero");
  assert.deepEqual([game.state === state, instances.mock.callCount()], [true, 0]);
  game.input({ do: "pick", n: 7 }, 2);
  assert.deepEqual(game.state, { picks: 2 });
});

test("check is never asked about a quit", async () => {
  const makeInstance: (key: number[]) => ModuleInstance = (await import(pathToFileURL(CLINGY).href)).default;
  const module = (key: number[]) => ({ ...makeInstance(key), check: () => "no", apply: () => false });
  const game = await createGame({ module, seed: SEED });
  game.play(0);
  assert.equal(game.input({ do: "wave" }, 500).reason, "no");
  assert.deepEqual(game.replayFile().inputs, [{ at: 500, do: "quit" }]);
});

test("a play whose quit the rules refuse is sent with no claim, and stands", async (context) => {
  const phone = await device(context);
  const client = phone.load();
  const game = await client.start("clingy");
  game.play(0);
  game.input({ do: "wave" }, 1_000);
  game.advance(2_000);
  phone.now += HOUR_MS;
  const { status } = await client.submit(game);
  assert.deepEqual([status, game.inputs], ["verified", [{ at: 1_000, do: "wave" }]]);
});
