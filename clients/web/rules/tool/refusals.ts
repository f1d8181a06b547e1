/** Finds what could differ between engines or replays, and has no replacement. It sees only code that survived tree-shaking. */

import type { AnyNode, Identifier } from "acorn";
import type { Problem } from "./build_error.js";
import { GLOBAL_OBJECT, isProvided, NO_ASYNC, reasonAgainst, STANDARD } from "./globals.js";
import { keyOf, type Syntax, textOf } from "./syntax.js";

const LOCALE_METHOD = /^(localeCompare|toLocale(|Date|Time)String|toLocale(Lower|Upper)Case)$/;
/** The functions of `Object` and `Reflect` that change their first argument. */
const CHANGER =
  /^(assign|definePropert(y|ies)|deleteProperty|set|setPrototypeOf|freeze|seal|preventExtensions)$/;
/** Asking whether one of these exists is no sign that a file can do without it. */
const ALWAYS_THERE = ["Date", "eval", "Function"];

/** `allowed` names the packages that may mention a host's globals, which the module hides from them. */
export function findRefusals(syntax: Syntax, allowed: string[]): Problem[] {
  const fileAndName = (node: Identifier) => `${syntax.placeOf(node)?.file}:${node.name}`;
  // A file that asks `typeof window` is ready for the answer "undefined", which a module gives on every engine.
  const tests = [...syntax.globals].filter(
    (node) => isTested(syntax, node) && !ALWAYS_THERE.includes(node.name),
  );
  const tested = new Set(tests.map(fileAndName));

  const problems: Problem[] = [];
  const waivable = new Set<string>();
  for (const node of syntax.nodes) {
    const isGlobal = node.type === "Identifier" && syntax.globals.has(node);
    const text = isGlobal ? refuseGlobal(syntax, node) : refuseSyntax(syntax, node);
    const place = text && syntax.placeOf(node);
    if (!place || syntax.isNeverRun(node)) continue;
    if (isGlobal && isHidden(syntax, node)) {
      const library = libraryOf(syntax, node);
      if (tested.has(fileAndName(node)) || (library && allowed.includes(library))) continue;
      if (library) waivable.add(library);
    }
    problems.push({ place, text });
  }
  if (waivable.size > 0) {
    const flags = [...waivable].map((library) => `--allow ${library}`).join(" ");
    problems.push({ text: `if the rules don't depend on those lines of its libraries, build with ${flags}` });
  }
  return problems;
}

/** Whether the module hides the host's global of this name. Only `Function.prototype` shows through. */
function isHidden(syntax: Syntax, node: Identifier): boolean {
  return node.name === "Function" ? keyOf(syntax.memberOf(node)) !== "prototype" : !isProvided(node.name);
}

function refuseGlobal(syntax: Syntax, node: Identifier): string | undefined {
  const { name } = node;
  if (GLOBAL_OBJECT.includes(name)) return refuseMemberOfGlobalObject(syntax, node);
  if (STANDARD.includes(name)) return refuseChange(syntax, node, name);
  if (isProvided(name) || isTested(syntax, node) || isClassTest(syntax, node)) return undefined;
  if (name === "Function") {
    const key = keyOf(syntax.memberOf(node));
    if (key === "prototype" || key === "toString") return refuseChange(syntax, node, name);
    if (textOf(syntax.argumentsTo(node)?.[0]) === "return this") return undefined;
  }
  const reason = reasonAgainst(name) ?? "it is not declared, and not a global that every engine has";
  return `${name} can't be used: ${reason}`;
}

function refuseMemberOfGlobalObject(syntax: Syntax, node: Identifier): string | undefined {
  const member = syntax.memberOf(node);
  const name = keyOf(member);
  if (!member || !name) return undefined;
  if (STANDARD.includes(name)) return refuseChange(syntax, member, name);
  // Libraries read these to see whether they exist, and find nothing but a stopped clock.
  if (isTested(syntax, member) || libraryOf(syntax, node)) return undefined;
  const reason = reasonAgainst(name);
  return reason && `${name} can't be used: ${reason}`;
}

/** A page shares its built-in objects with the module, so a change to one would outlive the play. */
function refuseChange(syntax: Syntax, builtIn: AnyNode, name: string): string | undefined {
  const member = syntax.memberOf(builtIn);
  const target = member && keyOf(member) === "prototype" ? member : builtIn;
  const written = syntax.isWritten(syntax.memberOf(target) ?? target);
  if (!written && !isGivenToChanger(syntax, target)) return undefined;
  return `${name} can't be changed: the page shares it. Write a function instead`;
}

function isGivenToChanger(syntax: Syntax, node: AnyNode): boolean {
  const call = syntax.parentOf(node);
  if (call?.type !== "CallExpression" || call.arguments[0] !== node) return false;
  if (call.callee.type !== "MemberExpression" || call.callee.object.type !== "Identifier") return false;
  return ["Object", "Reflect"].includes(call.callee.object.name) && CHANGER.test(keyOf(call.callee) ?? "");
}

function refuseSyntax(syntax: Syntax, node: AnyNode): string | undefined {
  const isAsync = ("async" in node && node.async) || ("await" in node && node.await);
  if (isAsync || node.type === "AwaitExpression" || keyOf(node) === "fromAsync") {
    return `async code can't be used: ${NO_ASYNC}`;
  }
  switch (node.type) {
    case "ImportExpression":
      return "import() can't be used: a module is one file. Use an import statement";
    case "MetaProperty":
      return node.meta.name === "import" ? "import.meta can't be used: each host has its own" : undefined;
    case "Identifier":
      // This is esbuild's name for a `require` that it couldn't follow. Libraries try those, and catch the error.
      return node.name === "__require" && syntax.argumentsTo(node) && !libraryOf(syntax, node)
        ? "this require can't be bundled: it must name a file or an installed package, in quotes"
        : undefined;
    case "MemberExpression":
      return syntax.isWritten(node) ? undefined : refuseLocale(keyOf(node));
    case "ObjectPattern":
      return node.properties.map((property) => refuseTaking(syntax, node, keyOf(property))).find(Boolean);
    default:
      return undefined;
  }
}

function refuseLocale(key = ""): string | undefined {
  return LOCALE_METHOD.test(key) ? `${key} can't be used: ${reasonAgainst("Intl")}` : undefined;
}

/** The rewriting follows `Array.prototype.sort`, but not `const { sort } = Array.prototype`. */
function refuseTaking(syntax: Syntax, pattern: AnyNode, key: string | undefined): string | undefined {
  if (key !== "sort" && key !== "toSorted") return refuseLocale(key);
  const parent = syntax.parentOf(pattern);
  const source = parent?.type === "VariableDeclarator" ? parent.init : undefined;
  if (!source || !syntax.isSourceOfMethods(source)) return undefined;
  return `${key} can't be destructured: engines differ in it. Write Array.prototype.${key}, which is replaced`;
}

function isTested(syntax: Syntax, node: AnyNode): boolean {
  const parent = syntax.parentOf(node);
  return parent?.type === "UnaryExpression" && parent.operator === "typeof";
}

/** Whether it is the class in `value instanceof Date`. In a module, no value is one. */
export function isClassTest(syntax: Syntax, node: AnyNode): boolean {
  const parent = syntax.parentOf(node);
  return parent?.type === "BinaryExpression" && parent.operator === "instanceof" && parent.right === node;
}

/** The npm package that a node is from, if any. */
function libraryOf(syntax: Syntax, node: AnyNode): string | undefined {
  return /.*node_modules\/((@[^/]+\/)?[^/]+)/.exec(syntax.placeOf(node)?.file ?? "")?.[1];
}
