/** Powers and roots. A result that a float can hold exactly, such as `10 ** 15`, is exact. */

import { expOfSum } from "./exponential.js";
import { productError } from "./floats.js";
import { preciseLog } from "./logarithm.js";

/** The build turns `**` into a call of this, so it takes two BigInts too. */
export function pow(base: number, exponent: number): number {
  if (typeof base === "bigint" || typeof exponent === "bigint") return base ** exponent;
  const x = +base;
  const y = +exponent;
  if (y === 2) return x * x;
  if (y === 0) return 1;
  if (x > 0) return powerOfSize(x, y);
  const isFraction = Math.floor(y) !== y;
  if (x < 0 && isFraction && Number.isFinite(x)) return Number.NaN;
  const size = powerOfSize(Math.abs(x), y);
  return (x < 0 || Object.is(x, -0)) && Math.abs(y % 2) === 1 ? -size : size;
}

export function cbrt(cube: number): number {
  const x = +cube;
  if (x === 0 || !Number.isFinite(x)) return x;
  // A third is not a float, so one step of Newton's method corrects the root.
  const root = Math.sign(x) * powerOfSize(Math.abs(x), 1 / 3);
  return root + (x / (root * root) - root) / 3;
}

function powerOfSize(size: number, y: number): number {
  if (y === 0.5) return Math.sqrt(size);
  if (Number.isNaN(size) || Number.isNaN(y)) return Number.NaN;
  if (size === 1) return Number.isFinite(y) ? 1 : Number.NaN;
  if (size === 0 || size === Number.POSITIVE_INFINITY) return y > 0 ? size : 1 / size;
  const { high, low } = preciseLog(size);
  return expOfSum(y * high, productError(y, high) + y * low);
}
