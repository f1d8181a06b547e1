/** Exact facts about floats, which let a calculation carry more than 53 bits. */

/** ln 2 in two parts. The first has 40 bits, so that its product with any exponent is exact. */
export const LN2_HIGH = 0.6931471805592082;
export const LN2_LOW = 7.371002565167799e-13;

const bits = new DataView(new ArrayBuffer(8));

/** The power of two at or below a positive, finite number. */
export function exponentOf(x: number): number {
  if (x >= 1 && x < 0x8000_0000) return 31 - Math.clz32(x);
  bits.setFloat64(0, x);
  const field = bits.getUint16(0) >> 4;
  return field === 0 ? exponentOf(scale(x, 64)) - 64 : field - 1023;
}

/** Multiplies by 2 to a whole power. */
export function scale(x: number, exponent: number): number {
  if (exponent > -31 && exponent < 31) return exponent < 0 ? x / (1 << -exponent) : x * (1 << exponent);
  // It takes two steps, because that power alone may not be a float.
  const half = exponent >> 1;
  return x * twoTo(half) * twoTo(exponent - half);
}

function twoTo(exponent: number): number {
  bits.setUint32(0, (exponent + 1023) << 20);
  bits.setUint32(4, 0);
  return bits.getFloat64(0);
}

/** What rounding took from `a + b`. */
export function sumError(a: number, b: number): number {
  const sum = a + b;
  const keptOfB = sum - a;
  return a - (sum - keptOfB) + (b - keptOfB);
}

/** What rounding took from `a * b`. Each factor is split in halves of 26 bits, whose products are exact. */
export function productError(a: number, b: number): number {
  const aHigh = a * 0x800_0001 - (a * 0x800_0001 - a);
  const bHigh = b * 0x800_0001 - (b * 0x800_0001 - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow;
}
