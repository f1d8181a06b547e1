/** The browsers that the tests drive. They are the system's own, found on the path. */

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";
import { PATIENCE_MS } from "./programs.js";

function find(variable: string, ...programs: string[]): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = programs.flatMap((program) => folders.map((folder) => join(folder, program)));
  const path = process.env[variable] ?? candidates.find(existsSync);
  assert.ok(path, `install ${programs[0]}, or set ${variable} to the browser's path`);
  return path;
}

export async function launchChromium() {
  const executablePath = find("CHROMIUM", "chromium");
  const args = ["--disable-gpu", "--disable-quic"];
  const browser = await chromium.launch({ executablePath, args, timeout: PATIENCE_MS });
  after(() => browser.close());
  return browser;
}

/** Playwright needs a patched Firefox of its own. Puppeteer drives a stock one, over WebDriver BiDi. */
export async function launchFirefox() {
  const executablePath = find("FIREFOX", "firefox-esr", "firefox");
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: PATIENCE_MS });
  after(() => browser.close());
  return browser;
}
