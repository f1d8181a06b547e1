/** A bundle's syntax tree, with what the checks and the rewriting need to know of each node. */

import { type AnyNode, type Identifier, type Position, type Program, parse } from "acorn";
import { fullAncestor } from "acorn-walk";
import { analyze } from "eslint-scope";
import { BuildError, type Place } from "./build_error.js";
import type { Bundle } from "./bundle.js";
import { placeAt } from "./source_map.js";

const LANGUAGE = { ecmaVersion: 2022, sourceType: "module" } as const;

export class Syntax {
  /** Children come before their parents. */
  readonly nodes: AnyNode[] = [];
  /** Every use of a name that the bundle doesn't declare. */
  readonly globals: Set<Identifier>;
  readonly #parents = new Map<AnyNode, AnyNode | undefined>();
  /** Has `a=b` for each variable `a` that is declared with the value of `b`, or of some object's `b`. */
  readonly #aliases = new Set<string>();
  readonly #variables = new Map<unknown, unknown>();
  readonly #bundle: Bundle;

  constructor(bundle: Bundle) {
    this.#bundle = bundle;
    const program = parseBundle(bundle);
    fullAncestor(program, (node, _, ancestors) => {
      this.nodes.push(node);
      this.#parents.set(node, ancestors.at(-2));
      if (node.type === "VariableDeclarator" && node.init)
        this.#aliases.add(`${nameOf(node.id)}=${nameOf(node.init)}`);
    });
    // The two libraries describe the same tree with different types.
    const { globalScope, scopes } = analyze(program as never, { ...LANGUAGE, ignoreEval: true });
    this.globals = new Set(globalScope?.through.map(({ identifier }) => identifier as Identifier));
    for (const { identifier, resolved } of scopes.flatMap(({ references }) => references)) {
      this.#variables.set(identifier, resolved);
    }
  }

  /** The same object for every use of one variable. */
  variableOf(node: Identifier): unknown {
    return this.#variables.get(node);
  }

  parentOf(node: AnyNode): AnyNode | undefined {
    return this.#parents.get(node);
  }

  /** Undefined for code that the studio didn't write or import, such as esbuild's own. */
  placeOf(node: AnyNode): Place | undefined {
    return node.loc ? placeAt(this.#bundle.map, node.loc.start) : undefined;
  }

  /** For `node.key`, that whole expression. */
  memberOf(node: AnyNode): AnyNode | undefined {
    const parent = this.parentOf(node);
    return parent?.type === "MemberExpression" && parent.object === node ? parent : undefined;
  }

  /** Whether a node is assigned to or deleted, rather than only read. */
  isWritten(node: AnyNode): boolean {
    const parent = this.parentOf(node);
    switch (parent?.type) {
      case "AssignmentExpression":
      case "AssignmentPattern":
      case "ForInStatement":
      case "ForOfStatement":
        return parent.left === node;
      case "UnaryExpression":
        return parent.operator === "delete";
      case "ObjectPattern":
        return parent.properties.some((property) => property.type === "Property" && property.value === node);
      default:
        return ["UpdateExpression", "ArrayPattern", "RestElement"].includes(parent?.type ?? "");
    }
  }

  /** Whether it is under `if (false)`, which is what esbuild leaves of a test of `process.env.NODE_ENV`. */
  isNeverRun(node: AnyNode): boolean {
    const parent = this.parentOf(node);
    if (parent?.type === "IfStatement" && parent.test.type === "Literal") {
      if (node === (parent.test.value ? parent.alternate : parent.consequent)) return true;
    }
    return parent !== undefined && this.isNeverRun(parent);
  }

  isInFunction(node: AnyNode): boolean {
    const parent = this.parentOf(node);
    return parent !== undefined && ("params" in parent || this.isInFunction(parent));
  }

  /** Whether it is what code borrows methods from: `[]`, a global, a prototype, or a variable that was given a prototype. */
  isSourceOfMethods(node: AnyNode): boolean {
    if (node.type === "Identifier")
      return this.globals.has(node) || this.#aliases.has(`${node.name}=prototype`);
    return node.type === "ArrayExpression" || keyOf(node) === "prototype";
  }

  /** Whether it is the global of this name, a variable that was given it, or some object's `constructor`. */
  mayBeGlobal(node: AnyNode, name: string): boolean {
    const own = nameOf(node);
    return [name, "constructor"].some((source) => own === source || this.#aliases.has(`${own}=${source}`));
  }

  /** The call or the tagged template that calls a node. */
  callOf(node: AnyNode): AnyNode | undefined {
    const parent = this.parentOf(node);
    const isTag = parent?.type === "TaggedTemplateExpression" && parent.tag === node;
    return isTag || this.argumentsTo(node) ? parent : undefined;
  }

  /** For `node(...)`, the arguments. */
  argumentsTo(node: AnyNode): AnyNode[] | undefined {
    const parent = this.parentOf(node);
    return parent?.type === "CallExpression" && parent.callee === node ? parent.arguments : undefined;
  }
}

/** esbuild passes on regular expressions that are too new for some engines, and they fail here. */
function parseBundle({ code, map }: Bundle): Program {
  try {
    return parse(code, { ...LANGUAGE, locations: true, ranges: true });
  } catch (error) {
    const { loc, message } = error as Error & { loc?: Position };
    if (!loc) throw error;
    const text = `not every engine can read this: ${message.replace(/ \(\d+:\d+\)$/, "")}`;
    throw new BuildError([{ place: placeAt(map, loc), text }]);
  }
}

/** The key of `a.key`, `a["key"]` or `{ key: a }`. Undefined if it is known only when the code runs. */
export function keyOf(node: AnyNode | null | undefined): string | undefined {
  if (!node || !("computed" in node)) return undefined;
  const key = node.type === "MemberExpression" ? node.property : node.key;
  return key.type === "Identifier" && !node.computed ? key.name : textOf(key);
}

/** A variable's name, or a member's key. */
export function nameOf(node: AnyNode): string | undefined {
  return node.type === "Identifier" ? node.name : keyOf(node);
}

/** The value of a string literal. */
export function textOf(node: AnyNode | undefined): string | undefined {
  if (node?.type === "TemplateLiteral" && node.expressions.length === 0) {
    return node.quasis[0]?.value.cooked ?? undefined;
  }
  return node?.type === "Literal" && typeof node.value === "string" ? node.value : undefined;
}
