/** Swaps the built-in methods that differ between engines as a game reaches them, so that no prototype is changed. */

import { type Callable, takingList } from "./long_calls.js";

type Members = Record<PropertyKey, unknown>;

/** For each key, the built-in objects that have it in some engine, each with what a game gets instead. */
type Replacements = Map<PropertyKey, [owner: Members, replacement: unknown][]>;

let replacements: Replacements;

export function setReplacements(table: Replacements): void {
  replacements = table;
}

/** Takes the value of `object[key]`. A game's own method or field of the same name is left as it is. */
export function replace(value: unknown, object: unknown, key: PropertyKey): unknown {
  for (const [owner, replacement] of replacements.get(key) ?? []) {
    const inherits = object === owner || Object.prototype.isPrototypeOf.call(owner, Object(object));
    // In an engine that lacks the member, both are undefined.
    if (inherits && value === Reflect.get(owner, key, object)) return replacement;
  }
  return value;
}

/** Gives `object[key]`, or its replacement. */
export function read(object: Members, key: PropertyKey): unknown {
  return replace(object[key], object, key);
}

/** Gives `key in object`. It reads no value, as that could run a getter. */
export function has(key: PropertyKey, object: Members): boolean {
  for (let holder = object; holder; holder = Object.getPrototypeOf(holder)) {
    const builtIn = replacements.get(key)?.find(([owner]) => owner === holder);
    if (builtIn) return builtIn[1] !== undefined;
    if (Object.hasOwn(holder, key)) break;
  }
  return key in object;
}

/** Gives what `object[key](a, b)` should call. */
export function method(object: Members, key: PropertyKey): unknown {
  return readFunction(object, key).bind(object);
}

/** Gives what `object[key](...list)` should call with the list. */
export function methodTakingList(object: Members, key: PropertyKey): unknown {
  return takingList(readFunction(object, key), object);
}

function readFunction(object: Members, key: PropertyKey): Callable {
  const value = read(object, key);
  if (typeof value !== "function") throw new TypeError(`${String(key)} is not a function`);
  return value as Callable;
}
