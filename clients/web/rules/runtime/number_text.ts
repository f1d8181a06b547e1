/**
 * The text of a number, as the standard has it. QuickJS writes 54 powers of two, such as `2 ** -44`, with more digits than
 * they need: it misses the shorter text when that is further from zero than the number is.
 */

const LONG_NUMBER = /\d{16}e/;

/** Whether the engine may have written a number in this text wrongly. */
export function mayBeMisprinted(text: string): boolean {
  // The pattern is slow in QuickJS, and most texts need no more than the first test.
  return (text.includes("e-") || text.includes("e+")) && LONG_NUMBER.test(text);
}

export function numberText(number: number): string {
  const text = `${number}`;
  // Only a text with an exponent and over 16 digits can be wrong.
  if (text.length < 21 || !text.includes("e")) return text;
  const [nearest = "", exponent] = number.toExponential(15).split("e");
  const digits = BigInt(nearest.replace(".", ""));
  for (const candidate of [digits, digits + BigInt(Math.sign(number))]) {
    const shorter = `${String(candidate).replace(/(\d)(\d*?)0*$/, "$1.$2")}e${exponent}`;
    if (shorter.length < text.length && Number(shorter) === number) return shorter;
  }
  return text;
}

/** Takes a value that is about to become text. Numbers are written here, and the rest is left to the engine. */
export function spelled(value: unknown): unknown {
  if (typeof value === "number") return numberText(value);
  const isList = Array.isArray(value) || ArrayBuffer.isView(value);
  return isList && value.toString === Array.prototype.toString
    ? listToString.call(value as unknown[])
    : value;
}

/** Stands in for a list's `join`. */
export function join(this: unknown[], separator?: string): string {
  const text = Array.prototype.join.call(this, separator);
  return mayBeMisprinted(text) ? Array.from(this, spelled).join(separator) : text;
}

/** Stands in for a list's `toString`, which calls the list's own `join` if it has one. */
export function listToString(this: unknown[]): string {
  const joinsAsUsual = this.join === Array.prototype.join || this.join === Uint8Array.prototype.join;
  return joinsAsUsual ? join.call(this) : Array.prototype.toString.call(this);
}

/** Stands in for `String`, as a function. */
export function toText(value: unknown): string {
  return String(spelled(value));
}

/** Stands in for `+`, where either side may be text. */
export function add(left: unknown, right: unknown): unknown {
  if (typeof left === "string") return left + spelled(right);
  return typeof right === "string" ? spelled(left) + right : (left as number) + (right as number);
}
