import type { Move, Player, Receipt, Started, Unsettled } from "./api.js";
import { type AnyGame, construct, type Games, NOT_BEGUN } from "./deal.js";
import { loadEngine, rulesVersion } from "./engine.js";
import { isTransient, UmpireError } from "./error.js";
import { checkOptions, type Game, type GameOptions, type Progress } from "./game.js";
import { Http, type HttpOptions } from "./http.js";
import { Outbox, type OutboxListeners } from "./outbox.js";
import type { Choice, GameName, Setups } from "./replay.js";
import { defaultStorage, type KeyValueStorage, Store } from "./store.js";
import type { WindProgress } from "./wind.js";

export interface ClientOptions extends HttpOptions, OutboxListeners {
  /** The account id that the token names. */
  player: string;
  /** Your game's build, which the ledger records with each session. */
  build?: string;
  /** Where replays and games in progress are kept: `localStorage` in a page, and otherwise memory. */
  storage?: KeyValueStorage;
  /** Called for failures that no call of yours is waiting on. They go to the console by default. */
  onError?: (error: unknown) => void;
}

export interface StartOptions extends GameOptions {
  /** Starting again with the same id gets the same session and costs nothing. Random by default. */
  requestId?: string;
  /** For a sandbox only. */
  seed?: string;
}

/** The ledger fills in Bubble's setup. */
type Chosen<G extends GameName> = G extends "bubble"
  ? [setup?: Record<string, never>, options?: StartOptions]
  : [setup: Setups[G], options?: StartOptions];

interface Saved extends Progress {
  started: Started;
}

/** One player's line to the service. Once made, it sends whatever an earlier page left in the outbox. */
export class Client {
  readonly outbox: Outbox;
  readonly #http: Http;
  readonly #saved: Store<Saved>;
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    const { player, token, storage = defaultStorage(), onError = console.error } = options;
    if (!player || !token) throw new UmpireError("malformed", "a client needs a `player` and a `token`");
    this.#options = options;
    this.#http = new Http(options);
    const prefix = `umpire/1 ${this.#http.url} ${encodeURIComponent(player)}`;
    this.#saved = new Store(storage, `${prefix} playing `, onError);
    this.outbox = new Outbox(
      this.#http,
      new Store(storage, `${prefix} outbox `, onError),
      options,
      (session) => this.#saved.delete(session),
    );
    this.outbox.flush().catch((error: unknown) => {
      if (!(error instanceof UmpireError && error.code === "closed")) onError(error);
    });
  }

  /** The wallet, energy, plays left and unlocks. */
  player(): Promise<Player> {
    return this.#http.send(`/v1/players/${encodeURIComponent(this.#options.player)}`);
  }

  /** Starts a session, which is what costs energy, and deals its game. */
  async start<G extends GameName>(game: G, ...[setup, options = {}]: Chosen<G>): Promise<Games[G]> {
    // Whatever can fail here does so before the player is charged.
    checkOptions(options);
    const rules = await rulesVersion();
    const { requestId = crypto.getRandomValues(new Uint32Array(4)).join("-"), seed } = options;
    const request = { request_id: requestId, game, setup, rules, seed, client: this.#options.build };
    const started = await this.#http.send<Started<G>>("/v1/sessions", request);
    return this.#deal(started, options, NOT_BEGUN);
  }

  /** Commits a Wind Session's choices so far. A game's `push` does this for you. */
  move(session: string, choices: readonly Choice[]): Promise<Move> {
    return this.#http.send(`${pathOf(session)}/moves`, { choices });
  }

  /** Finishes a game, and keeps sending it until there is a receipt. */
  async submit<G extends GameName>(game: Game<G>): Promise<Receipt<G>> {
    if (!game.started) throw new UmpireError("malformed", "this game has no ticket: get one from `start`");
    game.finish();
    const { session, ticket } = game.started;
    return (await this.outbox.add(session, { ticket, inputs: game.inputs, claim: game.claim })) as Receipt<G>;
  }

  /** A session's receipt, or else how it stands. */
  session(session: string): Promise<Receipt | Unsettled> {
    return this.#http.send(pathOf(session));
  }

  /** The player's sessions that were started, on any device, and never finished. */
  interrupted(player: Player): string[] {
    const finished = this.outbox.sessions;
    for (const session of this.#saved.sessions()) {
      const expiresAt = this.#saved.get(session)?.started?.expires_at ?? 0;
      const now = (this.#options.sandboxNow ?? Date.now)();
      if (expiresAt < now && !player.open_sessions.includes(session)) this.#saved.delete(session);
    }
    return player.open_sessions.filter((session) => !finished.includes(session));
  }

  /** Brings back an interrupted game, paused where this device left it. */
  async resume(session: string, options: GameOptions = {}): Promise<AnyGame> {
    if (this.outbox.sessions.includes(session)) {
      throw new UmpireError("conflict", `session ${session} is finished, and waits in the outbox`);
    }
    await loadEngine();
    const saved = this.#saved.get(session);
    let found: Receipt | Unsettled;
    try {
      found = await this.session(session);
    } catch (error) {
      // Only Wind needs the service to play.
      if (isTransient(error) && saved?.started.seed) return this.#deal(saved.started, options, saved);
      throw error;
    }
    if (found.status !== "open") {
      this.#saved.delete(session);
      throw new UmpireError("conflict", `session ${session} is ${found.status}, so it can't be resumed`);
    }
    const { status: _, choices, ...started } = found;
    const progress = saved ?? NOT_BEGUN;
    return this.#deal(
      started,
      options,
      started.game === "wind" ? await this.#catchUp(session, choices, progress) : progress,
    );
  }

  /** Stops all requests and retries. What is in the outbox stays in its storage. */
  close(): void {
    this.#http.close();
  }

  /** A Wind log must begin with what was committed, of which this device may have seen only part. */
  async #catchUp(session: string, committed: Choice[], saved: Progress): Promise<WindProgress> {
    const slipped = committed.length > 0 && (await this.move(session, committed)).slipped;
    const agrees = committed.every((choice, index) => saved.inputs[index]?.do === choice);
    const inputs = agrees ? saved.inputs : committed.map((choice) => ({ at: saved.time, do: choice }));
    return { time: saved.time, inputs, slipped };
  }

  #deal<G extends GameName>(
    started: Started<G>,
    { audioOffsetMs = 0 }: GameOptions,
    progress: WindProgress,
  ): Games[G] {
    const save = ({ time, inputs }: Progress) => this.#saved.set(started.session, { started, time, inputs });
    const move = (choices: Choice[]) => this.move(started.session, choices);
    return construct({ ...started, audioOffsetMs, started, save, move }, progress);
  }
}

function pathOf(session: string): string {
  return `/v1/sessions/${encodeURIComponent(session)}`;
}
