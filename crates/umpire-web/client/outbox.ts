import type { Receipt } from "./api.js";
import { type ErrorCode, UmpireError } from "./error.js";
import type { Http } from "./http.js";
import type { Claim, Input } from "./replay.js";
import type { Store } from "./store.js";

export interface Submission {
  ticket: string;
  inputs: Input[];
  claim: Claim;
}

export interface OutboxListeners {
  /** Called for each receipt, those of replays left from before a reload too. */
  onReceipt?: (receipt: Receipt) => void;
  /** Called each time a replay has to wait for another try. */
  onRetry?: (session: string, cause: UmpireError) => void;
}

/** Refusals of the replay itself. After any other it is kept, for a new token or a newer service. */
const HOPELESS: readonly ErrorCode[] = ["conflict", "bad_ticket", "malformed", "too_large"];

/** Finished replays, kept until each has its receipt. */
export class Outbox {
  readonly #sending = new Map<string, Promise<Receipt>>();
  readonly #http: Http;
  readonly #store: Store<Submission>;
  readonly #listeners: OutboxListeners;
  readonly #forget: (session: string) => void;

  constructor(
    http: Http,
    store: Store<Submission>,
    listeners: OutboxListeners,
    forget: (session: string) => void,
  ) {
    this.#http = http;
    this.#store = store;
    this.#listeners = listeners;
    this.#forget = forget;
  }

  /** The sessions that are waiting for a receipt. */
  get sessions(): string[] {
    return this.#store.sessions();
  }

  /** Stores a replay before anything is sent, then sends it until it has a receipt. */
  add(session: string, submission: Submission): Promise<Receipt> {
    // The first replay of a session is the one that counts, and it may have arrived already.
    const first = this.#store.get(session);
    if (!first) this.#store.set(session, submission);
    return this.#send(session, first ?? submission);
  }

  /** Sends all that is waiting, and gives the receipts. A refusal of one doesn't stop the others. */
  flush(): Promise<Receipt[]> {
    const sending = this.sessions.flatMap((session) => {
      const submission = this.#store.get(session);
      return submission ? [this.#send(session, submission)] : [];
    });
    return Promise.all(sending);
  }

  #send(session: string, submission: Submission): Promise<Receipt> {
    const sending =
      this.#sending.get(session) ??
      this.#deliver(session, submission).finally(() => this.#sending.delete(session));
    this.#sending.set(session, sending);
    return sending;
  }

  async #deliver(session: string, submission: Submission): Promise<Receipt> {
    const { onReceipt, onRetry } = this.#listeners;
    const receipt = await this.#http
      .send<Receipt>("/v1/replays", submission, Infinity, (cause) => onRetry?.(session, cause))
      .catch((error: unknown) => {
        if (error instanceof UmpireError && HOPELESS.includes(error.code)) this.#remove(session);
        throw error;
      });
    if (receipt.session !== session) {
      throw new UmpireError("unreachable", `the answer to session ${session}'s replay is not its receipt`);
    }
    this.#remove(session);
    onReceipt?.(receipt);
    return receipt;
  }

  #remove(session: string): void {
    this.#forget(session);
    this.#store.delete(session);
  }
}
