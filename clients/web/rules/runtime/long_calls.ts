/** Calls with a list of arguments, as `f(...list)` and `f.apply(null, list)` make. Each engine has its own longest list. */

import { hypot, hypotOfList } from "./math/hypot.js";

export type Callable = (...values: never[]) => unknown;

/** QuickJS takes the fewest. */
const MOST_ARGUMENTS = 65_534;
/** Arguments go on the stack, which may be nearly full. */
const PART_LENGTH = 4_096;

/** Stands in for `Reflect.apply`. The built-ins that games give long lists to take any length. */
export function applyList(target: Callable, self: unknown, list: ArrayLike<unknown>): unknown {
  if (list.length > PART_LENGTH) {
    const values = Array.from(list);
    const inParts = () => partsOf(values).map((part) => Reflect.apply(target, self, part));
    switch (target) {
      case Math.max:
      case Math.min:
        return applyList(target, self, inParts());
      case hypot:
        return hypotOfList(values as number[]);
      case String.fromCharCode:
      case String.fromCodePoint:
        return inParts().join("");
      case Array.prototype.push:
        return inParts().pop();
      case Array.prototype.unshift:
        return partsOf(values)
          .reverse()
          .map((part) => Reflect.apply(target, self, part))
          .pop();
      case Array.prototype.concat:
        return partsOf(values).reduce((joined, part) => Reflect.apply(target, joined, part), self);
      case Array.prototype.splice:
        return splice(self as unknown[], values);
    }
    if (list.length > MOST_ARGUMENTS) {
      throw new RangeError(`a call has ${list.length} arguments, and the most is ${MOST_ARGUMENTS}`);
    }
  }
  return Reflect.apply(target, self, list);
}

/** Stands in for a function's `apply`. */
export function apply(this: Callable, self: unknown, list?: ArrayLike<unknown>): unknown {
  return applyList(this, self, list ?? []);
}

/** Gives a function that takes the arguments of `target` as one list. */
export function takingList(target: Callable, self?: unknown): (list: unknown[]) => unknown {
  return (list) => applyList(target, self, list);
}

function partsOf(values: unknown[]): unknown[][] {
  return Array.from({ length: Math.ceil(values.length / PART_LENGTH) }, (_, index) =>
    values.slice(index * PART_LENGTH, (index + 1) * PART_LENGTH),
  );
}

function splice(list: unknown[], [start, count, ...items]: unknown[]): unknown[] {
  const tail = list.splice(start as number);
  const removed = tail.splice(0, count as number);
  for (const item of items.concat(tail)) list.push(item);
  return removed;
}
