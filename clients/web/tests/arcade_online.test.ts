/** The arcade's two games that know the player and ask the service, played in Chromium with the arcade's own config. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { type TestContext, test } from "node:test";
import { createGame } from "umpire-web";
import { OWN_GAMES } from "../arcade/own_games.js";
import type { SagaRules } from "../arcade/saga/rules.js";
import { CARDS, SAGA } from "./own_modules.js";
import { throwawayHost, until } from "./programs.js";
import { QUIET_MS, type Tab } from "./tab.js";
import { newDevice, openTab } from "./visit.js";

/** Level 1 then has a pair to pop at each of its fifteen moves, which leaves it two points short. */
const SEED = "b".padStart(64, "0");

const host = await throwawayHost(undefined, OWN_GAMES.config, OWN_GAMES.gift);
for (const module of [SAGA, CARDS]) await host.publish(module);

async function visit(context: TestContext, player: string): Promise<Tab> {
  return openTab(await newDevice(context), player, SEED, host.url);
}

/** A cell in a group of two, or else in a larger one. */
function cellToPop(cells: readonly number[]): number {
  const alike = (cell: number) =>
    [cell - 6, cell + 6, cell % 6 > 0 ? cell - 1 : -1, cell % 6 < 5 ? cell + 1 : -1].filter(
      (next) => cells[next] === cells[cell],
    );
  const pair = cells.findIndex((_, cell) => alike(cell).flatMap(alike).length === 1);
  return pair >= 0 ? pair : cells.findIndex((_, cell) => alike(cell).length > 0);
}

async function assetsOn(tab: Tab): Promise<string[]> {
  await tab.page.locator(".wallet").waitFor();
  return tab.page.locator(".wallet .asset").allTextContents();
}

test("Saga sells a continue, a win opens the next level, and that takes a booster", async (context) => {
  const ada = await visit(context, "ada");
  await ada.button(/Saga/).waitFor();
  await ada.look("own-games-home");
  await ada.tap(/Saga/);
  assert.ok(await ada.button(/^Level 2$/).isDisabled());
  await ada.tap(/^Level 1$/, "Start");
  await ada.page.locator(".grid").waitFor();
  await ada.pass(QUIET_MS);

  const twin = await createGame<SagaRules>({ module: await readFile(SAGA), seed: SEED });
  while (!twin.over) {
    if (twin.state.movesLeft === 0) {
      await ada.look("saga-continue");
      await twin.ask({ do: "revive" });
      await ada.tap("Five more moves");
    }
    const cell = cellToPop(twin.state.cells);
    assert.ok(twin.input({ do: "pop", cell }).taken);
    await ada.page.locator(`#cell-${cell}:enabled`).dispatchEvent("click");
  }
  await ada.tap("Collect");
  assert.deepEqual(await ada.facts(".receipt"), {
    Score: `${twin.score}`,
    Stars: "★☆☆",
    Gems: "+2",
    Tickets: "+1",
  });
  await ada.tap("Continue");
  assert.deepEqual(await assetsOn(ada), ["🚀2booster", "💎7gems", "🎫6tickets"]);
  await ada.tap(/Saga/);
  await ada.pass(QUIET_MS);
  await ada.page.getByLabel("Use a booster").check();
  await ada.look("saga-map");
  await ada.tap(/^Level 2$/, "Start");
  assert.equal(await ada.text(".news"), "18 moves left to reach 304.");
  await ada.tap("Back");
  await until(async () => (await assetsOn(ada)).includes("🚀1booster"));
});

test("Cards costs a ticket, waits for the service, and goes on after a reload", async (context) => {
  const bo = await visit(context, "bo");
  await bo.tap(/Cards.*1 ticket/, "Start", "Deal");
  await bo.button("Higher").waitFor();
  await bo.look("cards");

  await bo.page.route("**/moves", (route) => route.abort());
  await bo.tap("Higher");
  assert.equal(await bo.text(".news"), "Waiting for the service…");
  await bo.page.reload();
  await bo.page.unroute("**/moves");
  await bo.tap("Resume Cards");
  await until(async () => /Wrong|run is 1/.test(await bo.text(".news")));

  // The deck is hidden from this test too.
  const won = (await bo.text(".news")).includes("run is 1");
  await bo.tap(...(won ? ["Bank", "Collect"] : ["Collect"]));
  const expected = won
    ? { Score: "10", "Wins in a row": "1", Gems: "+1" }
    : { Score: "0", "Wins in a row": "0" };
  assert.deepEqual(await bo.facts(".receipt"), expected);
  await bo.tap("Continue");
  assert.ok((await assetsOn(bo)).includes("🎫4tickets"));
});
