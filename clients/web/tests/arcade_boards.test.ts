/** The arcade's leaderboards, in Chromium at 320 px, with the arcade's own config. */

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { Client } from "umpire-web";
import type { OwnGames } from "../arcade/games.js";
import { OWN_GAMES } from "../arcade/own_games.js";
import { TILES } from "./own_modules.js";
import { DAY_MS, NOON, PATIENCE_MS, SEED, throwawayHost, umpire, until } from "./programs.js";
import { QUIET_MS, type Tab } from "./tab.js";
import { newDevice, openTab } from "./visit.js";

const LEADER = "<img src=x onerror=alert(1)> שלום";

const host = await throwawayHost(undefined, OWN_GAMES.config, OWN_GAMES.gift);
await host.publish(TILES);
const backend = await host.sign("--staff=names", "--role=backend");

async function visit(context: TestContext, player: string): Promise<Tab> {
  return openTab(await newDevice(context), player, SEED, host.url);
}

/** Plays so many moves of Tiles outside the browser, with a long think after the first, and gives the game. */
async function playAs(player: string, moves: number, startedAt: number, board?: string) {
  let now = startedAt;
  const client = new Client<OwnGames>({
    ...(await host.login(player)),
    timeoutMs: PATIENCE_MS,
    sandboxNow: () => now,
  });
  const game = await client.start("tiles", {}, board ? { board } : { seed: SEED });
  game.play(0);
  for (let turn = 0; game.state.moves < moves && !game.over; turn++) {
    game.input({ do: "slide", direction: turn % 4 }, 500 * turn + (game.state.moves > 0 ? 300_000 : 0));
  }
  now += 600_000;
  await client.submit(game);
  client.close();
  return game;
}

async function rename(player: string, name: string): Promise<void> {
  const { url } = await host.login(player);
  const headers = { Authorization: `Bearer ${backend}` };
  const answer = await fetch(`${url}/v1/players/${player}/name`, {
    method: "POST",
    headers,
    body: JSON.stringify({ name }),
  });
  assert.ok(answer.ok, await answer.text());
}

async function slideAndFinish(tab: Tab, keys: number): Promise<void> {
  await tab.page.locator(".grid").waitFor();
  await tab.pass(QUIET_MS);
  for (let key = 0; key < keys; key++) await tab.page.keyboard.press(`Key${"WDSA"[key % 4]}`);
  await tab.tap("Pause", "Finish now", "Finish now");
}

test("a player enters the daily challenge, sees their rank, and watches yesterday's leader", async (context) => {
  const best = await playAs("leader", 30, NOON - DAY_MS, "daily");
  await playAs("runner-up", 2, NOON - DAY_MS, "daily");
  await playAs("rival", 40, NOON - 3_600_000, "daily");
  await rename("leader", LEADER);
  await umpire("ledger", "board", "close", "daily", "--data", host.ledger, "--now", `${NOON}`);

  const ada = await visit(context, "ada");
  await ada.button(/Daily challenge 3 attempts left/).waitFor();
  await ada.look("boards-home");
  await ada.tap("Daily challenge");
  assert.equal(await ada.text(".standing"), "You have no rank yet");
  assert.match(
    await ada.text(".leaderboard"),
    /Ends Wed\s12:00\sAM\. Prizes: 20 gems for #1; 5 gems for #2 to #3\./,
  );
  assert.deepEqual(await ada.facts(".leaderboard"), {
    Cost: "1 ticket and 5 energy",
    "Attempts left": "3 of 3",
  });
  await ada.tap("Enter");
  assert.equal((await ada.facts(".briefing")).Cost, "1 ticket and 5 energy");
  await ada.look("daily-briefing");
  await ada.tap("Start");
  await ada.page.locator(".grid").waitFor();
  await ada.page.reload();
  await ada.tap("Resume Tiles: Daily challenge");
  await slideAndFinish(ada, 4);
  const { Score } = await ada.facts(".receipt");
  await ada.tap("Continue");

  assert.equal(await ada.text(".standing"), "You are #2 of 2");
  assert.match(await ada.text(".ranks .own"), new RegExp(`^2\\s+You: .+\\s+${Score} points`));
  assert.equal((await ada.facts(".leaderboard"))["Attempts left"], "2 of 3");
  assert.equal(await ada.page.locator(".ranks button:enabled").count(), 0);
  assert.match(await ada.text(".leaderboard"), /plays can be watched once the results are final/);
  await ada.look("daily-today");

  await ada.tap("Yesterday");
  await ada.page.getByText("You had no rank").waitFor();
  assert.equal(await ada.page.locator(".ranks bdi").first().innerText(), LEADER);
  await ada.look("daily-yesterday");
  await ada.tap(`Watch ${LEADER}`);
  await ada.page.locator(".watching").waitFor();
  const movesShown = async () => Number.parseInt(await ada.text(".news"), 10);
  await until(async () => (await movesShown()) > 3 || (await ada.pass(500)));
  await ada.tap("Pause");
  const paused = await movesShown();
  await ada.pass(5_000);
  assert.ok(paused < 30 && (await movesShown()) === paused);
  await ada.look("watch");
  await ada.tap("Play", "4× speed");
  await ada.passUntil(ada.button("Watch again"), 500);
  const cells = (await ada.page.locator(".grid > *").allTextContents()).map(Number);
  assert.deepEqual([cells, await ada.text(".score")], [best.state.cells, `${best.score}`]);
  await ada.look("watch-end");
  await ada.tap("Back");
  await ada.page.getByText("You had no rank").waitFor();
  await ada.tap("Back");
  await ada.button(/Daily challenge 2 attempts left/).waitFor();
});

test("the weekly board shows the top and the players around this one, whose plays can be watched at once", async (context) => {
  await Promise.all(
    Array.from({ length: 16 }, (_, index) => playAs(`weekly-${index}`, 20 + index, NOON - 3_600_000)),
  );
  await playAs("bo", 10, NOON - 3_600_000);
  await playAs("last", 5, NOON - 3_600_000);
  await rename("weekly-15", "W".repeat(64));
  const bo = await visit(context, "bo");
  await bo.tap("Weekly board");
  assert.equal(await bo.text(".standing"), "You are #17 of 18");
  const ranks = (await bo.page.locator(".ranks .rank").allTextContents()).map(Number);
  assert.deepEqual(
    [ranks.slice(0, 10), ranks.slice(-4)],
    [
      [1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
      [15, 16, 17, 18],
    ],
  );
  assert.equal(await bo.page.locator(".ranks .gap").count(), 1);
  await bo.look("weekly");
  await bo.tap(`Watch ${"W".repeat(64)}`);
  await bo.page.locator(".watching").waitFor();
  await bo.look("watch-long-name");
  await bo.tap("Back", "Last week");
  await bo.page.getByText("Nobody played").waitFor();
});

test("a challenge can't be entered once its attempts are used", async (context) => {
  for (let attempt = 0; attempt < 3; attempt++) await playAs("keen", 1, NOON - 3_600_000, "daily");
  const tab = await visit(context, "keen");
  await tab.tap("Daily challenge");
  assert.ok(await tab.button("No attempts left").isDisabled());
});

test("a board that is unavailable says so, and the games are still offered", async (context) => {
  const tab = await visit(context, "cut-off");
  await tab.button("Weekly board").waitFor();
  const headers = { "Access-Control-Allow-Origin": host.url };
  const json = { code: "unavailable", detail: "shard 1 is down" };
  await tab.page.route(/\/v1\/boards/, (route) => route.fulfill({ status: 503, headers, json }));
  await tab.tap("Weekly board");
  await tab.passUntil(tab.page.getByText("This board is unavailable"), 500);
  assert.equal(await tab.page.locator(".ranks").count(), 0);
  await tab.look("board-unavailable");
  await tab.tap("Back");
  await tab.passUntil(tab.page.getByText("The leaderboards are unavailable"), 500);
  assert.ok(await tab.button(/Tiles Slide/).isEnabled());
});
