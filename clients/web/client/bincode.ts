/** Writes values in bincode's standard encoding, as docs/formats.md gives it. */

export function zigzag(value: bigint): bigint {
  return value < 0n ? -2n * value - 1n : 2n * value;
}

export function uint(value: number | bigint): number[] {
  if (value < 251) return [Number(value)];
  const [mark, length] = value < 2 ** 16 ? [0xfb, 2] : value < 2 ** 32 ? [0xfc, 4] : [0xfd, 8];
  return [
    mark,
    ...Array.from({ length }, (_, index) => Number((BigInt(value) >> BigInt(8 * index)) & 0xffn)),
  ];
}

export function int(value: number): number[] {
  return uint(zigzag(BigInt(value)));
}

export function bytes(values: readonly number[]): number[] {
  return uint(values.length).concat(values);
}

export function text(value: string): number[] {
  return bytes([...new TextEncoder().encode(value)]);
}

export function list<Item>(items: readonly Item[], write: (item: Item) => number[]): number[] {
  return uint(items.length).concat(items.flatMap(write));
}

export function optional<Value>(value: Value | undefined, write: (value: Value) => number[]): number[] {
  return value === undefined ? [0] : [1].concat(write(value));
}
