/** A support agent in headless Chromium, for the console's tests. */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, type TestContext } from "node:test";
import type { Page } from "playwright-core";
import { launchChromium } from "./browsers.js";
import { PATIENCE_MS, UMPIRE } from "./programs.js";

const DESKTOP = { width: 1_200, height: 800 };
/** A browser enlarges text by giving the page fewer pixels, so the third is a laptop at 150%. */
const SCREENS = {
  narrow: { width: 320, height: 640 },
  landscape: { width: 740, height: 360 },
  enlarged: { width: 854, height: 534 },
  desktop: DESKTOP,
};

const browser = await launchChromium();

/** Runs `umpire` until the file's tests end, and gives the JSON that it prints when it is ready. */
export async function serve(...words: string[]) {
  const child = spawn(UMPIRE, [...words, "--json"], { stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(child, "exit");
  after(async () => {
    child.kill("SIGTERM");
    assert.deepEqual(await ended, [0, null]);
  });
  const failed = ended.then(() => Promise.reject(new Error(`umpire ${words[0]} ended`)));
  return JSON.parse((await Promise.race([once(createInterface(child.stdout), "line"), failed]))[0]);
}

export async function signIn(context: TestContext, url: string, token: string): Promise<Page> {
  const device = await browser.newContext({ viewport: DESKTOP, ignoreHTTPSErrors: true });
  device.setDefaultTimeout(PATIENCE_MS);
  const strays: string[] = [];
  device.on("dialog", (dialog) => strays.push(dialog.message()));
  device.on("console", (message) => /Content Security/i.test(message.text()) && strays.push(message.text()));
  context.after(async () => {
    await device.close();
    assert.deepEqual(strays, []);
  });
  const page = await device.newPage();
  await page.goto(url);
  await look(page, "sign-in");
  await page.getByLabel("Staff token").fill(token);
  await press(page, "Sign in");
  return page;
}

export async function press(
  page: Page,
  name: string | RegExp,
  role: "button" | "link" = "button",
): Promise<void> {
  await Promise.all([page.waitForEvent("load"), page.getByRole(role, { name }).first().click()]);
}

export const shown = (page: Page) => page.locator("main").innerText();

/** Checks that a page fits each screen and has nothing injected. If SCREENSHOTS names a folder, it saves pictures. */
export async function look(page: Page, name: string): Promise<void> {
  assert.equal(await page.locator("img:not(.frames img), script, [onerror]").count(), 0, name);
  for (const [label, size] of Object.entries(SCREENS)) {
    await page.setViewportSize(size);
    assert.ok(
      await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
      `${name} is too wide`,
    );
    const pictures = process.env.SCREENSHOTS;
    if (pictures)
      await page.screenshot({ path: join(pictures, `console-${label}-${name}.png`), fullPage: true });
  }
}
