/** Sends the members and calls that could differ between engines through the runtime. */

import type { AnyNode, BinaryExpression, CallExpression, MemberExpression } from "acorn";
import type MagicString from "magic-string";
import { BUILT_INS, type BuiltIn, ITERATOR } from "./built_ins.js";
import { replaceAfter, wrap } from "./edits.js";
import { keyOf, type Syntax, textOf } from "./syntax.js";

const ITERATOR_MAKERS = ["keys", "values", "entries", "matchAll", "iterator"];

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
    this.#candidates = BUILT_INS.filter(({ owner }) => holdsIterator || owner !== ITERATOR);
    const texts = new Set(syntax.nodes.map(textOf));
    this.#named = this.#candidates.filter(({ key }) => texts.has(key));
  }

  rewrite(node: AnyNode): void {
    if (node.type === "MemberExpression" && !this.syntax.isWritten(node)) this.#rewriteMember(node);
    if (node.type === "CallExpression" && takesList(node)) this.#rewriteSpread(node);
    if (node.type === "BinaryExpression" && node.operator === "in") this.#rewriteTest(node);
  }

  #rewriteTest(test: BinaryExpression): void {
    const builtIns = this.#named.filter(({ key }) => key === textOf(test.left));
    if (builtIns.length === 0) return;
    for (const builtIn of builtIns) this.reached.add(builtIn);
    wrap(this.code, test, "__umpire.has(", ")");
    replaceAfter(this.code, test.left, "in", ",");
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
    const isData = next !== undefined && !["call", "apply", "bind"].includes(keyOf(next) ?? "");
    return this.#candidates.filter(
      (builtIn) => builtIn.key === key && !(isData && builtIn.owner === ITERATOR),
    );
  }

  #rewriteMember(member: MemberExpression): void {
    const { syntax, code } = this;
    const { object, property, start, end } = member;
    const call = syntax.argumentsTo(member) && (syntax.parentOf(member) as CallExpression);
    const builtIns = this.#builtInsAt(member);
    const isGivenList = call !== undefined && takesList(call);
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

/** Whether a call spreads a list, and can be made from outside its class. */
function takesList({ callee, arguments: given }: CallExpression): boolean {
  const parts = callee.type === "MemberExpression" ? [callee.object, callee.property] : [callee];
  if (parts.some(({ type }) => type === "Super" || type === "PrivateIdentifier")) return false;
  return given.some(({ type }) => type === "SpreadElement");
}

/** Whether it could make an iterator that isn't at once spread or looped over. */
function mayGiveIterator(syntax: Syntax, node: AnyNode): boolean {
  if ("generator" in node) return node.generator;
  if (!ITERATOR_MAKERS.includes(keyOf(node) ?? textOf(node) ?? "")) return false;
  if (node.type !== "MemberExpression") return true;
  if (node.object.type === "Identifier" && node.object.name === "Object") return false;
  const call = syntax.argumentsTo(node) && syntax.parentOf(node);
  const user = call && syntax.parentOf(call);
  return user?.type !== "SpreadElement" && user?.type !== "ForOfStatement";
}
