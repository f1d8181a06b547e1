/** A device's storage, which may be absent, full or blocked. */

/** The part of `localStorage` that the client uses. */
export interface KeyValueStorage {
  readonly length: number;
  key(index: number): string | null;
  getItem(key: string): string | null;
  setItem(key: string, value: string): void;
  removeItem(key: string): void;
}

/** `localStorage`, in a page that is allowed it. */
export function defaultStorage(): KeyValueStorage | undefined {
  try {
    return typeof window === "undefined" ? undefined : window.localStorage;
  } catch {
    return undefined;
  }
}

/** Storage that is blocked throws on every use. It counts as empty, and the next write reports it. */
export function withStorage<Result>(
  storage: KeyValueStorage | undefined,
  use: (storage: KeyValueStorage) => Result,
): Result | undefined {
  try {
    return storage && use(storage);
  } catch {
    return undefined;
  }
}

export function keysOf(storage: KeyValueStorage | undefined): string[] {
  const list = (open: KeyValueStorage) =>
    Array.from({ length: open.length }, (_, index) => open.key(index) ?? "");
  return withStorage(storage, list) ?? [];
}
