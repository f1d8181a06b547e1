/** Sends the numbers that a game turns into text through the runtime. A `+` that shows no sign of text is left alone. */

import type { AnyNode, AssignmentExpression, BinaryExpression } from "acorn";
import type MagicString from "magic-string";
import { replaceAfter, wrap } from "./edits.js";
import { keyOf, nameOf, type Syntax } from "./syntax.js";

const GIVES_TEXT = /^(String|stringify|join|to(String|Fixed|Precision|UpperCase|LowerCase)|pad(Start|End))$/;

export class TextRewriter {
  /** Expressions that give text, or seem to. */
  readonly #texts = new Set<AnyNode>();
  /** The variables and fields that are given text somewhere. */
  readonly #holders = new Set<unknown>();

  constructor(
    private readonly syntax: Syntax,
    private readonly code: MagicString,
  ) {
    // Text passes from one holder to the next, so this goes on until it finds no more.
    let known: number;
    do {
      known = this.#holders.size;
      for (const node of syntax.nodes) this.#learnFrom(node);
    } while (this.#holders.size > known);
  }

  rewrite(node: AnyNode): void {
    const { syntax, code } = this;
    if (node.type === "TemplateLiteral" && syntax.parentOf(node)?.type !== "TaggedTemplateExpression") {
      for (const part of node.expressions) wrap(code, part, "__umpire.spelled((", "))");
    } else if (node.type === "Identifier" && node.name === "String" && this.#convertsToText(node)) {
      code.update(node.start, node.end, "__umpire.toText");
    } else if (node.type === "BinaryExpression" && node.operator === "+" && this.#texts.has(node)) {
      this.#rewriteSum(node);
    } else if (node.type === "AssignmentExpression" && node.operator === "+=" && this.#texts.has(node)) {
      this.#rewriteAppending(node);
    }
  }

  #rewriteSum(sum: BinaryExpression): void {
    if (isLiteralSum(sum)) return;
    wrap(this.code, sum, "__umpire.add(", ")");
    replaceAfter(this.code, sum.left, "+", ",");
  }

  #rewriteAppending({ left, right, end }: AssignmentExpression): void {
    const target = right.type !== "Literal" && this.#secondReading(left);
    if (!target) return;
    replaceAfter(this.code, left, "+=", `= __umpire.add(${target},`);
    this.code.appendLeft(end, ")");
  }

  /** Code that reads the target of an assignment without running anything twice, if there is any. */
  #secondReading(target: AnyNode): string | undefined {
    const source = (node: AnyNode) => this.code.original.slice(node.start, node.end);
    if (target.type !== "MemberExpression") return source(target);
    const { object, property, computed } = target;
    if (!canBeRepeated(property)) return undefined;
    if (canBeRepeated(object)) return source(target);
    if (object.type !== "MemberExpression") return undefined;
    // The object may come from a getter, so it is kept. Nothing else runs before it is read back.
    wrap(this.code, object, "(__umpire.kept = ", ")");
    return computed ? `__umpire.kept[${source(property)}]` : `__umpire.kept.${source(property)}`;
  }

  /** Whether it is the `String` of `String(x)`, `list.map(String)` or `Array.from(list, String)`. */
  #convertsToText(node: AnyNode & { type: "Identifier" }): boolean {
    const call = this.syntax.parentOf(node);
    if (call?.type !== "CallExpression" || !this.syntax.globals.has(node)) return false;
    // With no argument, which a spread may also give, `String` makes an empty text.
    if (call.callee === node) return call.arguments.some(({ type }) => type !== "SpreadElement");
    return ["map", "from"].includes(keyOf(call.callee) ?? "");
  }

  #learnFrom(node: AnyNode): void {
    if (this.#isText(node)) this.#texts.add(node);
    const [target, value] = targetAndValue(node);
    const holder = target && value && this.#texts.has(value) && this.#holderOf(target);
    if (holder) this.#holders.add(holder);
  }

  #isText(node: AnyNode): boolean {
    switch (node.type) {
      case "Literal":
        return typeof node.value === "string";
      case "TemplateLiteral":
        return true;
      case "CallExpression":
        return GIVES_TEXT.test(nameOf(node.callee) ?? "");
      case "ConditionalExpression":
        return this.#texts.has(node.consequent) || this.#texts.has(node.alternate);
      case "AssignmentExpression":
      case "BinaryExpression":
      case "LogicalExpression":
        return (
          ["+", "+=", "||", "??"].includes(node.operator) &&
          (this.#texts.has(node.left) || this.#texts.has(node.right))
        );
      default:
        return this.#holders.has(this.#holderOf(node));
    }
  }

  /** A field is known only by its name, within one file, so that a library's `x: ""` slows no other file's sums. */
  #holderOf(node: AnyNode): unknown {
    if (node.type === "Identifier") return this.syntax.variableOf(node);
    const key = keyOf(node);
    return key && `${this.syntax.placeOf(node)?.file}:${key}`;
  }
}

function targetAndValue(node: AnyNode): (AnyNode | null | undefined)[] {
  switch (node.type) {
    case "VariableDeclarator":
      return [node.id, node.init];
    case "AssignmentExpression":
    case "AssignmentPattern":
      return [node.left, node.right];
    case "Property":
    case "PropertyDefinition":
      return [node, node.value];
    default:
      return [];
  }
}

function isLiteralSum(node: AnyNode): boolean {
  if (node.type !== "BinaryExpression") return node.type === "Literal";
  return node.operator === "+" && isLiteralSum(node.right) && isLiteralSum(node.left);
}

/** Whether evaluating it twice does no more than evaluating it once. */
function canBeRepeated(node: AnyNode): boolean {
  return ["Identifier", "PrivateIdentifier", "ThisExpression", "Literal"].includes(node.type);
}
