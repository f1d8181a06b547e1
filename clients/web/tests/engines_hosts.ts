/** Repeats plays on each of the other engines, and says which came out differently. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Play, stateHash } from "./engines_plays.js";
import { UMPIRE } from "./programs.js";
import { folderWith } from "./rules_folder.js";

/** Gives a line for each play that differs. */
export type Engine = (module: string, plays: Play[]) => Promise<string[]>;

/** What a bare shell runs. It prints a line for each play. */
const SHELL_SCRIPT = `
  import factory from "./module.js";
  import { ModulePlay } from "./module_play.js";
  import plays from "./plays.js";
  for (const { key, inputs, trail } of plays) {
    const play = new ModulePlay(() => factory(key), {});
    const states = trail.map(({ at }) => {
      while (inputs[0]?.at <= at) play.apply(inputs.shift());
      play.advance(at);
      return play.state();
    });
    print(JSON.stringify({ outcome: play.finish(), states }));
  }`;

/** Runs the first of these programs that exists, and reads the JSON line that it prints for each play. */
function linesFrom(
  programs: string[],
  words: string[],
  cwd: string,
  count: number,
  remedy: string,
  runner = "",
) {
  for (const program of programs) {
    const { error, stdout, stderr } = spawnSync(program, words, {
      cwd,
      encoding: "utf8",
      env: { ...process.env, UMPIRE_ENGINE: runner },
      maxBuffer: 2 ** 29,
    });
    if (error && "code" in error && error.code === "ENOENT") continue;
    assert.ifError(error);
    const lines = stdout.split("\n").filter((line) => line.startsWith("{"));
    assert.equal(lines.length, count, `${program} didn't finish: ${stderr}${stdout.slice(-1_000)}`);
    return lines.map((line) => JSON.parse(line));
  }
  assert.fail(`can't find ${programs.join(" or ")}. ${remedy}`);
}

function shell(variable: string, names: string[], debianPackage: string): Engine {
  const chosen = process.env[variable];
  const remedy = `Install Debian's ${debianPackage}, or set ${variable} to the program`;
  return async (module, plays) => {
    const folder = await folderWith({
      "main.js": SHELL_SCRIPT,
      "module.js": module,
      "module_play.js": await readFile(new URL("../client/module_play.js", import.meta.url), "utf8"),
      "plays.js": `export default ${JSON.stringify(plays)};`,
    });
    const lines = linesFrom(chosen ? [chosen] : names, ["-m", "main.js"], folder, plays.length, remedy);
    return plays.flatMap(({ seed, outcome, trail }, number) => {
      const found = [lines[number].outcome, lines[number].states.map((state: string) => stateHash(state))];
      const expected = [outcome, trail.map(({ hash }) => hash)];
      return isDeepStrictEqual(found, expected) ? [] : `seed ${seed}: ${JSON.stringify({ found, expected })}`;
    });
  };
}

export const spiderMonkey = shell(
  "SPIDERMONKEY",
  ["js140", "js128", "js115", "js102"],
  "libmozjs-102-dev or a later one",
);
export const javaScriptCore = shell(
  "JAVASCRIPTCORE",
  ["jsc"],
  "libjavascriptcoregtk-4.0-bin or libjavascriptcoregtk-bin",
);

/** Each runner is reached as the service reaches it, through `umpire verify`, and plays many in one process. */
const runner =
  (engine: string): Engine =>
  async (module, plays) => {
    // The files are played in the order of their names, which is another for each engine.
    const nameOf = (seed: string) => stateHash(engine + seed);
    const files = plays.map(({ game, seed, inputs, trail, outcome }) => [
      join("replays", `${nameOf(seed)}.json`),
      JSON.stringify({ rules: 1, game, seed, setup: {}, inputs, claim: { score: outcome.score, trail } }),
    ]);
    const folder = await folderWith({ "module.js": module, ...Object.fromEntries(files) });
    const words = ["verify", "--module", "module.js", "--strict-trail", "--json", "replays"];
    const lines = linesFrom(
      [UMPIRE],
      words,
      folder,
      plays.length,
      "Build it, or set UMPIRE to the program",
      engine,
    );
    const verdicts = new Map(lines.map((line) => [basename(line.file, ".json"), line]));
    return plays.flatMap(({ seed, outcome }) => {
      const verdict = verdicts.get(nameOf(seed));
      const agrees =
        verdict.status === "verified" &&
        !verdict.trail_difference &&
        isDeepStrictEqual(verdict.outcome, outcome);
      return agrees ? [] : `seed ${seed}: ${JSON.stringify({ verdict, expected: outcome })}`;
    });
  };

export const quickJs = runner("embedded");
export const nodeRunner = runner("node");
