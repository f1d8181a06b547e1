/** Small edits to a bundle's text. A node's children must be edited before it is. */

import type { AnyNode } from "acorn";
import type MagicString from "magic-string";

const BRACKETS_AND_COMMENTS = /(?:[\s)]|\/\*[\s\S]*?\*\/|\/\/.*)*/y;

export function wrap(code: MagicString, node: AnyNode, before: string, after: string): void {
  code.prependRight(node.start, before);
  code.appendLeft(node.end, after);
}

/** Replaces the punctuation that follows a node. The node may be in brackets that are no part of it. */
export function replaceAfter(code: MagicString, node: AnyNode, punctuation: string, text: string): void {
  BRACKETS_AND_COMMENTS.lastIndex = node.end;
  BRACKETS_AND_COMMENTS.test(code.original);
  const start = BRACKETS_AND_COMMENTS.lastIndex;
  code.update(start, start + punctuation.length, text);
}
