/**
 * What this tab tells the others, by Web Locks. A browser frees a tab's locks when the tab closes or crashes.
 * Outside a page, or where locks are missing or forbidden, every call does nothing.
 */

/** `playing` is held while a game is open. `unsaved` is held while its progress is only in this tab's memory. */
export type LockKind = "playing" | "unsaved";

export class TabLocks {
  readonly #manager: LockManager | undefined = globalThis.document && navigator.locks;
  /** Each lock that this client holds, with the function that releases it. */
  readonly #held = new Map<string, () => void>();
  /** Settles when the browser has heard of every release so far. */
  #released: Promise<unknown> = Promise.resolve();

  /** Takes a lock at once, from another tab if need be. */
  take(kind: LockKind, session: string, onTakenAway?: () => void): void {
    if (!this.#manager) return;
    const name = lockName(kind, session);
    this.release(kind, session);
    let resolve = () => {};
    const holding = new Promise<void>((done) => {
      resolve = done;
    });
    const ended = this.#manager
      .request(name, { steal: true }, () => holding)
      .catch((error: DOMException) => {
        if (this.#held.get(name) !== release) return;
        this.#held.delete(name);
        // The only other failure is a SecurityError, from a page whose storage is blocked.
        if (error.name === "AbortError") onTakenAway?.();
      });
    const release = () => {
      resolve();
      this.#held.delete(name);
      this.#released = this.#released.then(() => ended);
    };
    this.#held.set(name, release);
  }

  release(kind: LockKind, session: string): void {
    this.#held.get(lockName(kind, session))?.();
  }

  releaseAll(): void {
    for (const release of this.#held.values()) release();
  }

  async heldElsewhere(kind: LockKind, session: string): Promise<boolean> {
    const name = lockName(kind, session);
    await this.#released;
    const snapshot = await this.#manager?.query().catch(() => undefined);
    return !this.#held.has(name) && (snapshot?.held ?? []).some((lock) => lock.name === name);
  }
}

function lockName(kind: LockKind, session: string): string {
  return `umpire/1 ${kind} ${session}`;
}
