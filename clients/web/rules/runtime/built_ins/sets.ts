/** A module's own methods for combining and comparing sets. Their results are in the standard's order. */

/** A `Map` will do as the other set. */
type SetLike = Pick<Set<unknown>, "size" | "has" | "keys">;

export function union(this: Set<unknown>, other: SetLike): Set<unknown> {
  return new Set([...this, ...itemsOf(other)]);
}

export function intersection(this: Set<unknown>, other: SetLike): Set<unknown> {
  const isSmaller = this.size <= other.size;
  return new Set(
    isSmaller ? [...this].filter((item) => other.has(item)) : itemsOf(other).filter((item) => this.has(item)),
  );
}

export function difference(this: Set<unknown>, other: SetLike): Set<unknown> {
  return new Set([...this].filter((item) => !other.has(item)));
}

export function symmetricDifference(this: Set<unknown>, other: SetLike): Set<unknown> {
  return new Set([...difference.call(this, other), ...itemsOf(other).filter((item) => !this.has(item))]);
}

export function isSubsetOf(this: Set<unknown>, other: SetLike): boolean {
  return difference.call(this, other).size === 0;
}

export function isSupersetOf(this: Set<unknown>, other: SetLike): boolean {
  return itemsOf(other).every((item) => this.has(item));
}

export function isDisjointFrom(this: Set<unknown>, other: SetLike): boolean {
  return intersection.call(this, other).size === 0;
}

function itemsOf(set: SetLike): unknown[] {
  // An array has `keys` too, and they would quietly be its indexes.
  if (typeof set.has !== "function") throw new TypeError("a set can be combined only with a set or a map");
  return [...{ [Symbol.iterator]: () => set.keys() }];
}
