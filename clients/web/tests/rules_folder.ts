/** Builds small games with the real tool, in a folder that lasts until the file's tests end. */

import { execFile } from "node:child_process";
import { cp, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import type { Instance } from "../rules/runtime/instance.js";
import { PACKAGE } from "./programs.js";

/** The key of `rhythm/chart` on seed 1, from docs/random-streams.md. */
export const KEY = wordsOf(
  Buffer.from("d11925ad1ba62438b8a48305e4136593ef22e4a3008129d9a44e07b2e24d030f", "hex"),
);

const tool: typeof import("../dist/rules/tool/build.js") = await importBuilt("rules/tool/build.js");
const root = await mkdtemp(join(tmpdir(), "umpire-rules-"));
after(() => rm(root, { recursive: true }));

/** Imports a file of the package that is not one of its exports. */
export function importBuilt(path: string) {
  return import(pathToFileURL(join(PACKAGE, "dist", path)).href);
}

export function wordsOf(key: Uint8Array): number[] {
  return Array.from({ length: 8 }, (_, index) => Buffer.from(key).readUInt32LE(4 * index));
}

/** A new folder that holds these files. */
export async function folderWith(files: Record<string, string> = {}): Promise<string> {
  const folder = await mkdtemp(join(root, "game-"));
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), text);
  }
  return folder;
}

/** Checks a folder's TypeScript as a studio's strict compiler would. */
export async function checkTypes(cwd: string): Promise<void> {
  const paths = { "umpire-web/rules": [join(PACKAGE, "dist/rules/index.d.ts")] };
  await writeFile(
    join(cwd, "tsconfig.json"),
    JSON.stringify({ compilerOptions: { strict: true, noEmit: true, paths } }),
  );
  await promisify(execFile)(join(PACKAGE, "node_modules/.bin/tsc"), [], { cwd });
}

/** A game's source. `fields` replace those of a game that does nothing, and `before` begins on line 2. */
export function gameWith(fields: string, before = ""): string {
  return `import { defineGame, InvalidInput } from "umpire-web/rules";
${before}
export default defineGame({
  ...{ name: "test", inputs: { go: {} }, init: () => ({}), apply() {}, outcome: () => ({ score: 0 }) },
  ${fields}
});`;
}

/** Builds `game.ts`. A `BuildError` is thrown on. */
export async function moduleOf(source: string, others = {}, allowed: string[] = []): Promise<string> {
  return tool.buildModule(join(await folderWith({ "game.ts": source, ...others }), "game.ts"), allowed);
}

/** Builds `game.ts` as a studio would, after installing a package and allowing it. */
export async function moduleUsing(library: string, source: string): Promise<string> {
  const folder = await folderWith({ "game.ts": source });
  const installed = join("node_modules", library);
  await cp(join(PACKAGE, installed), join(folder, installed), { recursive: true });
  return tool.buildModule(join(folder, "game.ts"), [library]);
}

export async function factoryOf(module: string): Promise<(key: number[]) => Instance> {
  return (await import(`data:text/javascript;base64,${Buffer.from(module).toString("base64")}`)).default;
}

/** An instance that has been given an empty setup. */
export async function started(source: string, others = {}, allowed: string[] = []): Promise<Instance> {
  const instance = (await factoryOf(await moduleOf(source, others, allowed)))(KEY);
  instance.init("{}");
  return instance;
}

/** The value of an expression inside a module's `init`, where `random` is in scope. */
export async function evaluate(expression: string, before = "", others = {}, allowed: string[] = []) {
  const source = gameWith(`init: ({ random }) => ({ value: ${expression} })`, before);
  return ((await started(source, others, allowed)).view() as { value: unknown }).value;
}
