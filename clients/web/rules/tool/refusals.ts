/** Finds what could differ between engines or replays, and has no replacement. It sees only code that survived tree-shaking. */

import type { AnyNode, Identifier } from "acorn";
import type { Problem } from "./build_error.js";
import { BUILT_INS, ITERATOR, isWithheld, LAST_MATCH } from "./built_ins.js";
import { GLOBAL_OBJECT, isProvided, NO_ASYNC, reasonAgainst, STANDARD } from "./globals.js";
import { keyOf, type Syntax, textOf } from "./syntax.js";

const LOCALE_METHOD = /^(localeCompare|toLocale(|Date|Time)String|toLocale(Lower|Upper)Case)$/;
/** The functions of `Object` and `Reflect` that change their first argument. */
const CHANGER =
  /^(assign|definePropert(y|ies)|deleteProperty|set|setPrototypeOf|freeze|seal|preventExtensions)$/;
/** Asking whether one of these exists is no sign that a file can do without it. */
const ALWAYS_THERE = ["Date", "eval", "Function"];

/** Libraries often take these, and the engine's own differ only for very long lists and a few numbers. */
const MAY_BE_TAKEN = ["apply", "concat", "join", "stringify", "toExponential", "toString"];
/** A modifier, as in `(?i:a)`, which is not escaped. */
const REGEXP_MODIFIER = /(?<!\\)\(\?[ims-]+:/;

const TOO_NEW = "some browsers and versions of Node lack it";

export interface Refusals {
  problems: Problem[];
  /** What was let through in an allowed package, but must throw if it is run, with the reason. */
  faults: Map<AnyNode, string>;
}

/** `allowed` names the packages whose code is accepted wherever the module can keep it from doing harm. */
export function findRefusals(syntax: Syntax, allowed: string[]): Refusals {
  const fileAndName = (node: Identifier) => `${syntax.placeOf(node)?.file}:${node.name}`;
  // A file that asks `typeof window` is ready for the answer "undefined", which a module gives on every engine.
  const tests = [...syntax.globals].filter(
    (node) => isTested(syntax, node) && !ALWAYS_THERE.includes(node.name),
  );
  const tested = new Set(tests.map(fileAndName));

  const problems: Problem[] = [];
  const faults = new Map<AnyNode, string>();
  const waivable = new Set<string>();
  for (const node of syntax.nodes) {
    const isGlobal = node.type === "Identifier" && syntax.globals.has(node);
    const text = isGlobal ? refuseGlobal(syntax, node) : refuseSyntax(syntax, node);
    const place = text && syntax.placeOf(node);
    if (!place || syntax.isNeverRun(node)) continue;
    const isAbsent = isGlobal ? isHidden(syntax, node) : isTooNew(syntax, node);
    if (isGlobal && isAbsent && tested.has(fileAndName(node))) continue;
    const library = (isAbsent || canThrow(syntax, node)) && libraryOf(syntax, node);
    if (library && allowed.includes(library)) {
      if (!isAbsent) faults.set(node, text);
      continue;
    }
    if (library) waivable.add(library);
    problems.push({ place, text });
  }
  if (waivable.size > 0) {
    const flags = [...waivable].map((library) => `--allow ${library}`).join(" ");
    problems.push({ text: `if the rules don't depend on those lines of its libraries, build with ${flags}` });
  }
  return { problems, faults };
}

/** Whether code that throws could be put in its place. A top-level `await` would always run. */
function canThrow(syntax: Syntax, node: AnyNode): boolean {
  const isOtherSyntax = ["ObjectPattern", "Property", "AwaitExpression", "ForOfStatement"].includes(
    node.type,
  );
  return !isOtherSyntax && !syntax.isWritten(node);
}

/** For `Global.key`, the global's name. */
function ownerOf(syntax: Syntax, node: AnyNode): string {
  const owner = node.type === "MemberExpression" ? node.object : undefined;
  return owner?.type === "Identifier" && syntax.globals.has(owner) ? owner.name : "";
}

/** Whether it is a newer member of a global, which is undefined in a module. */
function isTooNew(syntax: Syntax, node: AnyNode): boolean {
  return isWithheld(ownerOf(syntax, node), keyOf(node)) && !LAST_MATCH.includes(keyOf(node) ?? "");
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
  const waits = node.type === "AwaitExpression" || ("await" in node && node.await);
  const isAsync = waits ? !syntax.isInFunction(node) : "async" in node && node.async;
  if (isAsync || (["MemberExpression", "Property"].includes(node.type) && keyOf(node) === "fromAsync")) {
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
      return syntax.isWritten(node) ? undefined : refuseMember(syntax, node);
    case "NewExpression":
    case "CallExpression":
      return node.callee.type === "Identifier" && node.callee.name === "RegExp"
        ? refuseRegExp(node.arguments)
        : undefined;
    case "ObjectPattern":
      return node.properties.map((property) => refuseTaking(syntax, node, keyOf(property))).find(Boolean);
    default:
      return undefined;
  }
}

function refuseMember(syntax: Syntax, member: AnyNode): string | undefined {
  const owner = ownerOf(syntax, member);
  const key = keyOf(member);
  if (owner === "RegExp" && (key === undefined || LAST_MATCH.includes(key))) {
    const name = key ? `RegExp.${key}` : "RegExp[...]";
    return `${name} can't be used: the last match is shared with the page and other replays. Use what exec returns`;
  }
  if (isTooNew(syntax, member) && !isTested(syntax, member))
    return `${owner}.${key} can't be used: ${TOO_NEW}`;
  return refuseLocale(key);
}

/** esbuild turns a literal that is too new for its target into such a call. */
function refuseRegExp([pattern, flags]: AnyNode[]): string | undefined {
  if (textOf(flags)?.includes("v")) return `the flag v can't be used: ${TOO_NEW}`;
  return REGEXP_MODIFIER.test(textOf(pattern) ?? "")
    ? `a modifier such as (?i:) can't be used: ${TOO_NEW}`
    : undefined;
}

function refuseLocale(key = ""): string | undefined {
  return LOCALE_METHOD.test(key) ? `${key} can't be used: ${reasonAgainst("Intl")}` : undefined;
}

/** The rewriting follows `Array.prototype.sort`, but not `const { sort } = Array.prototype`. */
function refuseTaking(syntax: Syntax, pattern: AnyNode, key: string | undefined): string | undefined {
  const differs = BUILT_INS.some((builtIn) => builtIn.key === key && builtIn.owner !== ITERATOR);
  if (!differs || MAY_BE_TAKEN.includes(key ?? "")) return refuseLocale(key);
  const parent = syntax.parentOf(pattern);
  const source = parent?.type === "VariableDeclarator" ? parent.init : undefined;
  if (!source || !syntax.isSourceOfMethods(source)) return undefined;
  return `${key} can't be destructured: engines differ in it. Reach it with a dot, which the build can follow`;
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
