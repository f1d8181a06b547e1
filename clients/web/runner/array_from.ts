/**
 * Board games are full of `Array.from({ length }, make)`, which V8 runs several times slower than a loop. This gives a
 * realm a version that makes the same array with a loop, and leaves every other use to the engine.
 *
 * Its text is evaluated in that realm, so it may use nothing from outside itself.
 */
export function speedUpArrayFrom(): void {
  const List = Array;
  const engines = Array.from;
  const { iterator } = Symbol;
  const { apply } = Reflect;

  function from(
    this: unknown,
    source?: Record<PropertyKey, unknown>,
    make?: unknown,
    self?: unknown,
  ): unknown {
    const isPlain = this === List && typeof make === "function" && self === undefined;
    const length = isPlain && source?.[iterator] === undefined ? source?.length : undefined;
    if (!isPlain || !source || typeof length !== "number" || length !== length >>> 0) {
      return apply(engines, this, [source, make, self]);
    }
    const list: unknown[] = [];
    for (let index = 0; index < length; index++) list[index] = make(source[index], index);
    return list;
  }

  Object.defineProperty(List, "from", { value: from });
}
