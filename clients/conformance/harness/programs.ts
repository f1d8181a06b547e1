/** The real programs that the tests run. `cargo xtask sdks` builds them, and names them in variables. */

import assert from "node:assert/strict";
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export type CommandLine = readonly string[];

function variable(name: string): string {
  return process.env[name] ?? assert.fail(`${name} is not set. Run these tests with \`cargo xtask sdks\``);
}

export const CONFORMANCE = fileURLToPath(new URL("../../", import.meta.url));
export const ROOT = join(CONFORMANCE, "../..");
export const UMPIRE = variable("UMPIRE");
/** The folder of `dotnet`, `mono` and `godot`. */
export const TOOLS = variable("TOOLS");
export const BUILT = variable("BUILT");
export const GEMS_RUNNER = variable("RUNNER_GEMS").split("\n");
export const FLOOD_RUNNER = variable("RUNNER_FLOOD").split("\n");
export const GODOT = [join(TOOLS, "godot"), "--headless", "--no-header"];

/** Runs a program, and gives what it printed. If it fails, the error has that too. */
export async function run([program = "", ...words]: CommandLine, options: object = {}): Promise<string> {
  try {
    return (await promisify(execFile)(program, words, { ...options, encoding: "utf8" })).stdout;
  } catch (error) {
    if (error instanceof Error && "stdout" in error) error.message += `\n${error.stdout}`;
    throw error;
  }
}

export function asShellText(command: CommandLine): string {
  return command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
}

const scratch = mkdtempSync(join(tmpdir(), "umpire-conformance-"));
const children = new Set<ChildProcess>();
process.once("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
});

// A test file that runs out of time gets this signal, which would skip the handler above.
process.once("SIGTERM", () => process.exit(1));

export function emptyFolder(): string {
  return mkdtempSync(join(scratch, "folder-"));
}

/** A running program that reads and writes lines. */
export class Program {
  readonly #child;
  readonly #lines: AsyncIterator<string>;
  readonly #ended: Promise<unknown[]>;
  #errors = "";

  constructor(
    [program = "", ...words]: CommandLine,
    options: { cwd?: string; env?: NodeJS.ProcessEnv } = {},
  ) {
    this.#child = spawn(program, words, options);
    children.add(this.#child);
    this.#lines = createInterface(this.#child.stdout)[Symbol.asyncIterator]();
    this.#ended = once(this.#child, "close");
    this.#child.stderr.on("data", (text: Buffer) => {
      this.#errors = (this.#errors + text).slice(-4_000);
    });
  }

  async readLine(): Promise<string> {
    const { done, value } = await this.#lines.next();
    if (!done) return value;
    await this.#ended;
    return assert.fail(`the program ended: ${this.#errors}`);
  }

  /** Several calls may be on their way at once, and are answered in order. */
  async exchange<Answer>(request: unknown): Promise<Answer> {
    this.#child.stdin.write(`${JSON.stringify(request)}\n`);
    return JSON.parse(await this.readLine());
  }

  /** Closes its input, and gives its exit status. */
  async finish(): Promise<unknown> {
    this.#child.stdin.end();
    return (await this.#ended)[0];
  }

  async kill(): Promise<void> {
    this.#child.kill("SIGKILL");
    await this.#ended;
  }
}
