/** The arcade's two games that know the player and ask the service, played in Chromium with the arcade's own config. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { type TestContext, test } from "node:test";
import { createGame } from "umpire-web";
import { OWN_GAMES } from "../arcade/own_games.js";
import type { SagaRules } from "../arcade/saga/rules.js";
import { CARDS, SAGA } from "./own_modules.js";
import { SEED, throwawayHost, until } from "./programs.js";
import { QUIET_MS, type Tab } from "./tab.js";
import { newDevice, openTab } from "./visit.js";

const host = await throwawayHost(undefined, OWN_GAMES.config, OWN_GAMES.gift);
for (const module of [SAGA, CARDS]) await host.publish(module);

async function visit(context: TestContext, player: string): Promise<Tab> {
  return openTab(await newDevice(context), player, SEED, host.url);
}

/** Pops the first group that the board has, or the last, and gives its cell. */
function popAny(game: Awaited<ReturnType<typeof createSaga>>): number {
  return game.state.cells.findIndex((_, cell) => game.input({ do: "pop", cell }).taken);
}

async function createSaga() {
  return createGame<SagaRules>({ module: await readFile(SAGA), seed: SEED, setup: { booster: true } });
}

async function assetsOn(tab: Tab): Promise<string[]> {
  await tab.page.locator(".wallet").waitFor();
  return tab.page.locator(".wallet .asset").allTextContents();
}

test("Saga takes a booster and a continue, and a win opens the next level", async (context) => {
  const ada = await visit(context, "ada");
  await ada.button(/Saga/).waitFor();
  await ada.look("own-games-home");
  await ada.tap(/Saga/);
  assert.ok(await ada.button(/^Level 2$/).isDisabled());
  await ada.pass(QUIET_MS);
  await ada.page.getByLabel("Use a booster").check();
  await ada.tap(/^Level 1$/, "Start");
  await ada.page.locator(".grid").waitFor();
  await ada.pass(QUIET_MS);

  const twin = await createSaga();
  while (!twin.over) {
    if (twin.state.movesLeft === 0) {
      await ada.look("saga-continue");
      await twin.ask({ do: "revive" });
      await ada.tap("Five more moves");
    }
    await ada.page.locator(`#cell-${popAny(twin)}:enabled`).dispatchEvent("click");
  }
  await ada.tap("Collect");
  assert.deepEqual(await ada.facts(".receipt"), { Score: `${twin.score}`, Stars: "★☆☆", Gems: "+2", Tickets: "+1" });
  await ada.tap("Continue");
  assert.deepEqual(await assetsOn(ada), ["🚀1booster", "💎7gems", "🎫6tickets"]);
  await ada.tap(/Saga/);
  assert.ok(await ada.button(/^Level 2$/).isEnabled());
  await ada.look("saga-map");
});

test("Cards costs a ticket, waits for the service, and goes on after a reload", async (context) => {
  const bo = await visit(context, "bo");
  await bo.tap(/Cards/, "Start", "Deal");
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
  const expected = won ? { Score: "10", "Wins in a row": "1", Gems: "+1" } : { Score: "0", "Wins in a row": "0" };
  assert.deepEqual(await bo.facts(".receipt"), expected);
  await bo.tap("Continue");
  assert.ok((await assetsOn(bo)).includes("🎫4tickets"));
});
