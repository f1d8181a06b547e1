/** Each language that is tested, with its programs and its example. */

import { join } from "node:path";
import type { Values } from "./commands.js";
import {
  BUILT,
  CONFORMANCE,
  type CommandLine,
  FLOOD_RUNNER,
  GEMS_RUNNER,
  GODOT,
  ROOT,
  TOOLS,
} from "./programs.js";

/** A game, and a cycle of inputs that earns something in it. Some may be refused. */
export interface Script {
  game: string;
  inputs: [verb: string, values: Values][];
}

export interface Language {
  name: string;
  driver: CommandLine;
  /** Hosts the conformance game. TypeScript has a module instead. */
  runner?: CommandLine;
  example: Script & { runner?: CommandLine };
}

export const MODULES: Record<string, string> = {
  trial: join(CONFORMANCE, "build/trial.js"),
  tiles: join(ROOT, "clients/web/build/modules/tiles.js"),
};

function cycle(game: string, verb: string, argument: string, choices: number, count: number): Script {
  return {
    game,
    inputs: Array.from({ length: count }, (_, index) => [verb, { [argument]: index % choices }]),
  };
}

function csharp(name: string, [runtime, ...options]: [string, ...string[]], gemsRunner?: CommandLine) {
  const driver = [
    join(TOOLS, runtime),
    ...options,
    join(BUILT, "dotnet/bin/Conformance/release/Conformance.dll"),
  ];
  const example = { ...cycle("gems", "tap", "cell", 64, 128), runner: gemsRunner ?? [...driver, "gems"] };
  return { name, driver, runner: [...driver, "trial", "fickle"], example };
}

export const DOTNET = csharp("C# on .NET", ["dotnet"], GEMS_RUNNER);
/** Mono can't run the example's own program, and gives a fault its line only with this option. */
export const MONO = csharp("C# on Mono", ["mono", "--debug"]);

export const GDSCRIPT = {
  name: "GDScript",
  driver: [...GODOT, "--path", join(BUILT, "godot"), "--script", "conformance/driver.gd"],
  runner: [...GODOT, "--main-pack", join(BUILT, "conformance.pck")],
  example: { ...cycle("flood", "paint", "colour", 5, 20), runner: FLOOD_RUNNER },
};

const TYPESCRIPT = {
  name: "TypeScript",
  driver: [process.execPath, join(CONFORMANCE, "build/typescript/driver.js")],
  example: cycle("tiles", "slide", "direction", 4, 40),
};

export const LANGUAGES: Language[] = [TYPESCRIPT, DOTNET, MONO, GDSCRIPT];
