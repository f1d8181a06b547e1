/** A module's own methods of numbers. */

import { numberText } from "../number_text.js";

export { numberToString as toString };

export function toExponential(this: number, digits?: number): string {
  const text = numberText(+this);
  return digits === undefined && text.includes("e") ? text : this.toExponential(digits);
}

/** Outside base ten, as in `Math.random().toString(36)`, engines give different digits. */
function numberToString(this: number, radix = 10): string {
  const size = Math.abs(this);
  const base = Math.trunc(radix);
  if (base === 10) return numberText(+this);
  if (!Number.isFinite(size) || Number.isSafeInteger(size)) return this.toString(radix);
  const whole = `${this < 0 ? "-" : ""}${BigInt(Math.floor(size)).toString(base)}`;
  let digits = "";
  let rest = size % 1;
  // The digits stop once what is left is below the number's precision.
  for (let precision = (size * Number.EPSILON) / 4; rest > precision; precision *= base) {
    rest *= base;
    digits += Math.floor(rest).toString(base);
    rest %= 1;
    precision ||= Number.MIN_VALUE;
  }
  return digits ? `${whole}.${digits}` : whole;
}
