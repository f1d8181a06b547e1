/**
 * A stable merge sort. Engines agree on the result of a consistent comparator, but each calls it in its own order, so
 * they disagree when it is random, inconsistent or has effects.
 */

export type Compare = (first: unknown, second: unknown) => number;

/** Stands in for `sort`, of arrays and of typed arrays. */
export function sort(this: unknown[], compare?: Compare): unknown[] {
  if (compare === undefined) {
    // The default orders are fully specified.
    const engines = ArrayBuffer.isView(this) ? Uint8Array.prototype.sort : Array.prototype.sort;
    return Reflect.apply(engines, this, []);
  }
  if (typeof compare !== "function") throw new TypeError("the comparator of a sort must be a function");
  const items: unknown[] = [];
  const undefineds: undefined[] = [];
  for (let index = 0; index < this.length; index++) {
    if (this[index] !== undefined) items.push(this[index]);
    else if (index in this) undefineds.push(undefined);
  }
  // Undefined items go after the others, and holes go last.
  const sorted = mergeSort(items, compare).concat(undefineds);
  for (let index = 0; index < this.length; index++) {
    if (index < sorted.length) this[index] = sorted[index];
    else delete this[index];
  }
  return this;
}

function mergeSort(items: unknown[], compare: Compare): unknown[] {
  if (items.length < 2) return items;
  const left = mergeSort(items.slice(0, items.length >> 1), compare);
  const right = mergeSort(items.slice(items.length >> 1), compare);
  let fromLeft = 0;
  let fromRight = 0;
  for (let index = 0; index < items.length; index++) {
    const takesRight =
      fromLeft === left.length || (fromRight < right.length && compare(left[fromLeft], right[fromRight]) > 0);
    items[index] = takesRight ? right[fromRight++] : left[fromLeft++];
  }
  return items;
}
