/** Sine, cosine and tangent: whole quarter turns are taken off the angle, and a Taylor series does the rest. */

/** π/2 in four parts. The first three have 33 bits, so that their products with up to a million turns are exact. */
const QUARTER_1 = 1.5707963267341256;
const QUARTER_2 = 6.077100506303966e-11;
const QUARTER_3 = 2.0222662487111665e-21;
const QUARTER_4 = 8.4784276603689e-32;
const LARGE_ANGLE = 1e6;

/** Enough bits of π/2 to reduce the largest float. They are worked out when a large angle first needs them. */
const BITS = 1200n;
let exactQuarter: bigint | undefined;

export function sin(angle: number): number {
  return sineAfter(+angle, 0);
}

export function cos(angle: number): number {
  return sineAfter(+angle, 1);
}

export function tan(angle: number): number {
  return sin(angle) / cos(angle);
}

/** The sine of an angle plus some quarter turns. */
function sineAfter(angle: number, quarters: number): number {
  if (angle === 0 && quarters === 0) return angle;
  if (!(Math.abs(angle) < LARGE_ANGLE)) return sineOfLarge(angle, quarters);
  const turns = Math.round(angle / QUARTER_1);
  const rest = angle - turns * QUARTER_1 - turns * QUARTER_2 - turns * QUARTER_3 - turns * QUARTER_4;
  return sineOfSmall(rest, turns + quarters);
}

function sineOfSmall(angle: number, quarters: number): number {
  const value = quarters & 1 ? 1 - cosineSeries(angle * angle) : angle - angle * sineSeries(angle * angle);
  return quarters & 2 ? -value : value;
}

/** Each divisor is a power times the one before it. The steps are written out, because loops are slow in QuickJS. */
function sineSeries(square: number): number {
  let sum = square / 272;
  sum = (square * (1 - sum)) / 210;
  sum = (square * (1 - sum)) / 156;
  sum = (square * (1 - sum)) / 110;
  sum = (square * (1 - sum)) / 72;
  sum = (square * (1 - sum)) / 42;
  sum = (square * (1 - sum)) / 20;
  return (square * (1 - sum)) / 6;
}

function cosineSeries(square: number): number {
  let sum = square / 240;
  sum = (square * (1 - sum)) / 182;
  sum = (square * (1 - sum)) / 132;
  sum = (square * (1 - sum)) / 90;
  sum = (square * (1 - sum)) / 56;
  sum = (square * (1 - sum)) / 30;
  sum = (square * (1 - sum)) / 12;
  return (square * (1 - sum)) / 2;
}

function sineOfLarge(angle: number, quarters: number): number {
  if (!Number.isFinite(angle)) return Number.NaN;
  // Machin's formula.
  exactQuarter ??= 8n * arctangentOfOneOver(5n) - 2n * arctangentOfOneOver(239n);
  const size = Math.abs(angle);
  // A float of this size has fewer than 40 bits after its point.
  const exact = (BigInt(Math.floor(size)) << BITS) + (BigInt((size % 1) * 0x100_0000_0000) << (BITS - 40n));
  const turns = (exact + exactQuarter / 2n) / exactQuarter;
  const rest = Number((exact - turns * exactQuarter) >> (BITS - 128n)) / Number(1n << 128n);
  return sineOfSmall(Math.sign(angle) * rest, Math.sign(angle) * Number(turns & 3n) + quarters);
}

function arctangentOfOneOver(whole: bigint): bigint {
  let sum = 0n;
  let term = (1n << BITS) / whole;
  for (let power = 1n; term !== 0n; power += 2n) {
    sum += term / power;
    term /= -whole * whole;
  }
  return sum;
}
