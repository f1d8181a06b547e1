/** What all games share: a clock that pauses, and the record of what was played. */

import type { Move, Started } from "./api.js";
import { Engine } from "./engine.js";
import { UmpireError } from "./error.js";
import type {
  Action,
  Choice,
  Claim,
  GameName,
  Input,
  Outcomes,
  ReplayFile,
  Setups,
  TrailPoint,
} from "./replay.js";
import { Trail } from "./trail.js";

/** The service refuses a longer log. The last place is kept for a `quit`. */
const MAX_INPUTS = 10_000;
/** Any more, and a game could end sooner than the service believes possible. */
const MAX_OFFSET_MS = 1_000;
const LAST_MS = 2 ** 32 - 1;
const SAVE_EVERY_MS = 1_000;
const UNKNOWN_SEED = "0".repeat(64);

export interface GameOptions {
  /** How late this device's sound is heard, within 1,000 ms either way. Game time runs that far behind `elapsed`. */
  audioOffsetMs?: number;
}

/** Enough to bring a game back to where it was. */
export interface Progress {
  time: number;
  inputs: readonly Input[];
}

/** Why the client stopped a game: its session was resumed elsewhere, or was submitted as its ticket ran out. */
export type StopCause = "taken" | "deadline";

/** A game's ties to its client. */
export interface Connection {
  save: (progress: Progress) => void;
  move: (choices: Choice[]) => Promise<Move>;
}

/** Where a game comes from. */
export interface Origin<G extends GameName> extends GameOptions {
  rules: number;
  game: G;
  setup: Setups[G];
  seed?: string;
  started?: Started<G>;
}

export function checkOptions({ audioOffsetMs = 0 }: GameOptions): void {
  if (typeof audioOffsetMs !== "number" || !(Math.abs(audioOffsetMs) <= MAX_OFFSET_MS)) {
    throw new UmpireError(
      "malformed",
      `audioOffsetMs is ${audioOffsetMs}, not a number within ${MAX_OFFSET_MS} either way`,
    );
  }
}

/**
 * A game in progress. It begins paused, until `play`.
 *
 * Every `now` is milliseconds on one steady clock, such as an event's `timeStamp` or a frame's time, and is
 * `performance.now()` if left out.
 */
export abstract class Game<G extends GameName = GameName> {
  readonly name: G;
  readonly setup: Setups[G];
  /** The service's answer to the start, unless this game came from `createGame`. */
  readonly started: Started<G> | undefined;
  protected readonly engine: Engine;
  protected readonly origin: Origin<G>;
  /** Undefined for a game from `createGame`. */
  protected connection: Connection | undefined;

  readonly #inputs: Input[] = [];
  readonly #trail = new Trail();
  readonly #offsetMs: number;
  #time = 0;
  #savedTime = 0;
  /** The `now` at which `elapsed` was 0, or undefined while paused. */
  #zero: number | undefined;
  #elapsedAtPause = 0;
  #outcome: Outcomes[G] | undefined;
  #stopped: StopCause | null = null;

  constructor(origin: Origin<G>) {
    checkOptions(origin);
    const { rules, game, setup, seed = UNKNOWN_SEED } = origin;
    this.engine = new Engine({ rules, game, setup, seed });
    this.origin = origin;
    this.name = game;
    this.setup = setup;
    this.started = origin.started;
    this.#offsetMs = origin.audioOffsetMs ?? 0;
  }

  /** The game time reached, in whole milliseconds. Draw by this. */
  get time(): number {
    return this.#time;
  }

  get paused(): boolean {
    return this.#zero === undefined;
  }

  get finished(): boolean {
    return this.#outcome !== undefined;
  }

  /** Why the client has stopped this game, or null. A stopped game stays paused, and takes no inputs. */
  get stopped(): StopCause | null {
    return this.#stopped;
  }

  /** Whether something has been won that would be lost if the game were never submitted. */
  abstract get hasWinnings(): boolean;

  get score(): number {
    return this.engine.score();
  }

  /** The fingerprint of the state. */
  get hash(): string {
    return this.engine.hash();
  }

  /** The log so far. */
  get inputs(): Input[] {
    return structuredClone(this.#inputs);
  }

  /** The score, and the trail that led to it. */
  get claim(): Required<Claim> {
    return { score: this.score, trail: this.#trail.dense };
  }

  /** Time played, less pauses, with no offset and no rounding. Schedule sound by this. */
  elapsed(now = performance.now()): number {
    if (!Number.isFinite(now)) throw new UmpireError("invalid_input", `the time is ${now}, not a number`);
    return this.#zero === undefined ? this.#elapsedAtPause : now - this.#zero;
  }

  /** Starts the clock, or starts it again after a pause. */
  play(now = performance.now()): void {
    if (this.paused && !this.finished && !this.#stopped) this.#zero = now - this.elapsed(now);
  }

  /** Stops the clock, and releases any lanes that are held. */
  pause(now = performance.now()): void {
    if (this.paused) return;
    this.advance(now);
    this.letGo();
    this.#elapsedAtPause = this.elapsed(now);
    this.#zero = undefined;
    this.#save();
  }

  /** Lets everything happen that is due by `now`. Call it every frame. */
  advance(now = performance.now()): void {
    // The one place where the offset and the rounding happen, so the engine and the log see the same number.
    const time = Math.min(Math.round(this.elapsed(now) - this.#offsetMs), LAST_MS);
    // An event can be stamped before the frame that preceded it, but a log can't go back.
    if (!this.paused) this.#reach(time);
    if (this.#time >= this.#savedTime + SAVE_EVERY_MS) this.#save();
  }

  /** Ends the game at the time reached, quitting whatever is under way. Calling it again gives the same outcome. */
  finish(): Outcomes[G] {
    if (this.#outcome === undefined) {
      this.leave();
      this.#trail.end(this.#point());
      this.#save();
      this.#stopClock();
      this.#outcome = this.engine.finish<Outcomes[G]>();
    }
    return this.#outcome;
  }

  /** Finishes the game, and gives its replay file. A Wind Session of the service's needs the receipt's hidden seed. */
  replayFile(seed = this.origin.seed): ReplayFile<G> {
    if (seed === undefined)
      throw new UmpireError("malformed", "this replay needs the receipt's `hidden_seed`");
    this.finish();
    const { rules, game, setup } = this.origin;
    return { rules, game, seed, setup, inputs: this.inputs, claim: this.claim };
  }

  /** @internal */
  connect(connection: Connection): void {
    this.connection = connection;
  }

  /** @internal */
  stop(cause: StopCause): void {
    this.#stopped = cause;
    this.#stopClock();
  }

  /** @internal Lets the time pass that stands between the player and what they have won. */
  runOut(): void {}

  /** @internal Finishes the game, and gives what the service is sent. */
  handIn(): { inputs: Input[]; claim: Claim } {
    this.checkNotTaken();
    this.finish();
    return { inputs: this.inputs, claim: { score: this.score, trail: this.#trail.sparse } };
  }

  /** Throws if another game has the session. Where there are no locks, saving is how that is found out. */
  protected checkNotTaken(): void {
    if (!this.#stopped) this.connection?.save({ time: this.#time, inputs: this.#inputs });
    if (this.#stopped === "taken") {
      throw new UmpireError(
        "conflict",
        "this session has been resumed elsewhere, with all that was played here",
      );
    }
  }

  /** Plays a saved log into a new game, and leaves it paused where that stopped. */
  protected restore({ time, inputs }: Progress): void {
    for (const input of inputs) {
      this.#reach(input.at);
      this.#apply(input);
    }
    this.#reach(time);
    this.letGo();
    this.#elapsedAtPause = this.#time === 0 ? 0 : this.#time + this.#offsetMs;
  }

  /** Applies and logs an action at the time reached. Undefined if the game is over or the log is full. */
  protected record<Effect>(action: Action): Effect | undefined {
    const room = MAX_INPUTS - this.#inputs.length - (action.do === "quit" ? 0 : 1);
    if (this.finished || this.#stopped || room <= 0) return undefined;
    const effect = this.#apply<Effect>({ at: this.#time, ...action });
    this.#save();
    return effect;
  }

  /** Logs the release of whatever the player holds. */
  protected letGo(): void {}

  /** Logs whatever must precede the end of the log. */
  protected abstract leave(): void;

  #reach(time: number): void {
    if (time <= this.#time) return;
    this.#time = time;
    this.engine.advance(time);
  }

  #apply<Effect>(input: Input): Effect {
    // The engine throws before anything is logged, so the log never holds an invalid input.
    const effect = this.engine.apply<Effect>(input);
    this.#inputs.push(input);
    this.#trail.add(this.#point());
    return effect;
  }

  #point(): TrailPoint {
    return { at: this.#time, score: this.score, hash: this.hash };
  }

  #stopClock(): void {
    this.#elapsedAtPause = this.#time + this.#offsetMs;
    this.#zero = undefined;
  }

  #save(): void {
    this.#savedTime = this.#time;
    if (!this.finished && !this.#stopped) this.connection?.save({ time: this.#time, inputs: this.#inputs });
  }
}
