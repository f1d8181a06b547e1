/** Notices when a saved session's ticket is about to end. */

import { inputCount } from "./chunks.js";
import type { Save, Store } from "./store.js";

/** Browsers run a hidden tab's timers once a minute, so this leaves time for one such turn and the request. */
const MARGIN_MS = 120_000;
/** Timers stand still while a device sleeps, and other tabs add saves, so no wait is longer than this. */
const LONGEST_WAIT_MS = 30_000;
const RECHECK_MS = 5_000;

/** How near a session is to its deadline. At `last_chance`, half of the margin is gone. */
export type Urgency = "due" | "last_chance" | "expired";

/** Deals with a session. It gives false to be called again soon, and true if only new inputs would change anything. */
type Handler = (session: string, urgency: Urgency) => Promise<boolean>;

/** The time left until a session's ticket ends, allowing for a device whose clock is wrong. */
export function msLeft({ started, clock_ahead_ms = 0 }: Save, now: number): number {
  // The clock may have been set right since the start. Sending early loses nothing, so only a vast lead is believed.
  const isVast = clock_ahead_ms > (started.expires_at - started.started_at) / 2;
  return started.expires_at + (isVast ? clock_ahead_ms : Math.min(clock_ahead_ms, 0)) - now;
}

function marginMs({ started }: Save): number {
  // A config may make tickets so short that two minutes would cut games off.
  return Math.min(MARGIN_MS, (started.expires_at - started.started_at) / 10);
}

export class DeadlineWatch {
  readonly #store: Store;
  readonly #now: () => number;
  readonly #handle: Handler;
  /** For each session, the state in which it was last dealt with. */
  readonly #handled = new Map<string, string>();
  readonly #handling = new Set<string>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(store: Store, now: () => number, handle: Handler) {
    this.#store = store;
    this.#now = now;
    this.#handle = handle;
  }

  /** Deals with whatever is due, and keeps doing so until `stop`. */
  check(): void {
    this.stop();
    const finished = this.#store.sessions("outbox");
    const unfinished = this.#store.sessions("playing").filter((session) => !finished.includes(session));
    const waitMs = Math.min(...unfinished.map((session) => this.#checkSession(session)));
    // Outside a page no other tab adds saves, so an idle client needs no timer and can be collected.
    if (waitMs === Infinity && !globalThis.document) return;
    this.#timer = setTimeout(() => this.check(), Math.min(waitMs, LONGEST_WAIT_MS));
    // In Node, the timer must not keep a program from ending.
    this.#timer.unref?.();
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  /** Gives the time until the session needs another look. */
  #checkSession(session: string): number {
    const save = this.#store.head(session);
    if (!save) return Infinity;
    const left = msLeft(save, this.#now());
    const margin = marginMs(save);
    if (left > margin) return left - margin;

    const urgency = left < 0 ? "expired" : left < margin / 2 ? "last_chance" : "due";
    const state = `${urgency} ${save.time} ${inputCount(save)}`;
    if (this.#handled.get(session) !== state && !this.#handling.has(session)) {
      this.#handling.add(session);
      void this.#handle(session, urgency).then((done) => {
        this.#handling.delete(session);
        if (done) this.#handled.set(session, state);
      });
    }
    return RECHECK_MS;
  }
}
