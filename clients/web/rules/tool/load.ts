/** Evaluates a game's top-level code once, away from this tool's own globals, to get its definition. */

import { runInNewContext } from "node:vm";
import type { TraceMap } from "@jridgewell/trace-mapping";
import { BuildError } from "./build_error.js";
import { STANDARD } from "./globals.js";
import { placeAt } from "./source_map.js";

const TIMEOUT_MS = 10_000;
const FILENAME = "umpire-module";

/** This makes an error of adding to a built-in object, even through a variable, which reading the code can't see. */
const GUARD = `for (const builtIn of [Function, ${STANDARD}]) [builtIn, builtIn?.prototype].forEach(Object.preventExtensions);`;

/** `body` is the text of a module's factory, without its last statement. It begins on line `firstLine` of the module. */
export function loadDefinition(body: string, firstLine: number, map: TraceMap): unknown {
  const script = `"use strict"; ${GUARD} (function (key) {\n${body}\nreturn __umpire.game; })([0, 0, 0, 0, 0, 0, 0, 0])`;
  try {
    return runInNewContext(
      script,
      {},
      { filename: FILENAME, lineOffset: firstLine - 2, timeout: TIMEOUT_MS },
    );
  } catch (error) {
    const frames = String(Object(error).stack).matchAll(new RegExp(`${FILENAME}:(\\d+):(\\d+)`, "g"));
    const places = [...frames].map(([, line, column]) =>
      placeAt(map, { line: Number(line), column: Number(column) - 1 }),
    );
    throw new BuildError([{ place: places.find(Boolean), text: `loading it failed: ${String(error)}` }]);
  }
}
