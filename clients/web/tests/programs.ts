/** The real programs that the tests run. `cargo xtask web --test` builds them. */

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { startHost } from "../arcade/host.js";

export const PACKAGE = fileURLToPath(new URL("../../", import.meta.url));
export const ROOT = join(PACKAGE, "../..");
export const UMPIRE = process.env.UMPIRE ?? join(ROOT, "target/debug/umpire");
export const PARITY = process.env.PARITY ?? join(ROOT, "target/debug/examples/parity");
export const NOON = Date.UTC(2030, 0, 1, 12);
export const SEED = "7".padStart(64, "0");
export const DAY_MS = 86_400_000;
/** For waits that only a failing test sits out. */
export const PATIENCE_MS = 180_000;

/** Runs `umpire`, and gives what it printed. */
export async function umpire(...words: string[]): Promise<string> {
  return (await promisify(execFile)(UMPIRE, words)).stdout;
}

/**
 * A service and an arcade that last until the file's tests end, and a folder that does too. `prepare` may put a ledger
 * in place first, `config` is more of the service's config, and each player gets the `gift`.
 */
export async function throwawayHost(
  prepare?: (ledger: string) => Promise<unknown>,
  config = "",
  gift?: Record<string, number>,
) {
  const folder = await mkdtemp(join(tmpdir(), "umpire-web-"));
  const ledger = join(folder, "ledger");
  await prepare?.(ledger);
  const host = await startHost({
    program: UMPIRE,
    folder,
    port: 0,
    sandbox: true,
    config,
    ...(gift && { gift }),
  });
  after(async () => {
    await host.close();
    await rm(folder, { recursive: true });
  });
  /** Runs a `ledger` command, at noon. */
  const support = (...words: string[]) =>
    umpire("ledger", ...words, "--data", ledger, "--now", new Date(NOON).toISOString(), "--reason", "a test");
  return { ...host, folder, ledger, support };
}

/** Waits for a condition. */
export async function until(holds: () => unknown): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  while (!(await holds())) {
    assert.ok(performance.now() < deadline, `it never came true that ${holds}`);
    await sleep(20);
  }
}
