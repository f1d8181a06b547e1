/**
 * Writes a state as text that is the same on every engine. Plain data comes out as JSON. Objects are numbered as they
 * are met, and one that is met again is written as `#` and its number, which covers cycles. The names of classes are left
 * out, because a page's bundler may change them.
 */

import { numberText } from "./number_text.js";

/** An object that lies deeper is written on a later line, so that a long chain can't overflow the stack. */
const DEEPEST = 32;

export function stateText(state: unknown): string {
  const numbers = new Map<object, number>();
  const postponed: object[] = [];

  function write(value: unknown, depth: number): string {
    if (typeof value !== "object" || value === null) return writePrimitive(value);
    if (!numbers.has(value)) {
      numbers.set(value, numbers.size);
      if (depth < DEEPEST) return writeObject(value, depth + 1);
      postponed.push(value);
    }
    return `#${numbers.get(value)}`;
  }

  function writeList(list: Iterable<unknown>, depth: number): string {
    return `[${Array.from(list, (item) => write(item, depth)).join(",")}]`;
  }

  function writeObject(object: object, depth: number): string {
    if (Array.isArray(object)) return writeList(object, depth);
    if (object instanceof ArrayBuffer) return writeList(new Uint8Array(object), depth);
    if (object instanceof DataView) return write(object.buffer, depth);
    if (ArrayBuffer.isView(object)) return writeList(object as Uint8Array, depth);
    if (object instanceof RegExp) return `${object}${object.lastIndex}`;
    const fields = Object.entries(object)
      .filter((field) => typeof field[1] !== "function")
      .map((field) => `${JSON.stringify(field[0])}:${write(field[1], depth)}`);
    const items = object instanceof Map || object instanceof Set ? writeList(object, depth) : "";
    return `${items}{${fields.join(",")}}`;
  }

  let text = write(state, 0);
  for (const object of postponed) text += `\n${writeObject(object, 0)}`;
  return text;
}

function writePrimitive(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "function";
  if (typeof value === "number") return Object.is(value, -0) ? "-0" : numberText(value);
  return String(value);
}
