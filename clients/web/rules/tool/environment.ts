/** Writes the code that comes before a game in its module: the runtime, and the game's globals. Only what is used is in it. */

import * as ownMath from "../runtime/math/index.js";
import { bundleOwn } from "./bundle.js";
import { EXACT_MATH, GLOBAL_OBJECT, STANDARD } from "./globals.js";
import type { Needs } from "./rewrite.js";

const FOUND_IN_GLOBAL_OBJECT = [...GLOBAL_OBJECT, "Function"];

/** A script that fills `__umpire`. It takes the stream's key from `key`. */
export function runtimeFor(needs: Needs): Promise<string> {
  const needsAll = needs.globals.some((name) => FOUND_IN_GLOBAL_OBJECT.includes(name));
  const isNeeded = (name: string) => needsAll || needs.globals.includes(name);
  const isNeededOfMath = (name: string) => needsAll || (needs.math?.includes(name) ?? true);
  const math = [
    ...EXACT_MATH.filter(isNeededOfMath).map((name) => `${name}: Math.${name}`),
    ...Object.keys(ownMath)
      .filter(isNeededOfMath)
      .map((name) => `${name}: math.${name}`),
  ];
  const standIns = Object.entries({
    Math: `{ ${math} }`,
    Date: "StoppedDate",
    console: "console",
    structuredClone: "structuredClone",
  })
    .filter(([name]) => isNeeded(name))
    .map(([name, value]) => `${name}: ${value}`);
  return bundleOwn(`
    import { seed } from "umpire-rules:runtime/chance.js";
    import { console } from "umpire-rules:runtime/console.js";
    import { makeGlobalObject } from "umpire-rules:runtime/global_object.js";
    import { makeInstance } from "umpire-rules:runtime/instance.js";
    import { rethrowLimit } from "umpire-rules:runtime/limits.js";
    import * as math from "umpire-rules:runtime/math/index.js";
    import { method, read, replace } from "umpire-rules:runtime/methods.js";
    import { StoppedDate } from "umpire-rules:runtime/stopped_clock.js";
    import { structuredClone } from "umpire-rules:runtime/structured_clone.js";
    seed(key);
    __umpire.makeInstance = makeInstance;
    __umpire.globals = ${needsAll ? `makeGlobalObject({ ${STANDARD}, ${standIns} })` : `{ ${standIns} }`};
    ${needs.catches ? "__umpire.rethrowLimit = rethrowLimit;" : ""}
    ${needs.methods ? "Object.assign(__umpire, { method, read, replace });" : ""}`);
}

/** Declares each global that isn't standard, which hides the host's. One that has no stand-in is undefined. */
export function declarationsFor(needs: Needs): string {
  return `let { ${needs.globals.filter((name) => !STANDARD.includes(name)).join(", ")} } = __umpire.globals;`;
}
