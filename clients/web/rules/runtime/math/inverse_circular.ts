/** The arctangent by its Taylor series, and the angles that follow from it. */

/** What `Math.PI` lacks of π. */
const PI_LOW = 1.2246467991473532e-16;

export function atan(slope: number): number {
  return atan2(slope, 1);
}

export function asin(sine: number): number {
  return atan2(sine, otherSide(+sine));
}

export function acos(cosine: number): number {
  return atan2(otherSide(+cosine), cosine);
}

export function atan2(y: number, x: number): number {
  const rise = Math.abs(y);
  const run = Math.abs(x);
  let angle: number;
  // Zero over zero, and infinity over infinity, have no slope.
  if (rise === run) angle = rise === 0 ? 0 : Math.PI / 4;
  else if (rise < run) angle = angleOfGentle(rise / run);
  else angle = Math.PI / 2 - (angleOfGentle(run / rise) - PI_LOW / 2);
  if (isNegative(x)) angle = Math.PI - (angle - PI_LOW);
  return isNegative(y) ? -angle : angle;
}

/** The arctangent of a slope from 0 to 1. The series is slow near 1, so there it measures from the diagonal. */
function angleOfGentle(slope: number): number {
  if (slope > 0.5) return Math.PI / 4 + (series((slope - 1) / (slope + 1)) + PI_LOW / 4);
  return series(slope);
}

function series(slope: number): number {
  const square = slope * slope;
  let sum = 0;
  for (let power = 51; power > 1; power -= 2) sum = square * (1 / power - sum);
  return slope - slope * sum;
}

/** In a right triangle whose longest side is 1. */
function otherSide(side: number): number {
  return Math.sqrt((1 - side) * (1 + side));
}

/** Minus zero counts. */
function isNegative(x: number): boolean {
  return x < 0 || 1 / x < 0;
}
