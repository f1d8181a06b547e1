/** A module's own iterator helpers. */

type Items = Iterable<unknown>;
type Visit<Result = unknown> = (item: unknown, index: number) => Result;

export function* map(this: Items, change: Visit): Items {
  let index = 0;
  for (const item of this) yield change(item, index++);
}

export function* filter(this: Items, test: Visit): Items {
  let index = 0;
  for (const item of this) if (test(item, index++)) yield item;
}

export function* flatMap(this: Items, expand: Visit<Items>): Items {
  let index = 0;
  for (const item of this) yield* expand(item, index++);
}

export function* take(this: Items, count: number): Items {
  let left = countOf(count);
  if (left === 0) return;
  for (const item of this) {
    yield item;
    if (--left === 0) return;
  }
}

export function drop(this: Items, count: number): Items {
  const first = countOf(count);
  return filter.call(this, (_, index) => index >= first);
}

export function toArray(this: Items): unknown[] {
  return [...this];
}

export function forEach(this: Items, visit: Visit): void {
  let index = 0;
  for (const item of this) visit(item, index++);
}

export function find(this: Items, test: Visit): unknown {
  const [found] = filter.call(this, test);
  return found;
}

export function some(this: Items, test: Visit): boolean {
  for (const _ of filter.call(this, test)) return true;
  return false;
}

export function every(this: Items, test: Visit): boolean {
  return !some.call(this, (item, index) => !test(item, index));
}

export function reduce(
  this: Items,
  combine: (total: unknown, item: unknown, index: number) => unknown,
  ...start: unknown[]
): unknown {
  let hasTotal = start.length > 0;
  let [total] = start;
  forEach.call(this, (item, index) => {
    total = hasTotal ? combine(total, item, index) : item;
    hasTotal = true;
  });
  if (!hasTotal) throw new TypeError("reduce needs an item, or a value to start from");
  return total;
}

function countOf(count: number): number {
  const whole = Math.trunc(count);
  if (!(whole >= 0)) throw new RangeError(`a count of items can't be ${count}`);
  return whole;
}
