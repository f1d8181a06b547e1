/** The browsers that the tests drive. They are the system's own, found on the path. */

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { type BrowserContextOptions, chromium } from "playwright-core";
import puppeteer from "puppeteer-core";
import { PATIENCE_MS } from "./programs.js";

function find(variable: string, ...programs: string[]): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = programs.flatMap((program) => folders.map((folder) => join(folder, program)));
  const path = process.env[variable] ?? candidates.find(existsSync);
  assert.ok(path, `install ${programs[0]}, or set ${variable} to the browser's path`);
  return path;
}

function chromiumOptions() {
  return {
    executablePath: find("CHROMIUM", "chromium"),
    args: ["--disable-gpu", "--disable-quic"],
    timeout: PATIENCE_MS,
  };
}

export async function launchChromium() {
  const browser = await chromium.launch(chromiumOptions());
  after(() => browser.close());
  return browser;
}

/** A Chromium whose user has forbidden sites to keep any data. Its profile goes in `folder`. */
export async function launchWithStorageBlocked(folder: string, options: BrowserContextOptions) {
  const BLOCK = 2;
  const preferences = { profile: { default_content_setting_values: { cookies: BLOCK } } };
  await mkdir(join(folder, "Default"), { recursive: true });
  await writeFile(join(folder, "Default/Preferences"), JSON.stringify(preferences));
  return chromium.launchPersistentContext(folder, { ...chromiumOptions(), ...options });
}

/** Playwright needs a patched Firefox of its own. Puppeteer drives a stock one, over WebDriver BiDi. */
export async function launchFirefox() {
  const executablePath = find("FIREFOX", "firefox-esr", "firefox");
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: PATIENCE_MS });
  after(() => browser.close());
  return browser;
}
