/** The hyperbolic functions, arranged so that nothing cancels near zero or overflows early. */

import { exp, expm1 } from "./exponential.js";
import { log, log1p } from "./logarithm.js";

/** Beyond this, e to the power -x is too small to count beside e to the power x. */
const FAR = 20;
/** Beyond this, 1 is too small to count beside x². */
const HUGE = 1e9;

export function sinh(x: number): number {
  const size = Math.abs(x);
  if (size > FAR) return Math.sign(x) * cosh(size);
  const excess = expm1(size);
  return (Math.sign(x) * (excess + excess / (excess + 1))) / 2;
}

export function cosh(x: number): number {
  const size = Math.abs(x);
  if (size > FAR) return (exp(size / 2) / 2) * exp(size / 2);
  return (exp(size) + exp(-size)) / 2;
}

export function tanh(x: number): number {
  const size = Math.abs(x);
  if (size > FAR) return Math.sign(x);
  const excess = expm1(2 * size);
  return (Math.sign(x) * excess) / (excess + 2);
}

export function asinh(x: number): number {
  const size = Math.abs(x);
  if (size > HUGE) return Math.sign(x) * (log(size) + Math.LN2);
  return Math.sign(x) * log1p(size + (size * size) / (1 + Math.sqrt(1 + size * size)));
}

export function acosh(x: number): number {
  if (x < 1) return Number.NaN;
  if (x > HUGE) return log(x) + Math.LN2;
  const excess = x - 1;
  return log1p(excess + Math.sqrt(excess * (excess + 2)));
}

export function atanh(x: number): number {
  const size = Math.abs(x);
  return (Math.sign(x) * log1p((2 * size) / (1 - size))) / 2;
}
