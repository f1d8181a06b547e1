/** Turns what an allowed library would have been refused for into code that throws if it is run. */

import type { AnyNode } from "acorn";
import type MagicString from "magic-string";
import { LAST_MATCH } from "./built_ins.js";
import { keyOf, type Syntax } from "./syntax.js";

export function rewriteRefused(syntax: Syntax, code: MagicString, node: AnyNode, reason: string): void {
  const fault = `__umpire.refuse(${JSON.stringify(reason)})`;
  if ("async" in node) {
    // An async function would turn the error into a promise. A method has its keyword in front of its node.
    const isMethod = !code.original.startsWith("async", node.start);
    const keyword = code.original.indexOf("async", isMethod ? syntax.parentOf(node)?.start : node.start);
    code.update(keyword, keyword + "async".length, "");
    code.overwrite(node.body.start, node.body.end, node.expression ? fault : `{ ${fault}; }`);
  } else {
    // Libraries look at methods that they never call.
    const key = keyOf(node);
    const isMethod = key !== undefined && !LAST_MATCH.includes(key);
    code.overwrite(node.start, node.end, isMethod ? `(() => ${fault})` : `(${fault})`);
  }
}
