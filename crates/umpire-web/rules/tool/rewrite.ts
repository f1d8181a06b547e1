/** Edits a bundle so that it reaches the module's own methods, and says which globals it needs. */

import type { MemberExpression } from "acorn";
import type MagicString from "magic-string";
import { isProvided } from "./globals.js";
import { isClassTest } from "./refusals.js";
import { keyOf, type Syntax, textOf } from "./syntax.js";

const SORTS = ["sort", "toSorted"];

export interface Needs {
  /** Every global name that is used. */
  globals: string[];
  /** The members of `Math` that are used, or undefined if it is passed around, so that any could be. */
  math: string[] | undefined;
  /** Whether any method was rewritten. */
  methods: boolean;
}

export function rewrite(syntax: Syntax, code: MagicString): Needs {
  // `list[name](...)` could be a sort, but is slower once rewritten, so it is left alone unless such a name is in sight.
  const namesASort = syntax.nodes.some((node) => SORTS.includes(textOf(node) ?? ""));
  const members = syntax.nodes.filter((node) => node.type === "MemberExpression");
  const differing = members.filter((member) => mayDiffer(syntax, member, namesASort));
  for (const member of differing) rewriteMember(syntax, member, code);

  const globals = [...syntax.globals].filter(({ name }) => name !== "__umpire");
  for (const node of globals) {
    const isAbsent = !isProvided(node.name) && node.name !== "Function";
    if (isAbsent && isClassTest(syntax, node)) code.update(node.start, node.end, "(class {})");
  }
  const math = globals.filter(({ name }) => name === "Math").map((node) => keyOf(syntax.memberOf(node)));
  return {
    globals: [...new Set(globals.map(({ name }) => name))].sort(),
    math: math.every((key) => key !== undefined) ? math : undefined,
    methods: differing.length > 0,
  };
}

function mayDiffer(syntax: Syntax, member: MemberExpression, namesASort: boolean): boolean {
  const key = keyOf(member);
  const given = syntax.argumentsTo(member);
  if (key === undefined) return namesASort && member.computed && given !== undefined;
  if (key === "toString") return given !== undefined && given.length > 0;
  return SORTS.includes(key) && !syntax.isWritten(member);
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
