/** The exponential: whole doublings are taken off the power, and a Taylor series does the rest. */

import { LN2_HIGH, LN2_LOW, scale, sumError } from "./floats.js";

/** Beyond this, either way, the result is 0 or infinite. */
const LARGEST_POWER = 750;

export function exp(power: number): number {
  return expOfSum(+power, 0);
}

export function expm1(power: number): number {
  const x = +power;
  if (x === 0) return x;
  return Math.abs(x) < 1 ? x + laterTerms(x, 19) : exp(x) - 1;
}

/** e to the power `high + low`, where `low` holds the bits that don't fit in `high`. */
export function expOfSum(high: number, low: number): number {
  if (Math.abs(high) > LARGEST_POWER) return high > 0 ? Number.POSITIVE_INFINITY : 0;
  const doublings = Math.round(high / Math.LN2);
  const restHigh = high - doublings * LN2_HIGH;
  const restLow = low - doublings * LN2_LOW;
  const rest = restHigh + restLow;
  const small = sumError(1, rest) + sumError(restHigh, restLow) * (1 + rest) + laterTerms(rest, 14);
  return scale(1 + rest + small, doublings);
}

/** The series without its first two terms, 1 and x. */
function laterTerms(x: number, lastPower: number): number {
  let sum = 0;
  for (let power = lastPower; power > 1; power--) sum = (x * (1 + sum)) / power;
  return x * sum;
}
