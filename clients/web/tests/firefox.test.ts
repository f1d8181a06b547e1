/** A whole game in Firefox, on the real clock. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "puppeteer-core";
import { Client } from "umpire-web";
import { launchFirefox } from "./browsers.js";
import { aimPoint, winningShots } from "./players.js";
import { PATIENCE_MS, SEED, throwawayHost, until } from "./programs.js";

const host = await throwawayHost();
const browser = await launchFirefox();
/** A screen that takes taps. */
const READY = "section:not([aria-disabled])";

function textOf(page: Page, selector: string): Promise<string | undefined> {
  return page.evaluate((wanted) => document.querySelector(wanted)?.textContent, selector);
}

async function click(page: Page, ...buttons: string[]): Promise<void> {
  for (const button of buttons) await page.locator(`${READY} ${button}`).click();
}

test("Firefox wins a level of Bubble Pop Kitchen, hands it to a second tab, and is paid", async (context) => {
  context.diagnostic(await browser.version());
  const errors: unknown[] = [];
  const openTab = async () => {
    const page = await browser.newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => errors.push(error));
    await page.goto(`${host.url}/?${new URLSearchParams({ player: "fox", seed: SEED })}`);
    return page;
  };

  const first = await openTab();
  await click(first, "#bubble", '[aria-label="Level 1"]', "footer button");
  const board = await (await first.waitForSelector(`${READY} canvas`))?.boundingBox();
  assert.ok(board);
  for (const input of await winningShots(SEED)) {
    if (input.do === "swap") await first.keyboard.press("s");
    if (input.do !== "shoot") continue;
    const before = await textOf(first, ".counts");
    const { x, y } = aimPoint(input.angle);
    await first.mouse.click(board.x + (x * board.width) / 360, board.y + (y * board.width) / 360);
    // The count of shots changes when this one lands.
    await until(async () => (await textOf(first, ".counts")) !== before);
    if (process.env.SCREENSHOTS && before?.startsWith("14")) {
      await first.screenshot({ path: `${join(process.env.SCREENSHOTS, "firefox")}.png` });
    }
  }
  await until(async () => (await textOf(first, "h1")) === "Level 1 complete!");

  const second = await openTab();
  await click(
    second,
    "::-p-text(Open in another tab)",
    "::-p-text(Play it here)",
    "::-p-text(Collect 1 win)",
  );
  await second.waitForSelector(".receipt");
  assert.match((await textOf(second, ".paper")) ?? "", /Coins\+10.*Verified · paid/);
  assert.match((await textOf(first, "section")) ?? "", /it has stopped here/);
  assert.equal((await new Client(await host.login("fox")).player()).coins, 10);
  assert.deepEqual(errors, []);
});
