/** A player at the arcade, in headless Chromium. The page's clock moves only when a test moves it. */

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, type TestContext } from "node:test";
import { chromium, type Locator } from "playwright-core";
import type { Player, Started } from "umpire-web";
import { SEED, throwawayHost } from "./programs.js";

const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
assert.ok(executablePath, "install chromium, or set CHROMIUM to the path of a Chrome");

const PATIENCE_MS = 180_000;
export const host = await throwawayHost();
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
  await page.clock.install({ time: Date.UTC(2030, 0, 1, 9) });
  await page.clock.pauseAt(Date.UTC(2030, 0, 1, 12));
  await page.goto(`${host.url}/?${new URLSearchParams({ player, seed: SEED })}`);

  const button = (name: string) => page.getByRole("button", { name });
  return {
    page,
    button,
    /** Moves the clock on, and draws one frame. */
    pass: (ms: number) => page.clock.fastForward(ms),
    /** Presses a button that starts a session, and waits for its game to be on show. */
    async start(control: Locator): Promise<Started> {
      const answer = page.waitForResponse(
        (response) =>
          response.url().endsWith("/v1/sessions") && response.ok() && response.request().method() === "POST",
      );
      await control.click();
      await page.locator(".score").waitFor({ state: "attached" });
      return (await answer).json();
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
    /** What the ledger holds, by the command line and not by the page. */
    ledger: async (): Promise<Player> => JSON.parse(await host.umpire("ledger", "player", player, "--json")),
    /** Saves a screenshot, if SCREENSHOTS names a folder. */
    async picture(name: string): Promise<void> {
      if (pictures) await page.screenshot({ path: join(pictures, `${name}.png`), animations: "disabled" });
    },
  };
}
