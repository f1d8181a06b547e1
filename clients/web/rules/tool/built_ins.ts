/**
 * The members of built-in objects that differ between engines, or that some lack. The oldest engines that must play a
 * module are Node 20 and Firefox 102.
 */

import * as arrays from "../runtime/built_ins/arrays.js";
import * as iterators from "../runtime/built_ins/iterators.js";
import * as maps from "../runtime/built_ins/maps.js";
import * as numbers from "../runtime/built_ins/numbers.js";
import * as sets from "../runtime/built_ins/sets.js";
import * as strings from "../runtime/built_ins/strings.js";
import { words } from "./globals.js";

export interface BuiltIn {
  /** An expression for the object that has the member. */
  owner: string;
  key: string;
  /** The runtime's file and export that a game gets instead. Without one, the member is undefined in a module. */
  replacement?: [file: string, name: string];
}

export const ITERATOR = "Object.getPrototypeOf(Object.getPrototypeOf([].keys()))";
export const BUFFER = "ArrayBuffer.prototype";
const TYPED_ARRAY = "Object.getPrototypeOf(Int8Array.prototype)";

/** These hold the last match that anything made, even the page or an earlier replay. */
export const LAST_MATCH = words(
  "$1 $2 $3 $4 $5 $6 $7 $8 $9 $_ $& $+ $` $' input lastMatch lastParen leftContext rightContext",
);

const replaced = (owner: string, file: string, exports: object) =>
  Object.keys(exports).map((key): BuiltIn => ({ owner, key, replacement: [`built_ins/${file}`, key] }));

const withheld = (owner: string, keys: string) => words(keys).map((key): BuiltIn => ({ owner, key }));

export const BUILT_INS: BuiltIn[] = [
  ...replaced("Array.prototype", "arrays", arrays),
  ...replaced(TYPED_ARRAY, "arrays", arrays),
  ...replaced(ITERATOR, "iterators", iterators),
  ...replaced("Map.prototype", "maps", maps),
  ...replaced("WeakMap.prototype", "maps", maps),
  ...replaced("Number.prototype", "numbers", numbers),
  ...replaced("Set.prototype", "sets", sets),
  ...replaced("String.prototype", "strings", strings),
  { owner: "Object", key: "groupBy", replacement: ["built_ins/statics", "groupInObject"] },
  { owner: "Map", key: "groupBy", replacement: ["built_ins/statics", "groupInMap"] },
  { owner: "JSON", key: "stringify", replacement: ["built_ins/statics", "stringify"] },
  { owner: "Error", key: "captureStackTrace", replacement: ["built_ins/statics", "captureStackTrace"] },
  { owner: "Reflect", key: "apply", replacement: ["long_calls", "applyList"] },
  { owner: "Function.prototype", key: "apply", replacement: ["long_calls", "apply"] },
  ...withheld(ITERATOR, "includes join"),
  ...withheld(BUFFER, "detached maxByteLength resizable resize transfer transferToFixedLength"),
  ...withheld("DataView.prototype", "getFloat16 setFloat16"),
  ...withheld("RegExp.prototype", "unicodeSets"),
  ...withheld("Uint8Array.prototype", "setFromBase64 setFromHex toBase64 toHex"),
  ...withheld("Error", "isError prepareStackTrace stackTraceLimit"),
  ...withheld("JSON", "isRawJSON rawJSON"),
  ...withheld("Math", "f16round sumPrecise"),
  ...withheld("RegExp", `escape ${LAST_MATCH.join(" ")}`),
  ...withheld("Symbol", "asyncDispose dispose"),
  ...withheld("Uint8Array", "fromBase64 fromHex"),
];

/** Whether it is withheld from a global itself, as `RegExp.input` is, and not from a prototype. */
export function isWithheldStatic({ owner, replacement }: BuiltIn): boolean {
  return !replacement && !owner.includes(".");
}

export function isWithheld(owner: string, key: string | undefined): boolean {
  return BUILT_INS.some((member) => member.owner === owner && member.key === key && !member.replacement);
}
