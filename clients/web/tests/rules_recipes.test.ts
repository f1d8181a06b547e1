/** The games of docs/recipes.md do what the page says. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "./programs.js";
import { checkTypes, folderWith, moduleOf } from "./rules_folder.js";
import { Table } from "./rules_table.js";

const page = await readFile(join(ROOT, "docs/recipes.md"), "utf8");
const recipes = [...page.matchAll(/```ts\n(.*?)```\s*```toml\n(.*?)```/gs)].map(
  ([, source = "", config = ""]) => ({
    name: /name: "(\w+)"/.exec(source)?.[1],
    source,
    config,
  }),
);

async function tableOf(game: string): Promise<Table> {
  return Table.of(await moduleOf(recipes.find(({ name }) => name === game)?.source ?? ""));
}

test("each recipe has strict types, and a config for its game", async () => {
  assert.deepEqual(
    recipes.map(({ name }) => name),
    ["climb", "doors", "visit", "chest"],
  );
  for (const { name, config } of recipes) assert.ok(config.includes(`[[games.${name}.rewards]]`), name);
  await checkTypes(
    await folderWith(Object.fromEntries(recipes.map(({ name, source }) => [`${name}.ts`, source]))),
  );
});

test("a level opens when the one before is cleared, which is paid once and not in practice", async () => {
  const table = await tableOf("climb");
  assert.throws(() => table.start({ level: 2 }), /locked/);
  for (const level of [0, 0.5, "1", null]) assert.throws(() => table.start({ level }), /no such level/);
  assert.equal(table.start().end().first_clear, false);
  const plays = [table.start(), table.start(), table.start()];
  for (const play of plays) assert.equal(play.act({ do: "step" }), true);
  assert.deepEqual(
    plays.map((play, index) => play.end(index > 0).first_clear),
    [false, true, false],
  );
  assert.deepEqual(table.start({ level: 2 }).charges, []);
});

test("a booster is charged at the start, and a continue is online", async () => {
  const table = await tableOf("climb");
  table.save = { cleared: 6 };
  const play = table.start({ level: 7, booster: true });
  assert.deepEqual([play.charges, play.online], [["booster"], ["revive"]]);
  for (let move = 0; move < 6; move++) assert.equal(play.act({ do: "step" }), false);
  assert.deepEqual(
    ["step", "revive", "step"].map((verb) => play.act({ do: verb })),
    ["no moves", false, true],
  );
});

test("one door wins, and the hidden seed alone says which", async () => {
  const table = await tableOf("doors");
  const winners = Array.from({ length: 12 }, (_, hidden) =>
    [1, 2, 3].filter((door) => {
      const play = table.start({}, { hidden });
      assert.equal(play.act({ do: "open", door }), true);
      return play.end().score === 1;
    }),
  );
  assert.deepEqual(new Set(winners.map(String)), new Set(["1", "2", "3"]));
});

test("a streak counts each day once, passes over an earlier day, and begins again after a gap", async () => {
  const table = await tableOf("visit");
  const visit = (day: number, rewarded = true) => table.start({}, { day }).end(rewarded).streak;
  assert.deepEqual(
    [100, 100, 101, 99, 102, 104].map((day) => visit(day)),
    [1, 0, 2, 0, 3, 1],
  );
  assert.deepEqual([visit(105, false), visit(105)], [0, 2]);
  assert.deepEqual(
    [106, 107, 108, 109, 110, 111].map((day) => visit(day)),
    [3, 4, 5, 6, 7, 7],
  );
});

test("the tenth chest is rare, for only one of parallel starts, and never for practice", async () => {
  const table = await tableOf("chest");
  for (let miss = 0; miss < 9; miss++) assert.equal(table.start().end().rare, false);
  const plays = [table.start(), table.start(), table.start()];
  assert.deepEqual(
    plays.map((play, index) => play.end(index > 0).rare),
    [false, true, false],
  );
  assert.deepEqual(table.save, { misses: 1 });
});
