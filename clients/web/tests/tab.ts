/** What a player does in one tab of the arcade, with real key, mouse and touch events. */

import assert from "node:assert/strict";
import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import type { Input, Point } from "umpire-web";
import { aimPoint } from "./players.js";
import { until } from "./programs.js";

export const PHONE = { width: 320, height: 568 };
export const LANDSCAPE = { width: 568, height: 320 };
const DESKTOP = { width: 1_280, height: 800 };
/** After this, any screen takes taps. */
export const QUIET_MS = 1_000;
export const COUNT_IN_MS = 1_800;

export class Tab {
  constructor(readonly page: Page) {}

  button(name: string | RegExp): Locator {
    // A dialog covers the rest of its screen.
    return this.page.locator("dialog, section:not(:has(dialog))").getByRole("button", { name });
  }

  text(selector: string): Promise<string> {
    return this.page.locator(selector).innerText();
  }

  /** Moves the clock on, and draws one frame. */
  pass(ms: number): Promise<void> {
    return this.page.clock.fastForward(ms);
  }

  /** Waits for something that takes frames or retries to appear. */
  async passUntil(target: string | Locator, stepMs = 100): Promise<void> {
    const wanted = typeof target === "string" ? this.page.locator(target) : target;
    await until(async () => (await wanted.isVisible()) || (await this.pass(stepMs)));
  }

  /** Taps each button in turn, once its screen takes taps. */
  async tap(...names: (string | RegExp)[]): Promise<void> {
    for (const name of names) {
      await this.button(name).waitFor();
      await this.pass(QUIET_MS);
      // The browser makes the click a moment after the finger lifts.
      const next = await this.page.evaluateHandle(() => ({
        click: new Promise<void>((clicked) =>
          addEventListener("click", () => clicked(), { once: true, capture: true }),
        ),
      }));
      await this.button(name).tap();
      await next.evaluate(({ click }) => click);
    }
  }

  /** Goes from the home screen into a game. */
  async start(game: string, choice: string | RegExp): Promise<void> {
    await this.tap(new RegExp(`^\\S+ ${game}`), choice, /^Start/);
    await this.page.locator(".score").waitFor({ state: "attached" });
  }

  async startBubble(): Promise<void> {
    await this.start("Bubble Pop", /^Level 1$/);
  }

  /** Where a point of the canvas is on the page. */
  async place({ x, y }: Point): Promise<[x: number, y: number]> {
    const box = await this.page.locator("canvas").boundingBox();
    assert.ok(box);
    return [box.x + (x * box.width) / 360, box.y + (y * box.width) / 360];
  }

  /** Plays Bubble's shots with the mouse, and its swaps with the keyboard. */
  async shoot(inputs: Input[]): Promise<void> {
    await this.page.locator("canvas").waitFor();
    await this.pass(QUIET_MS);
    for (const input of inputs) {
      if (input.do === "swap") await this.page.keyboard.press("KeyS");
      if (input.do !== "shoot") continue;
      await this.page.mouse.click(...(await this.place(aimPoint(input.angle))));
      await this.pass(1_500);
    }
  }

  async win(inputs: Input[]): Promise<void> {
    await this.shoot(inputs);
    await this.passUntil(".result", 500);
    assert.match(await this.text("h1"), /complete/);
  }

  /** Stops one round short, because a game that is over is sent at once. */
  async windSteadily(): Promise<void> {
    await this.start("Wind Session", "Starter");
    await this.tap("Steady", "Steady", "Steady", "Steady");
  }

  /** The figures of a screen, by their labels. */
  async facts(within: string): Promise<Record<string, string>> {
    await this.page.locator(within).waitFor();
    const cells = await this.page.locator(`${within} :is(dt, dd)`).allTextContents();
    return Object.fromEntries(cells.flatMap((cell, index) => (index % 2 ? [[cells[index - 1], cell]] : [])));
  }

  /** The log of the one game that this device has saved. */
  savedInputs(): Promise<Input[]> {
    return this.page.evaluate(() => {
      const key = Object.keys(localStorage).find((name) => name.includes(" playing "));
      return JSON.parse(localStorage.getItem(key ?? "") ?? "{}").inputs;
    });
  }

  /** Checks that the screen can be read on a small phone. If SCREENSHOTS names a folder, it saves pictures there. */
  async look(name: string): Promise<void> {
    const { tooSmall, tooWide } = await this.page.evaluate(() => ({
      tooSmall: [...document.querySelectorAll("main *")]
        .filter((part) => Number.parseFloat(getComputedStyle(part).fontSize) < 14 && part.textContent)
        .map((part) => part.textContent),
      tooWide: document.documentElement.scrollWidth > innerWidth,
    }));
    assert.deepEqual({ name, tooSmall, tooWide }, { name, tooSmall: [], tooWide: false });
    const folder = process.env.SCREENSHOTS;
    if (!folder) return;
    // The picture shows the buttons as they are once the screen takes taps.
    const options = {
      animations: "disabled",
      style: "[aria-disabled] button:enabled { opacity: 1 }",
      fullPage: true,
    } as const;
    await this.page.screenshot({ ...options, path: join(folder, `phone-${name}.png`) });
    const others = [
      ["desktop", DESKTOP, 16],
      ["landscape", LANDSCAPE, 16],
      ["large", PHONE, 24],
    ] as const;
    for (const [kind, size, fontPixels] of others) {
      await this.resize(size, fontPixels);
      // A picture of the whole page would reset the browser's font size.
      const fullPage = fontPixels === 16;
      await this.page.screenshot({ ...options, fullPage, path: join(folder, `${kind}-${name}.png`) });
    }
    await this.resize(PHONE);
  }

  /** Sets the window's size, and the browser's font size. */
  async resize(size: typeof PHONE, fontPixels = 16): Promise<void> {
    await this.page.setViewportSize(size);
    const devtools = await this.page.context().newCDPSession(this.page);
    await devtools.send("Page.setFontSizes", { fontSizes: { standard: fontPixels } });
    await this.page.evaluate(() => document.body.offsetHeight);
  }
}
