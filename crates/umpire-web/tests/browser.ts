/** A player at the arcade, in headless Chromium. The page's clock moves only when a test moves it. */

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, type TestContext } from "node:test";
import { chromium, type Locator } from "playwright-core";
import { Client, type Input } from "umpire-web";
import { NOON, SEED, throwawayHost } from "./programs.js";

const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
assert.ok(executablePath, "install chromium, or set CHROMIUM to the path of a Chrome");

const PATIENCE_MS = 180_000;
const host = await throwawayHost();
const browser = await chromium.launch({
  executablePath,
  args: ["--disable-gpu", "--disable-quic"],
  timeout: PATIENCE_MS,
});
after(() => browser.close());

export type Visit = Awaited<ReturnType<typeof visit>>;

export async function visit(context: TestContext, player: string) {
  const pictures = process.env.SCREENSHOTS;
  const profile = await browser.newContext({
    viewport: { width: 360, height: 680 },
    hasTouch: true,
    deviceScaleFactor: pictures ? 1.5 : 1,
  });
  profile.setDefaultTimeout(PATIENCE_MS);
  const page = await profile.newPage();
  const errors: Error[] = [];
  page.on("pageerror", (error) => errors.push(error));
  context.after(async () => {
    await profile.close();
    assert.deepEqual(errors, []);
  });
  await page.clock.install({ time: NOON - 3_600_000 });
  await page.clock.pauseAt(NOON);
  await page.goto(`${host.url}/?${new URLSearchParams({ player, seed: SEED })}`);

  let sent: Input[] = [];
  page.on("request", (request) => {
    if (request.url().endsWith("/v1/replays")) sent = request.postDataJSON()?.inputs ?? sent;
  });
  const elsewhere = new Client({
    ...(await host.login(player)),
    sandboxNow: () => NOON,
    timeoutMs: PATIENCE_MS,
  });
  const button = (name: string) => page.getByRole("button", { name });
  return {
    page,
    button,
    /** Moves the clock on, and draws one frame. */
    pass: (ms: number) => page.clock.fastForward(ms),
    /** Presses a button that starts a session, and waits for its game to be on show. */
    async start(control: Locator): Promise<void> {
      await control.click();
      await page.locator(".score").waitFor({ state: "attached" });
    },
    /** The figures of a receipt or a dialog, by their labels. */
    async facts(within: string): Promise<Record<string, string>> {
      await page.locator(within).waitFor();
      const cells = await page.locator(`${within} :is(dt, dd)`).allTextContents();
      return Object.fromEntries(
        cells.flatMap((cell, index) => (index % 2 ? [[cells[index - 1], cell]] : [])),
      );
    },
    text: (selector: string) => page.locator(selector).innerText(),
    /** A second device of the same player's. */
    elsewhere,
    /** What the ledger holds, asked without the page. */
    ledger: () => elsewhere.player(),
    /** The log that the page last sent. */
    sent: () => sent,
    /** Saves a screenshot, if SCREENSHOTS names a folder. */
    async picture(name: string): Promise<void> {
      if (pictures) await page.screenshot({ path: join(pictures, `${name}.png`), animations: "disabled" });
    },
  };
}
