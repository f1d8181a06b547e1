/** A throwaway Umpire for a studio's own tests. It is for Node only. docs/clients.md is the manual. */

import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import type { Goods } from "./generated/schemas.js";

export interface SandboxOptions {
  /** The `umpire` program: by default the one that the variable `UMPIRE` names, or else the one on the `PATH`. */
  program?: string;
  /** The path of a config file. */
  config?: string;
  /** The paths of modules to publish, in order. */
  modules?: readonly string[];
  /** Where the clock begins, in Unix milliseconds: 2027-01-15T12:00:00Z by default, as in a scenario. */
  now?: number;
}

/** What a `Client` needs to play in the sandbox, by its clock. */
export interface SandboxLogin {
  url: string;
  player: string;
  token: string;
  sandboxNow: () => number;
}

export interface Sandbox {
  readonly url: string;
  /** The sandbox's time, which stands still until `advance` moves it. */
  now(): number;
  advance(ms: number): void;
  /** Signs a player in. Give the result to `new Client`. */
  login(player: string): Promise<SandboxLogin>;
  /** A token for your backend's tests, or for a member of staff. */
  token(role: "backend" | "support" | "admin"): Promise<string>;
  grant(player: string, goods: Goods): Promise<void>;
  /** Runs `umpire ledger` on the sandbox, and gives what it printed. */
  ledger(...words: string[]): Promise<string>;
  /** Ends the service, and deletes its ledger. */
  stop(): Promise<void>;
}

const NOON = Date.UTC(2027, 0, 15, 12);
/** Enough of the service's log to say why it didn't start. */
const KEPT_LOG_CHARACTERS = 4_000;

/** Starts a real service on a free port of loopback, with a new ledger. */
export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const { program = process.env.UMPIRE || "umpire", config, modules = [] } = options;
  const data = await mkdtemp(join(tmpdir(), "umpire-sandbox-"));
  const serve = ["serve", "--sandbox", "--data", data, "--listen", "127.0.0.1:0"];
  const service = spawn(program, config === undefined ? serve : [...serve, "--config", config]);
  const closed = new Promise((resolve) => service.once("close", resolve));
  const kill = (): boolean => service.kill("SIGKILL");
  // A test runner may exit with no call of `stop`.
  process.once("exit", kill);
  const stop = async (): Promise<void> => {
    process.off("exit", kill);
    kill();
    await closed;
    await rm(data, { recursive: true, force: true });
  };
  const run = async (...words: string[]): Promise<string> => {
    const limit = { maxBuffer: Number.POSITIVE_INFINITY };
    return (await promisify(execFile)(program, words, limit)).stdout.trim();
  };

  try {
    const sandbox = operate(await urlOf(service, program), options.now ?? NOON, data, run);
    for (const module of modules) await sandbox.ledger("publish", module, "--reason", "For a test");
    return { ...sandbox, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Waits for the URL that the service prints once it is ready. */
function urlOf(service: ChildProcess, program: string): Promise<string> {
  let log = "";
  service.stderr?.on("data", (text: Buffer) => {
    log = (log + text).slice(-KEPT_LOG_CHARACTERS);
  });
  return new Promise((resolve, reject) => {
    if (service.stdout) createInterface(service.stdout).once("line", resolve);
    once(service, "close").then(
      () => reject(new Error(`the sandbox didn't start: ${log.trim()}`)),
      (cause: unknown) =>
        reject(new Error(`can't run ${program}: install Umpire, or give its path as \`program\``, { cause })),
    );
  });
}

function operate(
  url: string,
  beginning: number,
  data: string,
  run: (...words: string[]) => Promise<string>,
): Omit<Sandbox, "stop"> {
  let now = beginning;
  let grants = 0;
  const sandboxNow = (): number => Math.round(now);
  const token: Sandbox["token"] = (role) => run("token", "--data", data, "--staff", role, "--role", role);
  return {
    url,
    token,
    now: sandboxNow,
    advance(ms) {
      now += ms;
    },
    async login(player) {
      return { url, player, sandboxNow, token: await run("token", "--data", data, `--player=${player}`) };
    },
    async grant(player, goods) {
      const body = JSON.stringify({ ...goods, request_id: `sandbox-${++grants}`, reason: "For a test" });
      const headers = { Authorization: `Bearer ${await token("admin")}`, "Umpire-Now": String(sandboxNow()) };
      const path = `/v1/players/${encodeURIComponent(player)}/grants`;
      const answer = await fetch(url + path, { method: "POST", headers, body });
      const text = await answer.text();
      if (!answer.ok) throw new Error(`the grant was refused: ${text}`);
    },
    ledger: (...words) => run("ledger", "--data", data, "--now", String(sandboxNow()), ...words),
  };
}
