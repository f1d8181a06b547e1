/** The games and `verify`, with no service. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { createGame, type GameOptions, type Lane, type Piece, type ReplayFile, verify } from "umpire-web";
import { flawless, shootOut, tapOut, winningShots } from "./players.js";
import { SEED } from "./programs.js";

async function song(options: GameOptions = {}) {
  const game = await createGame(
    { game: "rhythm", seed: SEED, setup: { song: "snack-time", pet: "grib" } },
    options,
  );
  const [first] = game.chart.notes;
  assert.ok(first);
  return { game, at: first.at, lane: first.lanes[0] as Lane };
}

const kitchen = () => createGame({ game: "bubble", seed: SEED, setup: { open_level: 1 } });

test("verify takes an object, text or bytes, with no call before it", async () => {
  const inputs = Array.from({ length: 5 }, (_, at) => ({ at, do: "steady" as const }));
  const file: ReplayFile = { rules: 1, game: "wind", seed: SEED, setup: { watch: "starter" }, inputs };
  const text = JSON.stringify(file);
  const bytes = new TextEncoder().encode(text);
  const outcome = { end: "complete", score: 5, rounds: 5 };
  for (const source of [
    file,
    text,
    `\ufeff${text}`,
    bytes,
    bytes.buffer,
    Buffer.from(`xx${text}`).subarray(2),
    Buffer.from(`\ufeff${text}`, "utf16le"),
  ]) {
    assert.deepEqual(await verify(source), {
      status: "verified",
      reason: null,
      detail: null,
      outcome,
      signals: [],
    });
  }
  assert.equal((await verify({ ...file, claim: { score: 6 } })).reason, "score_mismatch");
  await assert.rejects(verify(text.slice(0, 50)), { code: "malformed", message: /truncated/ });
  await assert.rejects(verify({ ...file, rules: 99 }), { code: "unsupported_rules" });
  await assert.rejects(verify(undefined as never), { code: "malformed", message: /empty/ });
});

test("a bad deal or option names its cause", async () => {
  const deal = { game: "bubble", seed: SEED, setup: { open_level: 1 } } as const;
  await assert.rejects(createGame({ ...deal, seed: "abc" }), /64 hex digits/);
  await assert.rejects(createGame({ ...deal, setup: { open_level: 0 } }), /open_level 0/);
  await assert.rejects(createGame({ ...deal, game: "chess" as "bubble" }), /unknown game "chess"/);
  await assert.rejects(createGame(deal, { audioOffsetMs: NaN }), /audioOffsetMs is NaN/);
});

test("a time is rounded before it is judged and logged", async () => {
  for (const [late, logged, rating] of [
    [50.4, 50, "perfect"],
    [50.5, 51, "good"],
    [-100.4, -100, "good"],
    [-100.6, -101, "ok"],
  ] as const) {
    const { game, at, lane } = await song();
    game.play(1_000.25);
    game.press(lane, 1_000.25 + at + late);
    assert.deepEqual(game.inputs, [{ at: at + logged, do: "press", lane }]);
    assert.deepEqual(
      game.takeJudgements().map((judgement) => judgement.rating),
      [rating],
    );
    assert.equal((await verify(game.replayFile())).status, "verified");
  }
});

test("the audio offset is applied once, however often the game is paused", async () => {
  for (const audioOffsetMs of [120, -120]) {
    const { game, at, lane } = await song({ audioOffsetMs });
    game.play(0);
    game.pause(200);
    game.play(10_200);
    game.pause(10_400);
    game.play(20_400);
    assert.equal(game.press(lane, 20_000 + at + audioOffsetMs), "hit");
    assert.equal(game.inputs[0]?.at, at);
    assert.equal(game.elapsed(20_000 + at), at);
  }
});

test("a pause releases held lanes, stops time and takes no presses", async () => {
  const { game } = await song();
  const index = game.chart.notes.findIndex(({ kind }) => kind === "hold");
  const { at = 0, lanes: [lane = 0] = [] } = game.chart.notes[index] ?? {};
  game.play(0);
  game.press(lane, at);
  assert.equal(game.state.holding[lane], index);
  game.pause(at + 10);
  assert.equal(game.press(lane, at + 20), "ignored");
  game.advance(at + 60_000);
  assert.equal(game.time, at + 10);
  game.play(at + 60_000);
  game.release(lane, at + 63_000);
  assert.deepEqual(game.inputs, [
    { at, do: "press", lane },
    { at: at + 10, do: "release", lane },
  ]);
  assert.equal(game.state.notes[index]?.beats_paid, 0);
});

test("an event stamped before the last frame doesn't turn the log back", async () => {
  const { game, at, lane } = await song();
  game.play(0);
  game.advance(at);
  assert.equal(game.press(lane, at - 8), "hit");
  assert.equal(game.inputs[0]?.at, at);
});

test("a flawless song reaches fever, and tells each judgement once", async () => {
  const { game } = await song();
  game.play(0);
  tapOut(game, flawless(game.chart));
  game.advance(game.chart.length);
  assert.deepEqual(
    [game.state.end, game.state.combo, game.state.fever, game.chart.fall_speed],
    ["completed", 70, true, 85],
  );
  assert.deepEqual([game.takeJudgements().length, game.takeJudgements().length], [70, 0]);
  assert.equal(game.finish().tier, "rainbow");
});

test("leaving a song logs a quit, and nothing invalid is ever logged", async () => {
  const { game } = await song();
  game.play(0);
  assert.throws(() => game.press(4 as Lane, 10), /lane 4 is not within 0 to 3/);
  assert.throws(() => game.press(0, NaN), /the time is NaN/);
  assert.equal(game.finish().end, "quit");
  assert.equal(game.press(0, 20), "ignored");
  assert.deepEqual(game.inputs, [{ at: 10, do: "quit" }]);
});

test("a log stops growing at what the service takes", async () => {
  const game = await kitchen();
  game.start(1, 0);
  for (let at = 0; at < 10_050; at++) game.swap(at);
  const file = game.replayFile();
  assert.deepEqual([file.inputs.length, file.inputs.at(-1)?.do], [10_000, "quit"]);
  assert.equal((await verify(file)).status, "verified");
});

test("Bubble refuses what the service would, and aims as far as the first bounce", async () => {
  const game = await kitchen();
  assert.deepEqual([game.aim(0), game.shoot(0, 0)], [null, null]);
  assert.throws(() => game.start(2, 0), /level 2 is not open/);
  game.start(1, 0);
  assert.equal(game.aim(0)?.bounces, false);
  const line = game.aim(5_000);
  assert.deepEqual([line?.from, line?.to.x, line?.bounces], [{ x: 180, y: 510 }, 340, true]);

  const shot = game.shoot(5_000.7, 10);
  assert.ok(shot?.banked);
  assert.deepEqual(shot.path[1], line?.to);
  assert.equal(game.shoot(0, 9 + shot.duration_ms), null);
  assert.ok(game.shoot(0.4, 10 + shot.duration_ms));
  assert.deepEqual(
    game.inputs.map((input) => "angle" in input && input.angle),
    [false, 800, 0],
  );
});

test("what a shot pops and drops is what leaves the board", async () => {
  const game = await kitchen();
  let removed = 0;
  for (const input of await winningShots(SEED)) {
    const before = game.state.attempt;
    if (input.do !== "shoot" || !before) {
      shootOut(game, [input]);
      continue;
    }
    const shot = game.shoot(input.angle, input.at);
    assert.ok(shot);
    const gone = [...shot.popped, ...shot.dropped];
    for (const piece of gone) {
      const was: Piece | undefined = before.pieces.find(({ cell }) => `${cell}` === `${piece.cell}`);
      assert.deepEqual(piece, was ?? { ...piece, cell: shot.landed, kind: before.queue[0] });
    }
    assert.equal(game.state.attempt?.pieces.length, before.pieces.length + 1 - gone.length);
    removed += gone.length;
  }
  assert.ok(removed > 0);
  assert.deepEqual([game.state.attempt?.end, game.state.open_level], ["won", 2]);
});
