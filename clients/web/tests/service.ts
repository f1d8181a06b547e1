/** A service that a test can kill and start again, on the same port. */

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { UMPIRE, umpire } from "./programs.js";

export async function kill(child: ChildProcess): Promise<void> {
  const ended = once(child, "exit");
  if (child.kill("SIGKILL")) await ended;
}

/** `files` go beside the ledger, and must include `umpire.toml`. */
export async function startService(files: Record<string, string>, ...options: string[]) {
  const folder = await mkdtemp(join(tmpdir(), "umpire-web-"));
  for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), text);
  let child: ChildProcess;
  const start = async (address: string): Promise<string> => {
    const words = ["serve", "--data", "ledger", "--config", "umpire.toml", "--listen", address, ...options];
    const started = spawn(UMPIRE, words, { cwd: folder, stdio: ["ignore", "pipe", "ignore"] });
    child = started;
    const failed = once(started, "exit").then(() => Promise.reject(new Error("the service ended")));
    return (await Promise.race([once(createInterface(started.stdout), "line"), failed]))[0];
  };
  const url = await start("127.0.0.1:0");
  after(async () => {
    await kill(child);
    await rm(folder, { recursive: true });
  });
  return {
    url,
    folder,
    /** Runs a command of `umpire` on the ledger. */
    run: async (...words: string[]) => (await umpire(...words, "--data", join(folder, "ledger"))).trim(),
    async restart() {
      await kill(child);
      await start(new URL(url).host);
    },
  };
}
