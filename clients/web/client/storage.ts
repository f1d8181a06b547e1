/** A device's storage, which may be absent, full or blocked. */

/** The part of `localStorage` that the client uses. */
export interface KeyValueStorage {
  readonly length: number;
  key(index: number): string | null;
  getItem(key: string): string | null;
  setItem(key: string, value: string): void;
  removeItem(key: string): void;
}

/** `localStorage`, in a page. Where it is blocked even naming it throws, so each use names it afresh. */
export function defaultStorage(): KeyValueStorage | undefined {
  if (typeof window === "undefined" || !("localStorage" in window)) return undefined;
  return {
    get length() {
      return window.localStorage.length;
    },
    key: (index) => window.localStorage.key(index),
    getItem: (key) => window.localStorage.getItem(key),
    setItem: (key, value) => window.localStorage.setItem(key, value),
    removeItem: (key) => window.localStorage.removeItem(key),
  };
}

/** Reads and removes. Storage that is blocked throws on every use, so it counts as empty and is reported once. */
export class GuardedStorage {
  readonly #storage: KeyValueStorage | undefined;
  #onError: ((error: Error) => void) | undefined;

  constructor(storage: KeyValueStorage | undefined, onError: (error: Error) => void) {
    this.#storage = storage;
    this.#onError = onError;
  }

  keys(): string[] {
    const list = (open: KeyValueStorage) =>
      Array.from({ length: open.length }, (_, index) => open.key(index) ?? "");
    return this.#use(list) ?? [];
  }

  get(key: string): string | null | undefined {
    return this.#use((storage) => storage.getItem(key));
  }

  remove(key: string): void {
    this.#use((storage) => storage.removeItem(key));
  }

  #use<Result>(use: (storage: KeyValueStorage) => Result): Result | undefined {
    try {
      return this.#storage && use(this.#storage);
    } catch (cause) {
      const onError = this.#onError;
      this.#onError = undefined;
      // The first read is in the client's constructor, when the listener can't yet use the client.
      const error = new Error("can't read the storage: games that were saved there are missing", { cause });
      if (onError) queueMicrotask(() => onError(error));
      return undefined;
    }
  }
}
