#!/usr/bin/env node
/** The `umpire-rules` command. It exits with 1 if the work fails, and with 2 if it is called wrongly. */

import { existsSync } from "node:fs";
import { mkdir, realpath, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { buildModule } from "./build.js";
import { BuildError } from "./build_error.js";
import { mistakesInName } from "./definition.js";
import { starterConfig, starterGame } from "./template.js";

const USAGE = `Usage:
  umpire-rules new NAME              Writes NAME.ts, a puzzle to start from, and umpire.toml, which pays for it
  umpire-rules build FILE -o MODULE  Bundles a game's .ts or .js file into one module

Options of build:
  --allow PACKAGE  Accepts a library that has code which rules can't use. Its clock stands still,
                   at a time that follows from the seed. The other globals are undefined, and
                   running the rest of that code is a fault. Repeat it for each library`;

const CONFIG = "umpire.toml";

class UsageError extends Error {}

async function startGame(name: string): Promise<void> {
  const [mistake] = mistakesInName(name);
  if (mistake) throw new Error(mistake);
  const file = `${name}.ts`;
  if (existsSync(file)) throw new Error(`${file} already exists. Choose another name, or move that file`);
  await writeFile(file, await starterGame(name), { flag: "wx" });
  if (existsSync(CONFIG)) {
    console.log(`Wrote ${file}. ${CONFIG} is unchanged: add [games.${name}] to it, to pay for the game.`);
  } else {
    await writeFile(CONFIG, starterConfig(name), { flag: "wx" });
    console.log(`Wrote ${file} and ${CONFIG}.`);
  }
  console.log(`Next, build the game, publish it, and have a bot play it. Run these one at a time:
  npx umpire-rules build ${file} -o ${name}.module.js
  umpire serve --data ledger --config ${CONFIG} &
  umpire ledger publish ${name}.module.js --data ledger --reason "the first version"
  umpire game play ${name} --data ledger --player ada`);
}

async function buildGame(file: string, output: string, allowed: string[]): Promise<void> {
  if (!existsSync(file) || !(await stat(file)).isFile()) throw new Error(`there is no file ${file}`);
  if (existsSync(output) && (await realpath(output)) === (await realpath(file))) {
    throw new Error(`the module would overwrite its source, ${file}. Give -o another name`);
  }
  try {
    const module = await buildModule(file, allowed);
    await mkdir(dirname(output), { recursive: true });
    await writeFile(output, module);
    console.log(`Built ${output}: ${Buffer.byteLength(module)} bytes`);
  } catch (error) {
    if (!(error instanceof BuildError)) throw error;
    const lines = error.problems.map(({ place, text }) =>
      place ? `${join(dirname(file), place.file)}:${place.line}: ${text}` : `${file}: ${text}`,
    );
    throw new Error(`can't build ${file}\n${[...new Set(lines)].join("\n")}`);
  }
}

function readArguments() {
  const options = {
    output: { type: "string", short: "o" },
    allow: { type: "string", multiple: true },
    help: { type: "boolean", short: "h" },
  } as const;
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}

async function run(): Promise<void> {
  const { values, positionals } = readArguments();
  const [command, subject, ...extra] = positionals;
  if (values.help) return console.log(USAGE);
  if (extra.length > 0) throw new UsageError(`"${extra[0]}" is one argument too many`);
  switch (command) {
    case "new":
      if (!subject || values.output || values.allow)
        throw new UsageError("new takes a name, and nothing else");
      return startGame(subject);
    case "build":
      if (!subject || !values.output)
        throw new UsageError("build needs a file, and -o with the module's name");
      return buildGame(subject, values.output, values.allow ?? []);
    default:
      throw new UsageError(command ? `there is no command "${command}"` : "it needs a command");
  }
}

try {
  await run();
} catch (error) {
  console.error(`umpire-rules: ${(error as Error).message}`);
  if (error instanceof UsageError) console.error(USAGE);
  process.exitCode = error instanceof UsageError ? 2 : 1;
}
