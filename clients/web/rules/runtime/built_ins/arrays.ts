/** A module's own methods of arrays and typed arrays. */

import { applyList } from "../long_calls.js";
import { join, listToString } from "../number_text.js";
import { type Compare, sort } from "../sort.js";

export { join, listToString as toString, sort, withItem as with };

type Test = (item: unknown, index: number, list: unknown[]) => unknown;

export function findLastIndex(this: unknown[], test: Test, self?: unknown): number {
  let index = this.length - 1;
  while (index >= 0 && !test.call(self, this[index], index, this)) index--;
  return index;
}

export function findLast(this: unknown[], test: Test, self?: unknown): unknown {
  return this[findLastIndex.call(this, test, self)];
}

export function toReversed(this: unknown[]): unknown[] {
  return copyOf(this).reverse();
}

export function toSpliced(this: unknown[], ...change: Parameters<unknown[]["splice"]>): unknown[] {
  const copy = Array.from(this);
  applyList(copy.splice, copy, change);
  return copy;
}

function withItem(this: unknown[], index: number, item: unknown): unknown[] {
  const whole = Math.trunc(index) || 0;
  const place = whole < 0 ? whole + this.length : whole;
  if (place < 0 || place >= this.length) throw new RangeError(`the list has no index ${index}`);
  const copy = copyOf(this);
  copy[place] = item;
  return copy;
}

export function toSorted(this: unknown[], compare?: Compare): unknown[] {
  return sort.call(copyOf(this), compare);
}

function copyOf(list: unknown[]): unknown[] {
  return ArrayBuffer.isView(list) ? list.slice() : Array.from(list);
}
