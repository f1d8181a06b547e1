/** Edits a bundle so that it reaches the module's own methods, and says what it needs of the runtime. */

import type { AnyNode } from "acorn";
import type MagicString from "magic-string";
import type { BuiltIn } from "./built_ins.js";
import { wrap } from "./edits.js";
import { isProvided } from "./globals.js";
import { isClassTest } from "./refusals.js";
import { MemberRewriter } from "./rewrite_members.js";
import { rewriteRefused } from "./rewrite_refused.js";
import { TextRewriter } from "./rewrite_text.js";
import { keyOf, type Syntax } from "./syntax.js";

/** Other globals are hidden by declaring them, which strict code may not do with these. */
const UNDECLARABLE = ["eval", "arguments"];

export interface Needs {
  /** Every global name that is used. */
  globals: string[];
  /** The members of `Math` that are used, or undefined if it is passed around, so that any could be. */
  math: string[] | undefined;
  builtIns: BuiltIn[];
  /** The members of `__umpire` that are called. */
  helpers: string[];
}

/** `faults` gives the reason against each node that must throw if it is run. */
export function rewrite(syntax: Syntax, code: MagicString, faults: Map<AnyNode, string>): Needs {
  const globals = [...syntax.globals].filter(({ name }) => name !== "__umpire");
  for (const node of globals) {
    const isAbsent = !isProvided(node.name) && node.name !== "Function";
    if (isAbsent && isClassTest(syntax, node)) code.update(node.start, node.end, "(class {})");
    else if (UNDECLARABLE.includes(node.name)) code.update(node.start, node.end, "undefined");
  }

  const members = new MemberRewriter(syntax, code);
  const texts = new TextRewriter(syntax, code);
  for (const node of syntax.nodes) {
    members.rewrite(node);
    texts.rewrite(node);
    if (node.type === "CatchClause") {
      // The game's own clause is left whole inside a new one, whatever its parameter is.
      wrap(code, node, "catch (__caught) { __umpire.rethrowLimit(__caught); try { throw __caught; } ", " }");
    }
    const reason = faults.get(node);
    if (reason) rewriteRefused(syntax, code, node, reason);
  }

  const math = globals.filter(({ name }) => name === "Math").map((node) => keyOf(syntax.memberOf(node)));
  return {
    globals: [...new Set(globals.map(({ name }) => name))]
      .filter((name) => !UNDECLARABLE.includes(name))
      .sort(),
    math: math.every((key) => key !== undefined) ? math : undefined,
    builtIns: [...members.reached],
    helpers: [...new Set(code.toString().match(/(?<=__umpire\.)\w+/g))],
  };
}
