/** A player at the arcade, in headless Chromium. The pages' clock moves only when a test moves it. */

import assert from "node:assert/strict";
import { join } from "node:path";
import type { TestContext } from "node:test";
import type { BrowserContext } from "playwright-core";
import { Client } from "umpire-web";
import { TILES_CONFIG } from "../arcade/tiles/rules.js";
import { launchChromium, launchWithStorageBlocked } from "./browsers.js";
import { NOON, PATIENCE_MS, SEED, throwawayHost } from "./programs.js";
import { PHONE, Tab } from "./tab.js";

export const host = await throwawayHost(undefined, TILES_CONFIG);
const browser = await launchChromium();

const DEVICE = {
  viewport: PHONE,
  hasTouch: true,
  locale: "en-US",
  timezoneId: "UTC",
  deviceScaleFactor: process.env.SCREENSHOTS ? 1.5 : 1,
};

/** A browser profile with storage of its own. */
export async function newDevice(context: TestContext): Promise<BrowserContext> {
  return watched(context, await browser.newContext(DEVICE));
}

export async function deviceWithStorageBlocked(context: TestContext): Promise<BrowserContext> {
  return watched(context, await launchWithStorageBlocked(join(host.folder, "profile"), DEVICE));
}

/** Stops a device's clock at noon, and fails the test if any of its pages throws. */
async function watched(context: TestContext, device: BrowserContext): Promise<BrowserContext> {
  device.setDefaultTimeout(PATIENCE_MS);
  const errors: Error[] = [];
  device.on("weberror", (thrown) => errors.push(thrown.error()));
  context.after(async () => {
    await device.close();
    assert.deepEqual(errors, []);
  });
  await device.clock.install({ time: NOON - 3_600_000 });
  await device.clock.pauseAt(NOON);
  return device;
}

export async function openTab(
  device: BrowserContext,
  player: string,
  seed = SEED,
  url = host.url,
): Promise<Tab> {
  const page = await device.newPage();
  await page.goto(`${url}/?${new URLSearchParams({ player, seed })}`);
  return new Tab(page);
}

/** A tab on a new device. */
export async function visit(context: TestContext, player: string, seed = SEED): Promise<Tab> {
  return openTab(await newDevice(context), player, seed);
}

/**
 * The player's own client outside the browser, to ask the ledger or to act behind the page's back. By default its clock
 * is later than the page's starts, as a replay can't arrive before its start.
 */
export async function outside(context: TestContext, player: string, now = NOON + 60_000): Promise<Client> {
  const client = new Client({
    ...(await host.login(player)),
    sandboxNow: () => now,
    timeoutMs: PATIENCE_MS,
  });
  context.after(() => client.close());
  return client;
}
