/** Makes a module of a game's source: bundles it, refuses or replaces what could differ, and checks the result. */

import { realpath } from "node:fs/promises";
import { deflateRawSync } from "node:zlib";
import MagicString from "magic-string";
import { BuildError } from "./build_error.js";
import { bundleGame } from "./bundle.js";
import { mistakesInDefinition } from "./definition.js";
import { declarationsFor, runtimeFor } from "./environment.js";
import { loadDefinition } from "./load.js";
import { findRefusals } from "./refusals.js";
import { rewrite } from "./rewrite.js";
import { inlineComment, mapEdited } from "./source_map.js";
import { Syntax } from "./syntax.js";

/** The service's limits, from docs/modules.md. */
const MOST_BYTES = 1024 * 1024;
const MOST_DEFLATED_BYTES = 480 * 1024;
const HEADER = "// umpire-rules 1\nexport default function (key) {\n";

/** Gives the module's text, or throws a `BuildError`. `allowed` is the list that `--allow` gives. */
export async function buildModule(file: string, allowed: string[] = []): Promise<string> {
  const bundle = await bundleGame(await realpath(file));
  const syntax = new Syntax(bundle);
  const refusals = findRefusals(syntax, allowed);
  if (refusals.length > 0) throw new BuildError(refusals);

  const code = new MagicString(bundle.code);
  const needs = rewrite(syntax, code);
  // The runtime and the game each get a scope, so that the runtime sees the engine's globals and the game doesn't.
  const runtime = `const __umpire = {};\n(() => {\n${await runtimeFor(needs)}})();\n`;
  code.prepend(`${HEADER}${runtime}(() => {\n${declarationsFor(needs)}\n`);
  code.append("})();");
  const map = mapEdited(code, bundle.map);

  const body = code.toString().slice(HEADER.length);
  const mistakes = [...mistakesInDefinition(loadDefinition(body, HEADER.split("\n").length, map))];
  if (mistakes.length > 0) throw new BuildError(mistakes.map((text) => ({ text })));

  const footer = "return __umpire.makeInstance(__umpire.game, __umpire.InvalidInput);\n}";
  const module = `${code}\n${footer}\n${inlineComment(map)}\n`;
  checkSize(Buffer.byteLength(module), MOST_BYTES, "bytes");
  checkSize(deflateRawSync(module, { level: 9 }).length, MOST_DEFLATED_BYTES, "bytes when deflated");
  return module;
}

function checkSize(size: number, most: number, unit: string): void {
  if (size > most)
    throw new BuildError([{ text: `its module has ${size} ${unit}, and the most is ${most}` }]);
}
