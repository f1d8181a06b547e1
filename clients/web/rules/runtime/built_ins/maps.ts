/** A module's own methods of maps and weak maps. */

type Entries = Map<unknown, unknown>;

export function getOrInsert(this: Entries, key: unknown, value: unknown): unknown {
  return getOrInsertComputed.call(this, key, () => value);
}

export function getOrInsertComputed(this: Entries, key: unknown, make: (key: unknown) => unknown): unknown {
  if (!this.has(key)) this.set(key, make(key));
  return this.get(key);
}
