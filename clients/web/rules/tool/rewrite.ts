/** Edits a bundle so that it reaches the module's own methods, and says which globals it needs. */

import type { MemberExpression } from "acorn";
import type MagicString from "magic-string";
import { isProvided } from "./globals.js";
import { isClassTest } from "./refusals.js";
import { keyOf, type Syntax, textOf } from "./syntax.js";

const SORTS = ["sort", "toSorted"];
/** Other globals are hidden by declaring them, which strict code may not do with these. */
const UNDECLARABLE = ["eval", "arguments"];

export interface Needs {
  /** Every global name that is used. */
  globals: string[];
  /** The members of `Math` that are used, or undefined if it is passed around, so that any could be. */
  math: string[] | undefined;
  /** Whether any method was rewritten. */
  methods: boolean;
  /** Whether anything is caught. */
  catches: boolean;
}

export function rewrite(syntax: Syntax, code: MagicString): Needs {
  // `list[name](...)` or `Array.prototype[name]` could be a sort. Rewriting them all would slow every game, so it is
  // done only if the name of a sort is in sight.
  const namesASort = syntax.nodes.some((node) => SORTS.includes(textOf(node) ?? ""));
  const members = syntax.nodes.filter((node) => node.type === "MemberExpression");
  const differing = members.filter((member) => mayDiffer(syntax, member, namesASort));
  for (const member of differing) rewriteMember(syntax, member, code);
  const catches = syntax.nodes.filter((node) => node.type === "CatchClause");
  for (const { start, end } of catches) {
    // The game's own clause is left whole inside a new one, whatever its parameter is.
    code.prependRight(start, "catch (__caught) { __umpire.rethrowLimit(__caught); try { throw __caught; } ");
    code.appendLeft(end, " }");
  }

  const globals = [...syntax.globals].filter(({ name }) => name !== "__umpire");
  for (const node of globals) {
    const isAbsent = !isProvided(node.name) && node.name !== "Function";
    if (isAbsent && isClassTest(syntax, node)) code.update(node.start, node.end, "(class {})");
    else if (UNDECLARABLE.includes(node.name)) code.update(node.start, node.end, "undefined");
  }
  const math = globals.filter(({ name }) => name === "Math").map((node) => keyOf(syntax.memberOf(node)));
  return {
    globals: [...new Set(globals.map(({ name }) => name))]
      .filter((name) => !UNDECLARABLE.includes(name))
      .sort(),
    math: math.every((key) => key !== undefined) ? math : undefined,
    methods: differing.length > 0,
    catches: catches.length > 0,
  };
}

function mayDiffer(syntax: Syntax, member: MemberExpression, namesASort: boolean): boolean {
  const key = keyOf(member);
  const given = syntax.argumentsTo(member);
  if (syntax.isWritten(member)) return false;
  if (key === undefined) {
    return namesASort && member.computed && (given !== undefined || syntax.isSourceOfMethods(member.object));
  }
  if (key === "toString") return given !== undefined && given.length > 0;
  return SORTS.includes(key);
}

function rewriteMember(syntax: Syntax, member: MemberExpression, code: MagicString): void {
  const { object, property, start, end } = member;
  const isCalled = syntax.argumentsTo(member) !== undefined;
  if (object.type === "Super") {
    code.prependRight(start, "__umpire.replace(");
    code.appendLeft(end, isCalled ? ").bind(this)" : ")");
    return;
  }
  // The outer brackets keep a `new` in front from taking the call as its own.
  code.prependRight(start, isCalled ? "(__umpire.method(" : "(__umpire.read(");
  // The object may be in brackets that are no part of its node, so the edit is found from the punctuation.
  if (member.computed) {
    const opening = code.original.indexOf("[", object.end);
    code.update(opening, opening + 1, ", (");
    code.update(end - 1, end, ")))");
  } else {
    code.update(code.original.lastIndexOf(".", property.start), end, `, "${keyOf(member)}"))`);
  }
}
