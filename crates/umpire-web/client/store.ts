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

/**
 * A value for each session. Each has a key of its own, so that two tabs never write over each other's. What the
 * storage refuses stays in memory.
 */
export class Store<Value> {
  readonly #memory = new Map<string, string>();
  readonly #storage: KeyValueStorage | undefined;
  readonly #prefix: string;
  readonly #report: (error: unknown) => void;

  constructor(storage: KeyValueStorage | undefined, prefix: string, report: (error: unknown) => void) {
    this.#storage = storage;
    this.#prefix = prefix;
    this.#report = report;
  }

  sessions(): string[] {
    const keys = Array.from({ length: this.#storage?.length ?? 0 }, (_, index) => this.#storage?.key(index));
    const stored = keys.flatMap((key) =>
      key?.startsWith(this.#prefix) ? [key.slice(this.#prefix.length)] : [],
    );
    return [...new Set([...stored, ...this.#memory.keys()])];
  }

  /** A damaged value is reported and removed, since nothing could ever use it. */
  get(session: string): Value | undefined {
    const text = this.#memory.get(session) ?? this.#storage?.getItem(this.#prefix + session);
    try {
      return text ? JSON.parse(text) : undefined;
    } catch (cause) {
      this.delete(session);
      this.#report(new Error(`what was stored for session ${session} is damaged`, { cause }));
      return undefined;
    }
  }

  set(session: string, value: Value): void {
    const text = JSON.stringify(value);
    const refusedBefore = this.#memory.has(session);
    this.#memory.set(session, text);
    if (!this.#storage) return;
    try {
      this.#storage.setItem(this.#prefix + session, text);
      this.#memory.delete(session);
    } catch (cause) {
      if (!refusedBefore)
        this.#report(new Error(`can't store session ${session}: a reload would lose it`, { cause }));
    }
  }

  delete(session: string): void {
    this.#memory.delete(session);
    this.#storage?.removeItem(this.#prefix + session);
  }
}
