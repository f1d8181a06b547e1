/** Logarithms. They carry extra bits, which `pow` needs, and which make `log10(1000)` exactly 3. */

import { exponentOf, LN2_HIGH, LN2_LOW, productError, scale, sumError } from "./floats.js";

/** What the nearest floats lack of 2/3, `Math.LOG2E` and `Math.LOG10E`. */
const TWO_THIRDS_LOW = 3.700743415417188e-17;
const LOG2E_LOW = 2.0355273740931033e-17;
const LOG10E_LOW = 1.098319650216765e-17;

export function log(x: number): number {
  return logTimes(+x, 1, 0);
}

export function log2(x: number): number {
  return logTimes(+x, Math.LOG2E, LOG2E_LOW);
}

export function log10(x: number): number {
  return logTimes(+x, Math.LOG10E, LOG10E_LOW);
}

export function log1p(excess: number): number {
  const x = +excess;
  if (1 + x === 1) return x;
  if (x === -1 || x === Number.POSITIVE_INFINITY) return log(1 + x);
  return log(1 + x) + sumError(1, x) / (1 + x);
}

function logTimes(x: number, factor: number, factorLow: number): number {
  if (x === 0) return Number.NEGATIVE_INFINITY;
  if (x === Number.POSITIVE_INFINITY) return x;
  if (!(x > 0)) return Number.NaN;
  const { high, low } = preciseLog(x);
  return high * factor + (productError(high, factor) + high * factorLow + low * factor);
}

/** The logarithm of a positive, finite number, to about 64 bits. */
export function preciseLog(x: number): { high: number; low: number } {
  let doublings = exponentOf(x);
  let near1 = scale(x, -doublings);
  if (near1 > Math.SQRT2) {
    near1 /= 2;
    doublings++;
  }

  // With s = (m - 1) / (m + 1), ln m is 2s + 2s³/3 + 2s⁵/5 and so on. Only the first two terms need extra bits.
  const above = near1 - 1;
  const below = near1 + 1;
  const s = above / below;
  const sLow = (above - s * below - productError(s, below) - s * sumError(near1, 1)) / below;
  const square = s * s;
  const cube = square * s;
  const cubeLow = productError(square, s) + productError(s, s) * s;
  const second = cube * (2 / 3);
  const secondLow = productError(cube, 2 / 3) + cube * TWO_THIRDS_LOW + cubeLow * (2 / 3);
  let later = square * (2 / 25);
  later = square * (2 / 23 + later);
  later = square * (2 / 21 + later);
  later = square * (2 / 19 + later);
  later = square * (2 / 17 + later);
  later = square * (2 / 15 + later);
  later = square * (2 / 13 + later);
  later = square * (2 / 11 + later);
  later = square * (2 / 9 + later);
  later = square * (2 / 7 + later);
  later = square * (2 / 5 + later);

  const whole = doublings * LN2_HIGH;
  const series = 2 * s + second;
  const seriesLow = sumError(2 * s, second) + secondLow + (2 * sLow) / (1 - square) + cube * later;
  const high = whole + series;
  const low = sumError(whole, series) + doublings * LN2_LOW + seriesLow;
  return { high: high + low, low: sumError(high, low) };
}
