/** The examples that know the player: saga and cards. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { PACKAGE } from "./programs.js";
import { Table } from "./rules_table.js";

const tableOf = async (name: string) =>
  Table.of(await readFile(join(PACKAGE, `build/modules/${name}.js`), "utf8"));

/** Pops the lowest group, and buys moves whenever they run out. */
function clear(table: Table, level: number) {
  const play = table.start<{ movesLeft: number; score: number; target: number }>({ level });
  while (play.state.score < play.state.target) {
    if (play.state.movesLeft === 0) assert.equal(play.act({ do: "revive" }), false);
    let cell = 35;
    while (typeof play.act({ do: "pop", cell }) === "string") assert.ok(cell-- > 0, "nothing can be popped");
  }
  return play;
}

test("saga's 500 levels open in turn, and fit in a small save", async () => {
  const table = await tableOf("saga");
  assert.throws(() => table.start({ level: 2 }), /locked/);
  for (let level = 1; level <= 500; level++) assert.equal(clear(table, level).end().first_clear, true);
  assert.match(JSON.stringify(table.save), /^\{"stars":"[123]{500}"\}$/);
  for (const level of [0, 1.5, "1", 501]) assert.throws(() => table.start({ level }), /from 1 to 500/);
});

test("saga pays for a first clear and for each star once, and practice uses up neither", async () => {
  const table = await tableOf("saga");
  const gains = (rewarded: boolean) => {
    const { first_clear, new_stars } = clear(table, 1).end(rewarded);
    return [first_clear, new_stars];
  };
  assert.equal(table.start().end().first_clear, false);
  assert.deepEqual([false, true, true].map(gains), [
    [false, 0],
    [true, 3],
    [false, 0],
  ]);
  table.save = { stars: "12" };
  assert.deepEqual([gains(true), table.save], [[false, 2], { stars: "32" }]);
  const late = clear(table, 3);
  table.save = { stars: "" };
  assert.deepEqual([late.end().first_clear, table.save], [false, { stars: "" }]);
});

test("saga charges for its booster, and sells no moves while there are some", async () => {
  const play = (await tableOf("saga")).start<{ movesLeft: number }>({ booster: true });
  assert.deepEqual([play.charges, play.state.movesLeft], [["booster"], 18]);
  assert.equal(play.act({ do: "revive" }), "there are moves left");
});

test("a streak of cards grows with a paid win, and ends with any other play that has a guess", async () => {
  const table = await tableOf("cards");
  const streakAfter = (steps: string, rewarded = true) => {
    table.save = { wins: 2 };
    const play = table.start();
    const actions = {
      deal: { do: "deal" },
      right: { do: "guess", higher: 1 },
      wrong: { do: "guess", higher: 0 },
      bank: { do: "bank" },
    };
    for (const step of steps.split(" "))
      assert.equal(typeof play.act(actions[step as keyof typeof actions]), "boolean");
    return play.end(rewarded).streak;
  };
  assert.deepEqual([streakAfter("deal right bank"), streakAfter("deal right bank", false)], [3, 2]);
  assert.deepEqual([streakAfter("deal wrong"), streakAfter("deal wrong", false)], [0, 0]);
  assert.deepEqual([streakAfter("deal right"), streakAfter("deal")], [0, 2]);
});

test("cards must be dealt once before a guess, and won before they are banked", async () => {
  const play = (await tableOf("cards")).start();
  assert.deepEqual(
    ["guess", "deal", "deal", "bank"].map((verb) => play.act({ do: verb, higher: 1 })),
    ["deal first", false, "the first card is already dealt", "there is nothing to bank"],
  );
});
