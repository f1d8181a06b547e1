import type { Move, Player, Receipt, Started, Unsettled } from "./api.js";
import { type Signals, throwIfCancelled, unlessCancelled } from "./cancellation.js";
import { DeadlineWatch, msLeft, type Urgency } from "./deadlines.js";
import { type AnyGame, construct, type Games, NOT_BEGUN } from "./deal.js";
import { rulesVersion } from "./engine.js";
import { hasCode, UmpireError } from "./error.js";
import { checkOptions, type Game, type GameOptions } from "./game.js";
import { Http, type HttpOptions, sessionPath } from "./http.js";
import { OpenGames, type StopListener } from "./open_games.js";
import { Outbox, type OutboxListeners } from "./outbox.js";
import { isUnknownSession, lookUp, reconcile } from "./recovery.js";
import type { Choice, GameName, Setups } from "./replay.js";
import { rescue } from "./rescue.js";
import { defaultStorage, type KeyValueStorage, type Save, Store } from "./store.js";
import { TabLocks } from "./tab_locks.js";

export interface ClientOptions extends HttpOptions, OutboxListeners, StopListener {
  /** The account id that the token names. */
  player: string;
  /** Your game's build, which the ledger records with each session. */
  build?: string;
  /** Where replays and games in progress are kept: `localStorage` in a page, and otherwise memory. */
  storage?: KeyValueStorage;
  /** Called for failures that no call of yours is waiting on. They go to the console by default. */
  onError?: (error: unknown) => void;
}

export interface ResumeOptions extends GameOptions {
  /** Cancels the call, which then throws `closed`. It has no effect on a game that has been dealt. */
  signal?: AbortSignal;
}

export interface StartOptions extends ResumeOptions {
  /** Starting again with the same id gets the same session and costs nothing. Random by default. */
  requestId?: string;
  /** For a sandbox only. */
  seed?: string;
}

/** A session that can be resumed. */
export interface Unfinished {
  /** Its id, its game and setup, and when its ticket ends. */
  started: Started;
  /** Where its progress is. For `elsewhere` this device has none, and another device may have. */
  progress: "here" | "another_tab" | "elsewhere";
}

/** The ledger fills in Bubble's setup. */
type Chosen<G extends GameName> = G extends "bubble"
  ? [setup?: Record<string, never>, options?: StartOptions]
  : [setup: Setups[G], options?: StartOptions];

/**
 * One player's line to the service. Once made, it sends whatever an earlier page left in the outbox, and the winnings
 * of any saved game whose ticket is ending.
 */
export class Client {
  readonly outbox: Outbox;
  readonly #options: ClientOptions;
  readonly #http: Http;
  readonly #locks = new TabLocks();
  readonly #store: Store;
  readonly #games: OpenGames;
  readonly #deadlines: DeadlineWatch;
  /** Undefined while the client is closed. */
  /** For each session, when its latest `resume` is over. */
  readonly #resuming = new Map<string, Promise<void>>();
  #closing: AbortController | undefined;

  constructor(options: ClientOptions) {
    const { player, token, storage = defaultStorage() } = options;
    if (!player || !token) throw new UmpireError("malformed", "a client needs a `player` and a `token`");
    this.#options = options;
    this.#http = new Http(options);
    this.#store = new Store({
      storage,
      player,
      url: this.#http.url,
      locks: this.#locks,
      onError: this.#report,
    });
    this.#games = new OpenGames(this.#store, this.#locks, this.#move, options);
    this.#deadlines = new DeadlineWatch(this.#store, this.#now, this.#rescue);
    this.outbox = new Outbox(this.#http, this.#store, options, () => this.#open());
    this.#open();
  }

  /** The wallet, energy, plays left and unlocks. */
  async player(): Promise<Player> {
    const signals = [this.#open()];
    const { player } = this.#options;
    const own = await this.#http.send<Player>(signals, "/v1/me").catch((error: unknown) => {
      if (!hasCode(error, "forbidden")) throw error;
    });
    if (own?.player === player) return own;
    // The token is not this player's. Staff may ask by id, and anyone else gets the service's refusal.
    return this.#http.send(signals, `/v1/players/${encodeURIComponent(player)}`);
  }

  /** Starts a session, which is what costs energy, and deals its game. */
  async start<G extends GameName>(game: G, ...[setup, options = {}]: Chosen<G>): Promise<Games[G]> {
    const signals = [this.#open(), options.signal];
    // Whatever can fail here does so before the player is charged.
    checkOptions(options);
    const rules = await unlessCancelled(rulesVersion(), signals);
    const { requestId = crypto.getRandomValues(new Uint32Array(4)).join("-"), seed } = options;
    const request = { request_id: requestId, game, setup, rules, seed, client: this.#options.build };
    const askedAt = this.#now();
    const started = await this.#http.send<Started<G>>(signals, "/v1/sessions", request);

    // A repeated request id may name a session that has been played already.
    const { session } = started;
    if (this.#store.get("outbox", session)) return construct({ ...options, ...started, started }, NOT_BEGUN);
    if (this.#store.get("playing", session)) {
      return (await this.#resume(session, options, signals)) as Games[G];
    }
    // An old `started_at`, from a repeat, looks like a clock that is ahead. Believing that would make us late.
    const aheadMs = Math.round(askedAt - started.started_at);
    const clock_ahead_ms = options.requestId === undefined ? aheadMs : Math.min(aheadMs, 0);
    return this.#deal({ ...NOT_BEGUN, started, clock_ahead_ms }, options, true) as Games[G];
  }

  /** Commits a Wind Session's choices so far. A game's `push` does this for you. */
  move(session: string, choices: readonly Choice[]): Promise<Move> {
    return this.#move(session, choices);
  }

  /** Finishes a game, and keeps sending it until there is a receipt. */
  async submit<G extends GameName>(game: Game<G>): Promise<Receipt<G>> {
    if (!game.started) throw new UmpireError("malformed", "this game has no ticket: get one from `start`");
    const { session, ticket } = game.started;
    const submission = { ticket, ...game.handIn() };
    this.#games.release(game);
    return (await this.outbox.add(session, submission)) as Receipt<G>;
  }

  /** Pauses a game and puts it aside, unsettled. Other tabs see it as free, and `resume` brings it back. */
  leave(game: Game): void {
    game.pause();
    this.#games.release(game);
  }

  /** A session's receipt, or else how it stands. */
  session(session: string): Promise<Receipt | Unsettled> {
    return this.#http.send([this.#open()], sessionPath(session));
  }

  /** The sessions, finished or not, that a reload would lose, because storage is full, blocked or absent. */
  get unsaved(): string[] {
    return this.#store.unsaved();
  }

  /** The ids of the player's sessions that were started, on any device, and never finished. */
  interrupted(player: Player): string[] {
    const finished = this.outbox.sessions;
    return player.open_sessions.filter((session) => !finished.includes(session));
  }

  /** The same sessions, described. Without a `player` it asks the service nothing, and gives those saved here. */
  async unfinished(player?: Player): Promise<Unfinished[]> {
    const finished = this.outbox.sessions;
    const sessions = player?.open_sessions ?? this.#store.sessions("playing");
    const described = sessions.map(async (session): Promise<Unfinished[]> => {
      if (finished.includes(session)) return [];
      const save = this.#store.get("playing", session);
      if (!player && !(save && msLeft(save, this.#now()) >= 0)) return [];
      const started = save?.started ?? (await this.session(session));
      if (!("ticket" in started)) return [];
      if (await this.#locks.heldElsewhere("playing", session)) return [{ started, progress: "another_tab" }];
      return [{ started, progress: save ? "here" : "elsewhere" }];
    });
    return (await Promise.all(described)).flat();
  }

  /** Brings back an interrupted game, paused where this device left it. A tab that has it open loses it. */
  resume(session: string, options: ResumeOptions = {}): Promise<AnyGame> {
    return this.#resume(session, options, [this.#open(), options.signal]);
  }

  /**
   * Stops all requests, retries and timers. What is in the outbox stays in its storage. A later request opens the client
   * again, because React's StrictMode runs an effect's cleanup and then goes on using the same objects.
   */
  close(): void {
    this.#closing?.abort();
    this.#closing = undefined;
    this.#deadlines.stop();
    this.#games.releaseAll();
  }

  /** Starts the background work unless it is running, and gives the signal that `close` aborts. */
  #open(): AbortSignal {
    if (this.#closing) return this.#closing.signal;
    const closing = new AbortController();
    this.#closing = closing;
    this.outbox.flush().catch(this.#report);
    this.#deadlines.check();
    return closing.signal;
  }

  readonly #now = (): number => (this.#options.sandboxNow ?? Date.now)();

  readonly #report = (error: unknown): void => {
    if (!hasCode(error, "closed")) (this.#options.onError ?? console.error)(error);
  };

  readonly #move = (session: string, choices: readonly Choice[], leaving?: AbortSignal): Promise<Move> =>
    this.#http.send([this.#open(), leaving], `${sessionPath(session)}/moves`, { choices });

  readonly #rescue = async (session: string, urgency: Urgency): Promise<boolean> => {
    const context = {
      http: this.#http,
      store: this.#store,
      locks: this.#locks,
      games: this.#games,
      signals: [this.#open()],
      submit: (game: Game) => this.submit(game),
    };
    try {
      return await rescue(context, session, urgency);
    } catch (error) {
      if (this.#http.mayPass(error) || hasCode(error, "closed")) return false;
      const foreign = isUnknownSession(error) && this.#store.ignoreIfForeign(session);
      if (foreign) return true;
      this.#report(error);
      if (urgency === "expired" && hasCode(error, "not_found")) this.#store.delete("playing", session);
      return true;
    }
  };

  /** Overlapping calls take turns, so that the last one has the session whichever answer comes first. */
  #resume(session: string, options: GameOptions, signals: Signals): Promise<AnyGame> {
    const earlier = this.#resuming.get(session) ?? Promise.resolve();
    const game = unlessCancelled(earlier, signals).then(() => this.#resumeNow(session, options, signals));
    const over = Promise.allSettled([earlier, game]).then(() => {
      if (this.#resuming.get(session) === over) this.#resuming.delete(session);
    });
    this.#resuming.set(session, over);
    return game;
  }

  async #resumeNow(session: string, options: GameOptions, signals: Signals): Promise<AnyGame> {
    const refusal = (cause: string) => new UmpireError("conflict", `session ${session} ${cause}`);
    const checkNotFinished = () => {
      if (this.#store.get("outbox", session)) throw refusal("is finished, and waits in the outbox");
    };
    checkNotFinished();
    const standing = await lookUp(this.#http, this.#store, session, signals);
    if (standing.status !== "open") {
      // An expired save may hold winnings, which the deadline watch sends for support to accept.
      if (standing.status !== "expired") this.#store.delete("playing", session);
      throw refusal(`is ${standing.status}, so it can't be resumed`);
    }
    if (await this.#locks.heldElsewhere("unsaved", session)) {
      throw refusal("is in another tab that can't save it, so it must be finished there");
    }
    // The storage is read last, with no wait before the game takes over, because another tab may still be playing.
    throwIfCancelled(signals);
    checkNotFinished();
    const saved = this.#store.get("playing", session);
    return this.#deal(reconcile(standing, saved), options, saved !== undefined);
  }

  #deal(save: Save, { audioOffsetMs = 0 }: GameOptions, knownHere: boolean): AnyGame {
    const game = this.#games.open(save, { knownHere, audioOffsetMs });
    if (this.#closing) this.#deadlines.check();
    return game;
  }
}
