/** Checks that a save is plain JSON. Writing it would otherwise change it quietly, as a `Map` becomes `{}`. */

import { describe } from "./outcome.js";

/** Says what is wrong with the first part of a save that JSON can't hold. */
export function mistakeInSave(value: unknown, path = "save", holders: unknown[] = []): string | undefined {
  if (value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) {
    return undefined;
  }
  const mistake = (found: string) => `${path} must be plain JSON, but is ${found}`;
  if (typeof value !== "object") return mistake(value === undefined ? "undefined" : describe(value));
  if (holders.includes(value)) return mistake("a cycle");
  const isList = Array.isArray(value);
  if (!isList && !isPlain(value)) return mistake("an instance of a class, such as a Map");
  for (const [key, item] of isList ? value.entries() : Object.entries(value)) {
    const found = mistakeInSave(item, isList ? `${path}[${key}]` : `${path}.${key}`, [...holders, value]);
    if (found) return found;
  }
  return undefined;
}

/** The build loads a game in a realm that has its own `Object.prototype`, so this can't compare with ours. */
function isPlain(object: object): boolean {
  const prototype = Object.getPrototypeOf(object);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
