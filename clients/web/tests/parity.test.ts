/** WebAssembly against native code. */

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import {
  type AnyGame,
  createGame,
  finalHash,
  type ReplayFile,
  type ReplaySource,
  type Verdict,
  verify,
} from "umpire-web";
import { shootOut } from "./players.js";
import { PARITY, ROOT, UMPIRE } from "./programs.js";

interface Native {
  compact: string;
  json: ReplayFile | null;
  verdict: Verdict;
  hash: string;
}

async function lines<Line>(program: string, ...words: string[]): Promise<Line[]> {
  // `umpire verify` ends with status 1 when it rejects a replay, as it must some fixtures.
  const { stdout } = await promisify(execFile)(program, words, { maxBuffer: 2 ** 28 }).catch((failure) => {
    if (program === UMPIRE && failure.code === 1) return failure as { stdout: string };
    throw failure;
  });
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

async function agree(file: ReplaySource, native: Native | undefined, name: string): Promise<void> {
  assert.deepEqual(await verify(file), native?.verdict, `the verdict on ${name}`);
  assert.equal(await finalHash(file), native?.hash, `the state hash of ${name}`);
}

const bots = await lines<Native>(PARITY, "bots", "10000");

test("10,000 bot replays have the same verdict and state hash", async () => {
  assert.equal(bots.length, 10_000);
  for (const [number, native] of bots.entries()) {
    await agree(Buffer.from(native.compact, "hex"), native, `bot ${number}`);
    if (native.json) await agree(native.json, native, `bot ${number} as JSON`);
  }
});

test("every fixture has the same verdict and state hash, and the verdict of `umpire verify`", async () => {
  const folder = join(ROOT, "fixtures");
  const names = (await readdir(folder, { recursive: true })).filter((name) => name.endsWith(".json"));
  // The economy's fixtures are scenarios, and no replays.
  const files = names.filter((name) => !name.startsWith("economy")).map((name) => join(folder, name));
  assert.ok(files.length > 0);
  const natives = await lines<Native>(PARITY, "files", ...files);
  const printed = await lines<Verdict & { file?: string; trail_difference?: unknown }>(
    UMPIRE,
    "verify",
    "--json",
    ...files,
  );
  for (const [index, file] of files.entries()) {
    const bytes = await readFile(file);
    await agree(bytes, natives[index], file);
    // The command adds these two to the verdict.
    const { file: _file, trail_difference: _difference, ...verdict } = printed[index] ?? {};
    assert.deepEqual(await verify(bytes), verdict, file);
  }
});

test("the comparison fails on another outcome, and on another state alone", async () => {
  const native = bots[0];
  assert.ok(native?.json);
  await assert.rejects(agree({ ...native.json, inputs: [] }, native, "it"), /the verdict on it/);
  await assert.rejects(agree(native.json, { ...native, hash: "0".repeat(16) }, "it"), /the state hash of it/);
});

test("a bot's inputs, fed to a game of the package, give the native outcome and a true trail", async () => {
  const played = new Set<string>();
  for (const { json, verdict, hash } of bots) {
    if (!json) continue;
    const game = await createGame(json);
    await feed(game, json);
    assert.deepEqual([game.finish(), game.hash], [verdict.outcome, hash], json.seed);
    // Only a wrong score makes the verifier read the trail.
    const { mismatch } = await verify({ ...game.replayFile(), claim: { ...game.claim, score: -1 } });
    assert.deepEqual(mismatch, { claimed: -1, simulated: game.score, first_difference: null }, json.seed);
    played.add(game.name);
  }
  assert.equal(played.size, 3);
});

async function feed(game: AnyGame, { inputs }: ReplayFile): Promise<void> {
  if (game.name === "bubble") return shootOut(game, inputs);
  game.play(0);
  for (const input of inputs) {
    if (game.name === "wind") await game[input.do === "push" ? "push" : "steady"](input.at);
    else if ("lane" in input) game[input.do](input.lane, input.at);
  }
  if (game.name === "rhythm") game.advance(game.chart.length);
}
