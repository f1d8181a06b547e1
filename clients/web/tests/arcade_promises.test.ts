/** What the arcade promises is what the service pays, and a receipt says why it paid less. */

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { summaryOf } from "../arcade/receipt_summary.js";
import { TILES } from "./own_modules.js";
import { shootOut, winningShots } from "./players.js";
import { DAY_MS, NOON, SEED, umpire } from "./programs.js";
import { QUIET_MS, type Tab } from "./tab.js";
import { host, outside, visit } from "./visit.js";

await host.publish(TILES);

/** Has staff change the config, until the test ends. */
async function changeConfig(context: TestContext, edit: (text: string) => string): Promise<void> {
  const original = join(host.folder, "umpire.toml");
  const changed = join(host.folder, "changed.toml");
  const apply = (file: string) =>
    umpire("ledger", "config", "apply", file, "--data", host.ledger, "--reason", "a test");
  await writeFile(changed, edit(await readFile(original, "utf8")));
  await apply(changed);
  context.after(() => apply(original));
}

async function slideAndFinish(tab: Tab): Promise<void> {
  await tab.page.locator(".grid").waitFor();
  await tab.pass(QUIET_MS);
  for (let move = 0; move < 40; move++) {
    await tab.page.keyboard.press(`Key${"WDSA"[move % 4]}`);
    await tab.pass(100);
  }
  await tab.tap("Pause", "Finish now", "Finish now");
}

test("the arcade shows the prices that staff have applied", async (context) => {
  await changeConfig(context, (text) => `${text}\n[day]\nfree_plays = 0\n[energy]\nstart_cost = 7`);
  const eve = await visit(context, "eve-prices");
  await eve.tap("Rhythm Tap", "Snack Time");
  assert.equal((await eve.facts(".briefing")).Cost, "7 energy");
});

test("a resumed game shows its own prices, and a new one the present", async (context) => {
  const tab = await visit(context, "resumer");
  await tab.tap("Tiles", "Start");
  await tab.page.locator(".grid").waitFor();
  await changeConfig(context, (text) => text.replace("score = 100", "score = 40"));
  await tab.page.reload();
  await tab.tap(/Tiles Slide/);
  assert.match(await tab.text(".tips"), /every 40 points/);
  await tab.tap("Resume it", "Pause", "How to play");
  assert.match(await tab.text(".tips"), /every 100 points/);
  await tab.tap("OK", /^Resume$/);
  await slideAndFinish(tab);
  const { Score, Tickets } = await tab.facts(".receipt");
  assert.equal(Tickets, `+${Math.floor(Number(Score) / 100)}`);
});

test("Wind promises no boost that has run out, and nothing after its deadline", async (context) => {
  const tab = await visit(context, "dawdler");
  await tab.start("Wind Session", "Starter");
  assert.match(await tab.text(".boost"), /^\+5% income if you finish by 12:03/);
  await tab.pass(180_000);
  await tab.tap("Steady");
  assert.equal(await tab.text(".boost"), "Too late for a boost");
  await tab.pass(DAY_MS);
  await tab.tap("Steady");
  assert.match(await tab.text(".wind"), /time ran out at 12:00\sPM, so it no longer counts/);
  assert.doesNotMatch(await tab.text(".wind"), /Worth|rewarded/);
  await tab.look("wind-expired");
});

test("a game that is past its deadline isn't marked as rewarded", async (context) => {
  const tab = await visit(context, "sleeper");
  await tab.startBubble();
  await tab.shoot([]);
  assert.equal(await tab.text(".terms"), "Rewarded");
  await tab.pass(DAY_MS);
  assert.equal(await tab.text(".terms"), "Too late to count");
});

test("a game that the player lacks something for says what", async (context) => {
  await changeConfig(context, (text) => text.replace("energy = 5", "needs = { tickets = 2 }"));
  const tab = await visit(context, "needy");
  assert.equal(await tab.text(".card.tiles:disabled .tag"), "Opens once you have 2 tickets");
});

test("a reward that a cap cut to nothing isn't stamped as paid", async (context) => {
  await changeConfig(context, (text) => text.replace("[assets.tickets]", "[assets.tickets]\ndaily_cap = 1"));
  const tab = await visit(context, "capped");
  for (const stamp of ["VERIFIED · PAID", "LIMIT REACHED"]) {
    await tab.tap("Tiles");
    assert.match(await tab.text(".tips"), /at most 1 ticket a day/);
    await tab.tap("Start");
    await slideAndFinish(tab);
    assert.equal(await tab.text(".stamp"), stamp);
    await tab.look("receipt-capped");
    await tab.tap("Continue");
  }
});

test("a receipt tells of a new level", async (context) => {
  await changeConfig(context, (text) => text.replace("{ tickets = 1 }", "{ xp = 100 }"));
  const tab = await visit(context, "climber");
  await tab.tap("Tiles", "Start");
  await slideAndFinish(tab);
  await tab.page.getByText(/You reached level [67]!/).waitFor();
});

test("a reward that support denies isn't stamped as verified", async (context) => {
  const tab = await visit(context, "denied");
  await tab.windSteadily();
  await host.support("freeze", "denied");
  await tab.tap("Steady", "Collect");
  await host.support("review", "reject", (await tab.text(".paper > small")).replace("Session ", ""));
  await tab.tap("Continue", /Receipt.*Reward denied/);
  assert.equal(await tab.text(".stamp.bad"), "REWARD DENIED");
});

test("a level that is won five times is one level cleared", async (context) => {
  const client = await outside(context, "repeater", NOON);
  const game = await client.start("bubble", {}, { seed: SEED });
  shootOut(game, await winningShots(SEED));
  const receipt = await (await outside(context, "repeater")).submit(game);
  receipt.outcome.attempts = Array(5).fill(receipt.outcome.attempts[0]);
  assert.equal(summaryOf(receipt, undefined).heading, "1 level cleared, in 5 wins");
});
