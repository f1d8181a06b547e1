/** Makes a module of a game's source: bundles it, refuses or replaces what could differ, and checks the result. */

import { realpath } from "node:fs/promises";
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

const LARGEST_MODULE = 4 * 1024 * 1024;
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
  const bytes = Buffer.byteLength(module);
  if (bytes > LARGEST_MODULE) {
    throw new BuildError([{ text: `its module has ${bytes} bytes, and the most is ${LARGEST_MODULE}` }]);
  }
  return module;
}
