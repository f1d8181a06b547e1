/** What a song costs to send and to keep. */

import assert from "node:assert/strict";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { Client, type Receipt, type Started, verify } from "umpire-web";
import { MapStorage } from "./map_storage.js";
import { tapOut } from "./players.js";
import { DAY_MS, NOON, PATIENCE_MS, SEED, throwawayHost, umpire } from "./programs.js";
import { tokenSigner } from "./tokens.js";

const SONG = { song: "dinner-dance", pet: "munchlet" } as const;
/** The song opens at level 7. */
const GRANT = { request_id: "level 7", reason: "to open the song", xp: 315 };
const PLAYERS = 400;
/** As in the benchmark's large ledger. */
const SONGS_EACH = 20;

const host = await throwawayHost();
const { url, token: adasToken } = await host.login("ada");
const backend = await host.sign("--staff=sizes", "--role=backend");

async function post<Answer>(path: string, token: string, body: object, now = NOON): Promise<Answer> {
  const headers = { Authorization: `Bearer ${token}`, "Umpire-Now": String(now) };
  const response = await fetch(url + path, {
    method: "POST",
    headers,
    body: body instanceof Buffer ? new Uint8Array(body) : JSON.stringify(body),
  });
  assert.ok(response.ok, `${path} answered ${response.status}`);
  return response.json();
}

/** Plays the song through the package, as the native bot that imitates a good player does, and watches what is stored and sent. */
async function playSong() {
  await post("/v1/players/ada/grants", backend, GRANT);
  const storage = new MapStorage();
  let now = NOON;
  let body: unknown;
  const watching = (address: string, request: RequestInit) => {
    body = request.body;
    return fetch(address, request);
  };
  const client = new Client({
    url,
    player: "ada",
    token: adasToken,
    storage,
    timeoutMs: PATIENCE_MS,
    sandboxNow: () => now,
    fetch: watching,
  });
  const game = await client.start("rhythm", SONG, { seed: SEED });
  game.play(0);
  const bot = await umpire(
    "bot",
    "rhythm",
    "--seed",
    SEED,
    "--setup",
    JSON.stringify(SONG),
    "--skill",
    "good",
  );
  tapOut(game, JSON.parse(bot).inputs);
  game.advance(game.chart.length);
  now += game.chart.length;
  const arriving = client.submit(game);
  const [, queued = ""] = [...storage].find(([key]) => key.includes(" outbox ")) ?? [];
  const receipt = await arriving;
  client.close();
  return { game, receipt, body, submission: JSON.parse(queued) };
}

const { game, receipt, body, submission } = await playSong();

test("a song of 90 notes is under 2,000 bytes on the wire", (context) => {
  assert.ok(body instanceof Uint8Array);
  context.diagnostic(`${body.length} bytes, with ${submission.claim.trail.length} trail points`);
  assert.deepEqual([receipt.payment, game.chart.notes.length], ["paid", 90]);
  assert.ok(body.length < 2_000, `it is ${body.length} bytes`);
});

test("its trail places a desync at any press within five seconds", async () => {
  const file = game.replayFile();
  const presses = file.inputs.filter((input) => input.do === "press");
  assert.ok(presses.length > 80);
  for (const lost of presses) {
    const inputs = file.inputs.filter((input) => input !== lost);
    // Only a wrong score makes the verifier read the trail.
    const { mismatch } = await verify({ ...file, inputs, claim: { ...submission.claim, score: -1 } });
    const afterMs = (mismatch?.first_difference?.claimed.at ?? Infinity) - lost.at;
    assert.ok(afterMs >= 0 && afterMs <= 5_000, `the press at ${lost.at} ms is placed ${afterMs} ms later`);
  }
});

/** The song's compact submission, under another ticket. The ticket follows five bytes of header and one of length. */
function withTicket(ticket: string): Buffer {
  assert.ok(body instanceof Uint8Array);
  const rest = body.subarray(6 + submission.ticket.length);
  return Buffer.concat([body.subarray(0, 5), Buffer.of(ticket.length), Buffer.from(ticket), rest]);
}

test("it takes under 1,500 bytes of disk", async (context) => {
  const sign = await tokenSigner(host.ledger);
  const players = Array.from({ length: PLAYERS }, (_, number) => `player-${number}`);
  await Promise.all(players.map((player) => post(`/v1/players/${player}/grants`, backend, GRANT)));
  const tokens = players.map((player) => sign(player));
  // One a day, so that every song is rewarded. The players act together, so that commits are shared as under load.
  for (let day = 0; day < SONGS_EACH; day++) {
    const now = NOON + day * DAY_MS;
    const start = { request_id: `${day}`, game: "rhythm", setup: SONG, seed: SEED };
    const plays = await Promise.all(
      tokens.map(async (token) => ({ token, ...(await post<Started>("/v1/sessions", token, start, now)) })),
    );
    const receipts = await Promise.all(
      plays.map(({ token, ticket }) => post<Receipt>("/v1/replays", token, withTicket(ticket), now + 60_000)),
    );
    assert.ok(receipts.every(({ payment }) => payment === "paid"));
  }
  await host.close();

  const names = await readdir(host.ledger, { recursive: true });
  const files = await Promise.all(names.map((name) => stat(join(host.ledger, name))));
  const sessions = PLAYERS * SONGS_EACH;
  const bytes = Math.round(files.reduce((sum, file) => sum + 512 * file.blocks, 0) / sessions);
  context.diagnostic(`${bytes} bytes for each of ${sessions} sessions`);
  assert.ok(bytes < 1_500, `it is ${bytes} bytes`);
});
