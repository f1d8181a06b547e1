/** The real programs that the tests run. `cargo xtask web --test` builds them. */

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { type Host, startHost } from "../arcade/host.js";

export const PACKAGE = fileURLToPath(new URL("../../", import.meta.url));
export const ROOT = join(PACKAGE, "../..");
export const UMPIRE = process.env.UMPIRE ?? join(ROOT, "target/debug/umpire");
export const PARITY = process.env.PARITY ?? join(ROOT, "target/debug/examples/parity");
export const NOON = Date.UTC(2030, 0, 1, 12);
export const SEED = "7".padStart(64, "0");

/** A service and an arcade that last until the file's tests end, and a folder that does too. */
export async function throwawayHost(): Promise<Host & { folder: string }> {
  const folder = await mkdtemp(join(tmpdir(), "umpire-web-"));
  const host = await startHost({ program: UMPIRE, folder, port: 0, sandbox: true });
  after(async () => {
    await host.close();
    await rm(folder, { recursive: true });
  });
  return { ...host, folder };
}
