/** A module's own versions of functions that belong to a global, such as `Object.groupBy`. */

import { mayBeMisprinted, numberText, spelled } from "../number_text.js";

type KeyOf = (item: unknown, index: number) => unknown;

/** Strings are matched so that the digits in them are passed over. */
const STRING_OR_LONG_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|\d\.\d{16,}e[+-]\d+/g;

export function groupInMap(items: Iterable<unknown>, keyOf: KeyOf): Map<unknown, unknown[]> {
  const groups = new Map<unknown, unknown[]>();
  let index = 0;
  for (const item of items) {
    const key = keyOf(item, index++);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(item);
  }
  return groups;
}

export function groupInObject(items: Iterable<unknown>, keyOf: KeyOf): object {
  const groups = groupInMap(items, (item, index) => {
    const key = keyOf(item, index);
    return typeof key === "symbol" ? key : `${spelled(key)}`;
  });
  return Object.setPrototypeOf(Object.fromEntries(groups), null);
}

export function stringify(...given: Parameters<typeof JSON.stringify>): string {
  const json = JSON.stringify(...given);
  // There is no text for undefined or a function.
  if (!json || !mayBeMisprinted(json)) return json;
  return json.replace(STRING_OR_LONG_NUMBER, (text) => (text[0] === '"' ? text : numberText(Number(text))));
}

/** Libraries call this on their own errors, which have a stack already. */
export function captureStackTrace(): void {}
