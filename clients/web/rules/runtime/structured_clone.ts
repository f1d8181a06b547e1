/** Stands in for `structuredClone`, which QuickJS lacks. As there, an instance of a class becomes a plain object. */
export function structuredClone(original: unknown): unknown {
  const copies = new Map<object, object>();

  function copyOf(value: unknown): unknown {
    if (typeof value === "function" || typeof value === "symbol") {
      throw new TypeError(`structuredClone can't copy a ${typeof value}`);
    }
    if (typeof value !== "object" || value === null) return value;
    if (!copies.has(value)) copies.set(value, begin(value));
    return copies.get(value);
  }

  /** Makes a copy that doesn't yet hold any items or fields. */
  function begin(value: object): object {
    if (Array.isArray(value)) return new Array(value.length);
    if (value instanceof Map) return new Map();
    if (value instanceof Set) return new Set();
    if (value instanceof RegExp) return new RegExp(value);
    if (value instanceof Error) return new Error(value.message);
    if (value instanceof ArrayBuffer) return value.slice(0);
    if (!ArrayBuffer.isView(value)) return {};
    const length = value instanceof DataView ? value.byteLength : (value as Uint8Array).length;
    return Reflect.construct(value.constructor, [copyOf(value.buffer), value.byteOffset, length]);
  }

  const result = copyOf(original);
  // This loop also reaches the copies that it begins, so depth needs no stack.
  for (const [value, copy] of copies) {
    if (value instanceof Map) {
      for (const [key, item] of value) (copy as typeof value).set(copyOf(key), copyOf(item));
    } else if (value instanceof Set) {
      for (const item of value) (copy as typeof value).add(copyOf(item));
    } else if (!ArrayBuffer.isView(value)) {
      for (const [key, item] of Object.entries(value)) (copy as Record<string, unknown>)[key] = copyOf(item);
    }
  }
  return result;
}
