import type { Board, BoardPage, Config, Move, Player, PublishedGame, Receipt, StartedGame } from "./api.js";
import { type BaseGame, checkOptions, type GameOptions } from "./base_game.js";
import { type BoardOptions, dealEntry, pagePath } from "./boards.js";
import { type Signals, throwIfCancelled, unlessCancelled } from "./cancellation.js";
import { DeadlineWatch, msLeft, type Urgency } from "./deadlines.js";
import { type AnyGame, construct, type Games, isBuiltIn, NOT_BEGUN } from "./deal.js";
import { hasCode, UmpireError } from "./error.js";
import type { Game } from "./game.js";
import { Http, type HttpOptions, sessionPath, TRIES } from "./http.js";
import { ModuleGame } from "./module_game.js";
import type { LoadedModule } from "./module_source.js";
import { OpenGames } from "./open_games.js";
import { Outbox, type OutboxListeners } from "./outbox.js";
import type {
  AnyReceipt,
  AnyStarted,
  AnyUnsettled,
  ModuleReceipt,
  NoGames,
  RulesOf,
  SetupOf,
} from "./own_games.js";
import { belongsToService, isUnknownSession, lookUp, reconcile } from "./recovery.js";
import type { Choice, GameName, Setups } from "./replay.js";
import { rescue } from "./rescue.js";
import { RulesLoader, type RulesOptions } from "./rules_loader.js";
import { defaultStorage, type KeyValueStorage } from "./storage.js";
import { type Save, Store } from "./store.js";
import { TabLocks } from "./tab_locks.js";

export interface ClientOptions<Own = NoGames> extends HttpOptions, OutboxListeners<Own>, RulesOptions {
  /** The account id that the token names. */
  player: string;
  /** Your game's build, which the ledger records with each session. */
  build?: string;
  /** Where replays and games in progress are kept: `localStorage` in a page, and otherwise memory. */
  storage?: KeyValueStorage;
  /** Called for failures that no call of yours is waiting on. They go to the console by default. */
  onError?: (error: unknown) => void;
  /** Called when a game stops taking inputs, though neither you nor its rules ended it. `game.stopped` says why. */
  onStop?: (game: AnyGame<Own>) => void;
  /**
   * Whether a game is sent as soon as it is over, so that closing the page loses nothing. `submit` still gives its
   * receipt. It is true by default in a page, except with `sandboxNow`, where a test decides when a replay arrives.
   */
  sendWhenOver?: boolean;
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
  /** The challenge that this start enters. It may decide the setup, the seed and the rules version. */
  board?: string;
  /** The config whose prices the player has just been shown. It is saved with the session, as `game.config`. */
  config?: Config;
}

export interface ModuleStartOptions extends StartOptions {
  /** The version to play. The newest published, by default. */
  rules?: number;
}

/** A session that can be resumed. */
export interface Unfinished<Own = NoGames> {
  /** Its id, its game and setup, and when its ticket ends. */
  started: AnyStarted<Own>;
  /** Where its progress is. For `elsewhere` this device has none, and another device may have. */
  progress: "here" | "another_tab" | "elsewhere";
  /** Whether what is saved here has won something, which counts only once it is submitted. */
  hasWinnings: boolean;
}

/** The ledger fills in Bubble's setup. */
type Chosen<G extends GameName> = G extends "bubble"
  ? [setup?: Record<string, never>, options?: StartOptions]
  : [setup: Setups[G], options?: StartOptions];

/** A setup can be left out if it has no field that is required. */
type ModuleChosen<Setup> = NoGames extends Setup
  ? [setup?: Setup, options?: ModuleStartOptions]
  : [setup: Setup, options?: ModuleStartOptions];

/**
 * One player's line to the service. Once made, it sends whatever an earlier page left in the outbox, and the winnings
 * of any saved game whose ticket is ending.
 *
 * `Own` gives the types of a studio's games, as in `new Client<{ tiles: typeof tiles }>(options)`.
 */
export class Client<Own = NoGames> {
  readonly outbox: Outbox<Own>;
  readonly #options: ClientOptions<Own>;
  readonly #http: Http;
  readonly #locks = new TabLocks();
  readonly #store: Store;
  readonly #loader: RulesLoader;
  readonly #games: OpenGames;
  readonly #deadlines: DeadlineWatch;
  /** For each session, when its latest `resume` is over. */
  readonly #resuming = new Map<string, Promise<void>>();
  /** Undefined while the client is closed. */
  #closing: AbortController | undefined;

  constructor(options: ClientOptions<Own>) {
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
    this.#loader = new RulesLoader(this.#http, options);
    const { sendWhenOver = Boolean(globalThis.document) && !options.sandboxNow } = options;
    this.#games = new OpenGames({
      store: this.#store,
      locks: this.#locks,
      now: this.#now,
      move: this.#move,
      onStop: (game) => options.onStop?.(game as AnyGame<Own>),
      send: sendWhenOver ? this.#sendOver : undefined,
    });
    this.#deadlines = new DeadlineWatch(this.#store, this.#now, this.#rescue);
    this.outbox = new Outbox(this.#http, this.#store, options, () => this.#open());
    this.#open();
  }

  /** The wallet, energy, plays left, unlocks and saves. */
  async player(): Promise<Player<Own>> {
    const signals = [this.#open()];
    const { player } = this.#options;
    const own = await this.#http.send<Player<Own>>(signals, "/v1/me").catch((error: unknown) => {
      if (!hasCode(error, "forbidden")) throw error;
    });
    if (own?.player === player) return own;
    // The token is not this player's. Staff may ask by id, and anyone else gets the service's refusal.
    return this.#http.send(signals, `/v1/players/${encodeURIComponent(player)}`);
  }

  /** What things cost and pay now. Staff can change that at any time, so ask again before showing a price. */
  config(): Promise<Config> {
    return this.#http.send([this.#open()], "/v1/config");
  }

  /** Every published version of the studio's own games, oldest first. */
  games(): Promise<PublishedGame[]> {
    return this.#loader.published([this.#open()]);
  }

  /** The leaderboards, each in its present period. */
  async boards(): Promise<Board[]> {
    return (await this.#http.send<{ items: Board[] }>([this.#open()], "/v1/boards")).items;
  }

  /** A page of a board: the top, unless the options say otherwise. */
  board(name: string, options: BoardOptions = {}): Promise<BoardPage> {
    return this.#http.send([this.#open(), options.signal], pagePath(name, options));
  }

  /** An entry's game, which takes no inputs but makes the entry's as its time passes. It begins paused, like any other. */
  watch(name: string, session: string, options: ResumeOptions = {}): Promise<AnyGame<Own>> {
    const context = { http: this.#http, loader: this.#loader, signals: [this.#open(), options.signal] };
    return dealEntry(context, name, session, options) as Promise<AnyGame<Own>>;
  }

  /** Loads the module of a studio's own game, then starts a session, which is what costs energy, and deals it. */
  start<Name extends string>(
    game: Exclude<Name, GameName>,
    ...chosen: ModuleChosen<SetupOf<RulesOf<Own, Name>>>
  ): Promise<ModuleGame<RulesOf<Own, Name>, Name>>;
  /** Starts a session, which is what costs energy, and deals its game. */
  start<G extends GameName>(game: G, ...chosen: Chosen<G>): Promise<Games[G]>;
  async start(game: string, setup: unknown = {}, options: ModuleStartOptions = {}): Promise<unknown> {
    const signals = [this.#open(), options.signal];
    // Whatever can fail here does so before the player is charged.
    checkOptions(options);
    const prepared = await this.#loader.prepare(game, options.rules, signals);
    const { requestId = crypto.getRandomValues(new Uint32Array(4)).join("-"), seed, board } = options;
    // A challenge keeps the version of its period's first start, which only the service knows.
    const rules = board === undefined ? prepared : options.rules;
    const request = { request_id: requestId, game, setup, rules, seed, board, client: this.#options.build };
    const askedAt = this.#now();
    const mayBeOlder = options.requestId !== undefined && options.rules === undefined && !isBuiltIn(game);
    const started = await this.#requestStart(request, mayBeOlder, signals);

    // A repeated request id may name a session that has been played already, and under older rules.
    const module = await this.#loader.forSession(started, undefined, signals);
    const { session } = started;
    if (this.#store.get("outbox", session)) {
      return construct({ ...options, ...started, started }, NOT_BEGUN, module);
    }
    if (this.#store.head(session)) return this.#resume(session, options, signals);
    // An old `started_at`, from a repeat, looks like a clock that is ahead. Believing that would make us late.
    const aheadMs = Math.round(askedAt - started.started_at);
    const clock_ahead_ms = options.requestId === undefined ? aheadMs : Math.min(aheadMs, 0);
    return this.#deal(
      { ...NOT_BEGUN, started, config: options.config, clock_ahead_ms },
      module,
      options,
      true,
    );
  }

  /** Commits a Wind Session's choices so far. A game's `push` does this for you. */
  move(session: string, choices: readonly Choice[]): Promise<Move> {
    return this.#move(session, { choices }, TRIES);
  }

  /** Finishes a game, and keeps sending it until there is a receipt. */
  submit<Rules, Name extends string>(game: ModuleGame<Rules, Name>): Promise<ModuleReceipt<Rules, Name>>;
  submit<G extends GameName>(game: Game<G>): Promise<Receipt<G>>;
  submit(game: AnyGame<Own>): Promise<AnyReceipt<Own>>;
  async submit(game: BaseGame): Promise<unknown> {
    if (!game.started) throw new UmpireError("malformed", "this game has no ticket: get one from `start`");
    // The service may have committed the pending input, and would then reject a log without it.
    while (game instanceof ModuleGame && game.unanswered) await game.awaitAnswer();
    game.checkNotTaken();
    game.finish();
    return this.#send(game, game.started);
  }

  /** Pauses a game and puts it aside, unsettled. Other tabs see it as free, and `resume` brings it back. */
  leave(game: BaseGame): void {
    game.pause();
    this.#games.release(game);
  }

  /** A session's receipt, or else how it stands. */
  session(session: string): Promise<AnyReceipt<Own> | AnyUnsettled<Own>> {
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

  /** The same sessions, described. Without a `player` it gives those saved here, and needs no network. */
  async unfinished(player?: Player): Promise<Unfinished<Own>[]> {
    const finished = this.outbox.sessions;
    const sessions = player?.open_sessions ?? this.#store.sessions("playing");
    const described = sessions.map(async (session): Promise<Unfinished<Own>[]> => {
      if (finished.includes(session)) return [];
      const save = this.#store.head(session);
      if (!player && !(save && msLeft(save, this.#now()) >= 0)) return [];
      if (!player && !(await belongsToService(this.#http, this.#store, session, [this.#closing?.signal])))
        return [];
      const found: object = save?.started ?? (await this.session(session));
      if (!("ticket" in found)) return [];
      const started = found as AnyStarted<Own>;
      const isInAnotherTab = await this.#locks.heldElsewhere("playing", session);
      const progress = isInAnotherTab ? "another_tab" : save ? "here" : "elsewhere";
      return [{ started, progress, hasWinnings: save?.has_winnings ?? false }];
    });
    return (await Promise.all(described)).flat();
  }

  /** Brings back an interrupted game, paused where this device left it. A tab that has it open loses it. */
  resume(session: string, options: ResumeOptions = {}): Promise<AnyGame<Own>> {
    return this.#resume(session, options, [this.#open(), options.signal]) as Promise<AnyGame<Own>>;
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

  readonly #move = <Answer>(session: string, body: object, tries: number, leaving?: AbortSignal) =>
    this.#http.send<Answer>([this.#open(), leaving], `${sessionPath(session)}/moves`, body, tries);

  /** Puts a game in the outbox, and gives its receipt. */
  #send(game: BaseGame, { session, ticket }: StartedGame): Promise<Receipt> {
    const submission = { ticket, ...game.handIn() };
    this.#games.release(game);
    return this.outbox.add(session, submission);
  }

  readonly #sendOver = async (game: BaseGame, started: StartedGame): Promise<void> => {
    try {
      game.checkNotTaken();
      if (this.#closing) await this.#send(game, started);
    } catch (error) {
      // A `submit` has finished the game, and throws this itself.
      if (!game.finished) this.#report(error);
    }
  };

  readonly #rescue = async (session: string, urgency: Urgency): Promise<boolean> => {
    const context = {
      http: this.#http,
      store: this.#store,
      locks: this.#locks,
      games: this.#games,
      loader: this.#loader,
      signals: [this.#open()],
      submit: (game: BaseGame) => this.submit(game as Game),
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

  /**
   * A repeat must name the version that the first request did, and a newer may have been published since. Trying the
   * older ones costs nothing, because a request id that is in use never starts another session.
   */
  async #requestStart(
    request: { rules: number | undefined },
    mayBeOlder: boolean,
    signals: Signals,
  ): Promise<StartedGame> {
    for (let { rules } = request; ; ) {
      try {
        return await this.#http.send(signals, "/v1/sessions", { ...request, rules });
      } catch (error) {
        if (!(mayBeOlder && rules && rules > 1 && hasCode(error, "conflict"))) throw error;
        rules--;
      }
    }
  }

  /** Overlapping calls take turns, so that the last one has the session whichever answer comes first. */
  #resume(session: string, options: GameOptions, signals: Signals): Promise<BaseGame> {
    const earlier = this.#resuming.get(session) ?? Promise.resolve();
    const game = unlessCancelled(earlier, signals).then(() => this.#resumeNow(session, options, signals));
    const over = Promise.allSettled([earlier, game]).then(() => {
      if (this.#resuming.get(session) === over) this.#resuming.delete(session);
    });
    this.#resuming.set(session, over);
    return game;
  }

  async #resumeNow(session: string, options: GameOptions, signals: Signals): Promise<BaseGame> {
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
    const hash = this.#store.head(session)?.module;
    const module = await this.#loader.forSession(standing.started, hash, signals);
    if (await this.#locks.heldElsewhere("unsaved", session)) {
      throw refusal("is in another tab that can't save it, so it must be finished there");
    }
    // The storage is read last, with no wait before the game takes over, because another tab may still be playing.
    throwIfCancelled(signals);
    checkNotFinished();
    const saved = this.#store.get("playing", session);
    return this.#deal(reconcile(standing, saved), module, options, saved !== undefined);
  }

  #deal(save: Save, module: LoadedModule | undefined, options: GameOptions, knownHere: boolean): BaseGame {
    const game = this.#games.open(save, { knownHere, module, audioOffsetMs: options.audioOffsetMs ?? 0 });
    if (this.#closing) this.#deadlines.check();
    return game;
  }
}
