/** The ways in which a player might lose a win: other tabs, other devices, deadlines and storage. */

import assert from "node:assert/strict";
import { test } from "node:test";
import type { BrowserContext, Route } from "playwright-core";
import type { GameName } from "umpire-web";
import { botAttempts } from "./players.js";
import { DAY_MS, NOON, SEED, until } from "./programs.js";
import { COUNT_IN_MS } from "./tab.js";
import { deviceWithStorageBlocked, host, newDevice, openTab, outside, visit } from "./visit.js";

const [firstWin = [], secondWin = []] = await botAttempts(SEED);
const REPLAYS = "**/v1/replays";

/** Opens a tab, and wins level 1 in it without collecting. */
async function tabWithWin(device: BrowserContext, player: string) {
  const tab = await openTab(device, player);
  await tab.startBubble();
  await tab.win(firstWin);
  return tab;
}

test("leaving Bubble after two wins offers them for collection, also after a reload", async (context) => {
  const tab = await tabWithWin(await newDevice(context), "leaver");
  await tab.tap("Next level");
  await tab.win(secondWin);
  await tab.tap("Back");
  assert.match(await tab.text(".uncollected"), /counts only once you collect it/);
  await tab.page.reload();
  await tab.page.locator(".wallet").waitFor();
  await tab.look("home-uncollected");
  await tab.tap("collect now");
  assert.equal((await tab.facts(".receipt")).Coins, "+45");
});

test("a game that is over is paid though its tab is closed at once", async (context) => {
  const device = await newDevice(context);
  const tab = await openTab(device, "hasty");
  await tab.windSteadily();
  await Promise.all([tab.page.waitForRequest(REPLAYS), tab.tap("Steady")]);
  const ledger = await outside(context, "hasty");
  await until(async () => (await ledger.player()).cash_cents === 1_500);
  await tab.page.close();
  await (await openTab(device, "hasty")).button(/Receipt for Wind.*paid/).waitFor();
});

test("a receipt that arrives after the player has stopped waiting stays unread", async (context) => {
  const tab = await tabWithWin(await newDevice(context), "restless");
  const held = new Promise<Route>((hold) => tab.page.route(REPLAYS, hold, { times: 1 }));
  await tab.tap("Collect 1 win", "Back to the arcade");
  await tab.page.locator(".sending").waitFor();
  await (await held).continue();
  await tab.tap(/Receipt for Bubble.*paid/);
  assert.equal((await tab.facts(".receipt")).Coins, "+10");
});

test("two tabs: one plays at a time, the other says so, and every win is paid", async (context) => {
  const device = await newDevice(context);
  const a = await tabWithWin(device, "tabs");
  await a.tap("Next level");
  await a.page.keyboard.press("Escape");

  const b = await openTab(device, "tabs");
  await b.button(/Resume Bubble.*Open in another tab/).waitFor();
  await b.look("home-other-tab");
  await b.tap("Resume Bubble");
  await b.look("other-tab");
  await b.tap("Play it here");
  await a.page.getByText("it has stopped here").waitFor();
  assert.equal(await a.page.locator("dialog").count(), 0);
  await a.look("stopped");
  await b.win(secondWin);

  // The first tab only takes a look, and closes.
  await a.tap("Play it here");
  await a.button("Collect 2 wins").waitFor();
  await b.page.getByText("it has stopped here").waitFor();
  await a.page.close();
  await b.tap("Play it here", "Collect 2 wins");
  assert.equal((await b.facts(".receipt")).Coins, "+45");
  assert.equal((await (await outside(context, "tabs")).player()).coins, 45);
});

test("two devices: looking settles nothing, and says that the game began elsewhere", async (context) => {
  const phone = await tabWithWin(await newDevice(context), "devices");
  const desktop = await visit(context, "devices");
  await desktop.tap(/Resume Bubble.*Not saved on this device/);
  assert.match(await desktop.text(".elsewhere"), /began on another device/);
  await desktop.look("other-device");
  await desktop.tap("Play it here anyway");
  await desktop.page.locator(".map").waitFor();
  await desktop.tap("Back");
  await desktop.button(/Resume Bubble.*Not saved on this device/).waitFor();

  await phone.tap("Collect 1 win");
  assert.equal((await phone.facts(".receipt")).Coins, "+10");
});

test("two devices: a Wind log that a push has overtaken isn't sent, and the session is still paid", async (context) => {
  const phone = await visit(context, "winders");
  await phone.start("Wind Session", "Starter");
  await phone.tap("Steady");
  const desktop = await visit(context, "winders");
  // A slip ends the game, and the desktop would then settle it.
  await desktop.page.route("**/v1/replays", (route) => route.abort());
  await desktop.tap("Resume Wind", "Play it here anyway", "Push");
  const held = (await desktop.page.getByText(/held!|slipped!/).innerText()).includes("held");

  await phone.tap("Steady", "Steady", "Steady", "Steady", "Collect");
  assert.match(await phone.text(".failure"), /went on somewhere else/);
  await phone.look("overtaken");
  await phone.tap("Back", "Resume Wind");
  if (held) await phone.tap("Steady", "Steady", "Steady", "Steady");
  await phone.tap("Collect");
  assert.equal((await phone.facts(".receipt")).Cash, held ? "+$16.00" : "+$10.00");
});

test("expiry: the deadline is shown, and a game that is left on screen is sent before it", async (context) => {
  const tab = await tabWithWin(await newDevice(context), "dozer");
  assert.match(await tab.text(".result"), /Finish by Wed\s12:00\sPM/);
  await tab.tap("Next level");
  await tab.pass(NOON + DAY_MS - 100_000 - (await tab.page.evaluate(() => Date.now())));
  assert.equal((await tab.facts(".receipt")).Coins, "+10");
  assert.match(await tab.text(".receipt"), /time ran out/);
  await tab.look("receipt-deadline");
});

test("expiry: a home screen sends the wins of a tab that was closed", async (context) => {
  const device = await newDevice(context);
  const home = await openTab(device, "closer");
  await (await tabWithWin(device, "closer")).page.close();
  await home.pass(NOON + DAY_MS - 110_000 - (await home.page.evaluate(() => Date.now())));
  await home.passUntil(home.button(/Receipt.*paid/), 200);
  assert.equal(await home.text(".coins b"), "10");
});

test("expiry: a late log is sent, the player is told, and support can accept it", async (context) => {
  const device = await newDevice(context);
  await (await tabWithWin(device, "late")).page.close();
  await device.clock.fastForward(DAY_MS + 3_600_000);
  const tab = await openTab(device, "late");
  await tab.tap(/Receipt.*Arrived too late/);
  assert.match(await tab.text(".receipt"), /^📭 Not paid.*support/s);
  await tab.look("receipt-late");
  await host.support("accept", (await tab.text(".paper > small")).replace("Session ", ""));
  await tab.tap("Continue");
  assert.equal(await tab.text(".coins b"), "10");
});

test("a game finished offline survives a reload, and is paid once", async (context) => {
  const di = await visit(context, "di");
  const { page } = di;
  const ledger = await outside(context, "di");
  await di.windSteadily();
  await page.context().setOffline(true);
  await Promise.all([page.waitForEvent("requestfailed"), di.tap("Steady", "Collect")]);
  assert.match(await di.text(".waiting"), /It is saved on this device/);
  await di.look("offline");
  assert.equal((await ledger.player()).cash_cents, 0);

  // The page itself needs the network to load. The replay then arrives, but its answer is lost.
  await page.route(REPLAYS, (route) => route.fetch().then(() => route.abort()));
  await page.context().setOffline(false);
  await page.reload();
  await page.getByText("Sending 1 finished game. Saved on this device.").waitFor();
  await until(async () => (await ledger.player()).cash_cents === 1_500);

  await page.unrouteAll({ behavior: "ignoreErrors" });
  await page.reload();
  await di.tap("Receipt for Wind");
  assert.equal((await di.facts(".receipt")).Cash, "+$15.00");
  await page.reload();
  assert.deepEqual([await di.text(".cash b"), (await ledger.player()).cash_cents], ["$15.00", 1_500]);
  assert.deepEqual(await page.evaluate(() => Object.keys(localStorage)), []);
});

test("a waiting game that another device has beaten is reported on the home screen", async (context) => {
  const tab = await tabWithWin(await newDevice(context), "beaten");
  await tab.page.route(REPLAYS, (route) => route.abort());
  await tab.tap("Collect 1 win", "Back to the arcade");
  await tab.page.locator(".wallet").waitFor();
  await tab.look("home-sending");
  const other = await outside(context, "beaten");
  const [session = ""] = (await other.player()).open_sessions;
  await other.submit<GameName>(await other.resume(session));
  await tab.page.unrouteAll();
  await tab.passUntil(tab.page.getByText("A finished game was refused"), 500);
  await tab.page.locator(".sending").waitFor({ state: "detached" });
  await tab.look("home-refused");
  await tab.tap(/^OK$/);
  await tab.page.locator(".banner").waitFor({ state: "detached" });
});

test("full storage: the player is told the truth, no other tab takes the game, and it is still paid", async (context) => {
  const device = await newDevice(context);
  const tab = await openTab(device, "full");
  await tab.page.evaluate(() => {
    let filler = "";
    for (let size = 2 ** 23; size >= 1; size /= 2) {
      try {
        localStorage.setItem("filler", filler + "x".repeat(size));
        filler += "x".repeat(size);
      } catch {
        // That was too much, so half as much comes next.
      }
    }
  });
  await tab.start("Rhythm Tap", "Morning Munch");
  await tab.pass(COUNT_IN_MS);
  assert.match(await tab.text(".terms"), /not saved/);
  await tab.look("rhythm-unsaved");

  const other = await openTab(device, "full");
  await other.tap("Resume Rhythm", "Play it here");
  assert.match(await other.text(".failure"), /must be finished there/);
  await other.page.close();

  await device.setOffline(true);
  await tab.pass(45_000);
  assert.match(await tab.text(".waiting"), /can't save it. Keep this page open/);
  await tab.look("offline-unsaved");
  const asked = tab.page.waitForEvent("dialog");
  await tab.page.close({ runBeforeUnload: true });
  await (await asked).dismiss();
  await device.setOffline(false);
  await tab.passUntil(".receipt");
  assert.equal((await tab.facts(".receipt")).Coins, "+3");
});

test("blocked storage: the arcade opens, says that it can't save, and pays", async (context) => {
  const tab = await openTab(await deviceWithStorageBlocked(context), "blocked");
  await assert.rejects(
    tab.page.evaluate(() => localStorage.length),
    /Access is denied/,
  );
  await tab.tap("Rhythm Tap");
  await tab.page.getByRole("slider").press("ArrowRight");
  await tab.tap("Back");
  await tab.windSteadily();
  assert.match(await tab.text(".wind"), /can't save it/);
  await tab.look("wind-unsaved");
  await tab.tap("Steady", "Collect");
  assert.equal((await tab.facts(".receipt")).Cash, "+$15.00");
});
