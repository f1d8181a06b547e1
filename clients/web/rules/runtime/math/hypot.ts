/** Scaling by a power of two is exact. This one, 2^600, brings any square into range. */
const RESCALE = 4.149515568880993e180;

export function hypot(...sides: number[]): number {
  return hypotOfList(sides);
}

export function hypotOfList(sides: number[]): number {
  let longest = 0;
  for (const side of sides) if (Math.abs(side) > longest) longest = Math.abs(side);
  // An infinite side wins even over NaN.
  if (longest === Number.POSITIVE_INFINITY) return longest;
  let unit = 1;
  if (longest > 1e140) unit = RESCALE;
  if (longest < 1e-140) unit = 1 / RESCALE;
  let sum = 0;
  for (const side of sides) sum += (side / unit) * (side / unit);
  return Math.sqrt(sum) * unit;
}
