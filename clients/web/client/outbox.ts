import type { Receipt, Unsettled } from "./api.js";
import { beginsWith, committedLog } from "./committed_log.js";
import { compactSubmission } from "./engine.js";
import { type ErrorCode, hasCode, UmpireError } from "./error.js";
import { type Http, sessionPath } from "./http.js";
import { compactModuleSubmission } from "./module_submission.js";
import type { AnyReceipt, NoGames } from "./own_games.js";
import type { Store, Submission } from "./store.js";

export interface OutboxListeners<Own = NoGames> {
  /** Called for each receipt, those of replays left from before a reload too. */
  onReceipt?: (receipt: AnyReceipt<Own>) => void;
  /** Called each time a replay has to wait for another try. */
  onRetry?: (session: string, cause: UmpireError) => void;
}

/** Refusals of the replay itself. After any other it is kept, for a new token or a newer service. */
const HOPELESS: readonly ErrorCode[] = ["conflict", "bad_ticket", "malformed", "too_large"];

/** Finished replays, kept until each has its receipt. */
export class Outbox<Own = NoGames> {
  readonly #sending = new Map<string, { receipt: Promise<Receipt>; signal: AbortSignal }>();
  readonly #http: Http;
  readonly #store: Store;
  readonly #listeners: OutboxListeners<Own>;
  /** Gives the signal that closing the client aborts. */
  readonly #open: () => AbortSignal;

  constructor(http: Http, store: Store, listeners: OutboxListeners<Own>, open: () => AbortSignal) {
    this.#http = http;
    this.#store = store;
    this.#listeners = listeners;
    this.#open = open;
  }

  /** The sessions that are waiting for a receipt. */
  get sessions(): string[] {
    return this.#store.sessions("outbox");
  }

  /** Stores a replay before anything is sent, then sends it until it has a receipt. */
  add(session: string, submission: Submission): Promise<Receipt> {
    // The first replay of a session is the one that counts, and it may have arrived already.
    const first = this.#store.get("outbox", session);
    if (!first) this.#store.set("outbox", session, submission);
    return this.#send(session, first ?? submission);
  }

  /** Sends all that is waiting, and gives the receipts. A refusal of one doesn't stop the others. */
  async flush(): Promise<AnyReceipt<Own>[]> {
    const sending = this.sessions.map(async (session) => {
      const submission = this.#store.get("outbox", session);
      try {
        return submission ? [await this.#send(session, submission)] : [];
      } catch (error) {
        if (this.#store.isIgnored(session)) return [];
        throw error;
      }
    });
    return (await Promise.all(sending)).flat();
  }

  #send(session: string, submission: Submission): Promise<Receipt> {
    const signal = this.#open();
    const earlier = this.#sending.get(session);
    if (earlier?.signal === signal) return earlier.receipt;
    const receipt = this.#deliver(session, submission, signal).finally(() => {
      if (this.#sending.get(session)?.signal === signal) this.#sending.delete(session);
    });
    this.#sending.set(session, { receipt, signal });
    return receipt;
  }

  async #deliver(session: string, submission: Submission, signal: AbortSignal): Promise<Receipt> {
    const { onReceipt, onRetry } = this.#listeners;
    const { json_only, online, ...json } = submission;
    const hasMoves = json_only ? online : json.inputs.every((input) => ["steady", "push"].includes(input.do));
    const attempt = async () => {
      if (hasMoves && (await this.#contradictsMoves(session, submission, signal))) return undefined;
      if (json_only) return this.#postModuleReplay(json, signal);
      return this.#post(compactSubmission(json) ?? json, signal);
    };
    const receipt = await this.#http
      .retry([signal], Infinity, attempt, (cause) => onRetry?.(session, cause))
      .catch((error: unknown) => {
        const foreign = hasCode(error, "bad_ticket") && this.#store.ignoreIfForeign(session);
        if (!foreign && hasCode(error, ...HOPELESS)) this.#remove(session);
        throw error;
      });
    if (!receipt) {
      // The session stays open, and its save stays too, so that its deadline is still watched.
      this.#store.delete("outbox", session);
      throw new UmpireError("conflict", `session ${session} went on elsewhere with other choices: resume it`);
    }
    if (receipt.session !== session) {
      throw new UmpireError("unreachable", `the answer to session ${session}'s replay is not its receipt`);
    }
    this.#remove(session);
    onReceipt?.(receipt);
    return receipt;
  }

  #post(body: object, signal: AbortSignal): Promise<Receipt> {
    return this.#http.sendOnce([signal], "/v1/replays", body);
  }

  /** A service of release 1.1 can't read the dense log, so it gets JSON. A replay that is too long for it is kept. */
  async #postModuleReplay(submission: Submission, signal: AbortSignal): Promise<Receipt> {
    try {
      return await this.#post(compactModuleSubmission(submission), signal);
    } catch (error) {
      // A log that was damaged in storage may have no compact form. The service's refusal of its JSON says why.
      if (error instanceof UmpireError && error.code !== "malformed") throw error;
    }
    return this.#post(submission, signal).catch((cause: unknown) => {
      if (!hasCode(cause, "too_large")) throw cause;
      throw new UmpireError("unsupported_rules", `this replay needs a newer service: ${cause.message}`, 0, {
        cause,
      });
    });
  }

  /** Whether another device has committed inputs that this log lacks. Sent, it would be rejected for good. */
  async #contradictsMoves(session: string, { inputs }: Submission, signal: AbortSignal): Promise<boolean> {
    try {
      const found = await this.#http.sendOnce<Receipt | Unsettled>([signal], sessionPath(session));
      return "choices" in found && !beginsWith(inputs, committedLog(found));
    } catch (error) {
      // A cluster queues a replay while its shard is down, and that arrival time may be what beats the deadline.
      // A session that the service doesn't know is left for the replay's own refusal to explain.
      if (hasCode(error, "unavailable", "not_found", "forbidden", "malformed")) return false;
      throw error;
    }
  }

  #remove(session: string): void {
    this.#store.delete("playing", session);
    this.#store.delete("outbox", session);
  }
}
