/**
 * The text of a number, as the standard has it. QuickJS writes 54 powers of two, such as `2 ** -44`, with more digits than
 * they need: it misses the shorter text when that is further from zero than the number is.
 */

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
  return isList && value.toString === Array.prototype.toString ? join.call(value as unknown[]) : value;
}

/** Stands in for a list's `join`. */
export function join(this: unknown[], separator?: string): string {
  return Array.from(this, spelled).join(separator);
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
