/** Sends the members and calls that could differ between engines through the runtime. */

import type { AnyNode, BinaryExpression, CallExpression, MemberExpression } from "acorn";
import type MagicString from "magic-string";
import { BUFFER, BUILT_INS, type BuiltIn, ITERATOR, isWithheldStatic } from "./built_ins.js";
import { replaceAfter, wrap } from "./edits.js";
import { keyOf, nameOf, type Syntax, textOf } from "./syntax.js";

const ITERATOR_MAKERS = ["keys", "values", "entries", "matchAll", "iterator"];
const BORROWERS = ["call", "apply", "bind"];
/** The functions that `applyList` splits a list for. esbuild may have put a number after a variable's name. */
const TAKES_ANY_LENGTH = /^(max|min|hypot|fromCharCode|fromCodePoint|push|unshift|concat|splice)\d*$/;

export class MemberRewriter {
  /** The built-ins that the rewritten code could reach. */
  readonly reached = new Set<BuiltIn>();
  readonly #candidates: BuiltIn[];
  /** Those whose names are in some string, and so could be the key of `list[name]`. */
  readonly #named: BuiltIn[];

  constructor(
    private readonly syntax: Syntax,
    private readonly code: MagicString,
  ) {
    // Iterators share `map` and others with arrays, so a game that never holds an iterator is spared the cost.
    const holdsIterator = syntax.nodes.some((node) => mayGiveIterator(syntax, node));
    const holdsBuffer = syntax.nodes.some((node) => ["ArrayBuffer", "buffer"].includes(nameOf(node) ?? ""));
    this.#candidates = BUILT_INS.filter(
      ({ owner }) => (holdsIterator || owner !== ITERATOR) && (holdsBuffer || owner !== BUFFER),
    );
    const texts = new Set(syntax.nodes.map(textOf));
    this.#named = this.#candidates.filter(({ key }) => texts.has(key));
  }

  rewrite(node: AnyNode): void {
    if (node.type === "MemberExpression" && !this.syntax.isWritten(node)) this.#rewriteMember(node);
    if (node.type === "CallExpression" && takesList(node)) this.#rewriteSpread(node);
    if (node.type === "BinaryExpression" && node.operator === "in") this.#rewriteTest(node);
  }

  #rewriteTest(test: BinaryExpression): void {
    const builtIns = this.#named
      .filter(({ key }) => key === textOf(test.left))
      .filter(this.#mayBeOn(test.right));
    if (builtIns.length === 0) return;
    for (const builtIn of builtIns) this.reached.add(builtIn);
    wrap(this.code, test, "__umpire.has(", ")");
    replaceAfter(this.code, test.left, "in", ",");
  }

  /** Games have their own `input` and `dispose`, so a global's is looked for only on that global. */
  #mayBeOn(object: AnyNode): (builtIn: BuiltIn) => boolean {
    return (builtIn) => !isWithheldStatic(builtIn) || this.syntax.mayBeGlobal(object, builtIn.owner);
  }

  #builtInsAt(member: MemberExpression): BuiltIn[] {
    const key = keyOf(member);
    const given = this.syntax.argumentsTo(member);
    if (key === undefined) {
      return member.computed && (given || this.syntax.isSourceOfMethods(member.object)) ? this.#named : [];
    }
    // Older libraries pass on their arguments like this at every turn.
    if (key === "apply" && given?.[1]?.type === "Identifier" && given[1].name === "arguments") return [];
    // In `state.map[y]`, it is plainly not a method.
    const next = this.syntax.memberOf(member);
    const isData = next !== undefined && !BORROWERS.includes(keyOf(next) ?? "");
    return this.#candidates.filter(
      (builtIn) => builtIn.key === key && !(isData && builtIn.owner === ITERATOR),
    );
  }

  #rewriteMember(member: MemberExpression): void {
    const { syntax, code } = this;
    const { object, property, start, end } = member;
    const call = syntax.callOf(member);
    const builtIns = this.#builtInsAt(member).filter(this.#mayBeOn(object));
    const isGivenList = call?.type === "CallExpression" && takesList(call);
    if (builtIns.length === 0 && !isGivenList) return;
    for (const builtIn of builtIns) this.reached.add(builtIn);

    const key = JSON.stringify(keyOf(member));
    if (object.type === "Super") {
      if (key) wrap(code, member, "__umpire.replace(", `, this, ${key})${call ? ".bind(this)" : ""}`);
      return;
    }
    const helper = isGivenList ? "methodTakingList" : call ? "method" : "read";
    // The outer brackets keep a `new` in front from taking the call as its own.
    code.prependRight(start, `(__umpire.${helper}(`);
    if (member.computed) {
      replaceAfter(code, object, "[", ", (");
      code.update(end - 1, end, ")))");
    } else {
      code.update(code.original.lastIndexOf(".", property.start), end, `, ${key}))`);
    }
  }

  #rewriteSpread({ callee, start, end }: CallExpression): void {
    const isMethod = callee.type === "MemberExpression";
    if (!isMethod) this.code.prependRight(start, "__umpire.takingList(");
    replaceAfter(this.code, callee, "(", isMethod ? "([" : ")([");
    this.code.update(end - 1, end, "])");
  }
}

/**
 * Whether a call spreads a list that may need splitting, and can be made from outside its class. Other calls are left
 * alone, because the runtime's frames would shorten a game's recursion.
 */
function takesList({ callee, arguments: given }: CallExpression): boolean {
  if (callee.type === "MemberExpression" && callee.object.type === "Super") return false;
  if (!TAKES_ANY_LENGTH.test(nameOf(callee) ?? "")) return false;
  return given.some(({ type }) => type === "SpreadElement");
}

/** Whether it could make an iterator that isn't at once spread or looped over. */
function mayGiveIterator(syntax: Syntax, node: AnyNode): boolean {
  if ("generator" in node) return node.generator;
  if (node.type !== "MemberExpression") return ITERATOR_MAKERS.includes(textOf(node) ?? "");
  if (!ITERATOR_MAKERS.includes(keyOf(node) ?? "")) return false;
  if (node.object.type === "Identifier" && node.object.name === "Object") return false;
  const call = syntax.callOf(node);
  // If it is neither called nor borrowed, it is a field, as in `state.keys`.
  if (!call)
    return syntax.isSourceOfMethods(node.object) || BORROWERS.includes(keyOf(syntax.memberOf(node)) ?? "");
  const user = syntax.parentOf(call);
  return user?.type !== "SpreadElement" && user?.type !== "ForOfStatement";
}
