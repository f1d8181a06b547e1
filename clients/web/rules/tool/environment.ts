/** Writes the code that comes before a game in its module: the runtime, and the game's globals. Only what is used is in it. */

import * as ownMath from "../runtime/math/index.js";
import type { BuiltIn } from "./built_ins.js";
import { bundleOwn } from "./bundle.js";
import { EXACT_MATH, GLOBAL_OBJECT, STANDARD } from "./globals.js";
import type { Needs } from "./rewrite.js";

const FOUND_IN_GLOBAL_OBJECT = [...GLOBAL_OBJECT, "Function"];

/** What rewritten code may call, by the runtime's file that has it. */
const HELPERS = {
  limits: ["rethrowLimit"],
  long_calls: ["takingList"],
  methods: ["has", "method", "methodTakingList", "read", "replace"],
  number_text: ["add", "spelled", "toText"],
  refuse: ["refuse"],
};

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
    Date: "stoppedDate(key)",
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
    import * as math from "umpire-rules:runtime/math/index.js";
    import { setReplacements } from "umpire-rules:runtime/methods.js";
    import { stoppedDate } from "umpire-rules:runtime/stopped_clock.js";
    import { structuredClone } from "umpire-rules:runtime/structured_clone.js";
    seed(key);
    __umpire.makeInstance = makeInstance;
    __umpire.globals = ${needsAll ? `makeGlobalObject({ ${STANDARD}, ${standIns} })` : `{ ${standIns} }`};
    ${helpersFor(needs.helpers)}
    ${needs.helpers.some((name) => HELPERS.methods.includes(name)) ? replacementsFor(needs.builtIns) : ""}`);
}

function helpersFor(needed: string[]): string {
  const lines = Object.entries(HELPERS).flatMap(([file, names]) =>
    names
      .filter((name) => needed.includes(name))
      .map(
        (name) => `import { ${name} } from "umpire-rules:runtime/${file}.js"; __umpire.${name} = ${name};`,
      ),
  );
  return lines.join("\n");
}

function replacementsFor(builtIns: BuiltIn[]): string {
  const imports: string[] = [];
  const owners = new Map<string, string[]>();
  for (const { owner, key, replacement } of builtIns) {
    const local = replacement ? `replacement${imports.length}` : "undefined";
    if (replacement) {
      const [file, name] = replacement;
      imports.push(`import { ${name} as ${local} } from "umpire-rules:runtime/${file}.js";`);
    }
    owners.set(key, [...(owners.get(key) ?? []), `[${owner}, ${local}]`]);
  }
  const entries = [...owners].map(([key, pairs]) => `[${JSON.stringify(key)}, [${pairs}]]`);
  return `${imports.join("\n")} setReplacements(new Map([\n${entries.join(",\n")}\n]));`;
}

/** Declares each global that isn't standard, which hides the host's. One that has no stand-in is undefined. */
export function declarationsFor(needs: Needs): string {
  return `let { ${needs.globals.filter((name) => !STANDARD.includes(name)).join(", ")} } = __umpire.globals;`;
}
