/** Swaps the built-in methods that differ between engines as a game reaches them, so that no prototype is changed. */

import { numberToString } from "./radix.js";
import { sort, toSorted } from "./sort.js";

const REPLACEMENTS = new Map<unknown, unknown>([
  [Array.prototype.sort, sort],
  [Uint8Array.prototype.sort, sort],
  [Array.prototype.toSorted, toSorted],
  [Uint8Array.prototype.toSorted, toSorted],
  [Number.prototype.toString, numberToString],
]);

/** Gives `object[key]`, or its replacement. A game's own method or field of the same name is left as it is. */
export function read(object: Record<PropertyKey, unknown>, key: PropertyKey): unknown {
  const value = object[key];
  // Older browsers lack `toSorted`.
  if (value === undefined && key === "toSorted" && (Array.isArray(object) || ArrayBuffer.isView(object))) {
    return toSorted;
  }
  return replace(value);
}

export function replace(value: unknown): unknown {
  return typeof value === "function" ? (REPLACEMENTS.get(value) ?? value) : value;
}

/** Gives what `object[key](...)` should call. */
export function method(object: Record<PropertyKey, unknown>, key: PropertyKey): unknown {
  const value = read(object, key);
  if (typeof value !== "function") throw new TypeError(`${String(key)} is not a function`);
  return value.bind(object);
}
