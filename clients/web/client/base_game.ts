/** What all games share: a clock that pauses, and the record of what was played. */

import type { Config, Given, StartedGame } from "./api.js";
import { UmpireError } from "./error.js";
import type { Claim, ReplayOf, TrailPoint } from "./replay.js";
import { Trail } from "./trail.js";

/** Any more, and a game could end sooner than the service believes possible. */
const MAX_OFFSET_MS = 1_000;
const LAST_MS = 2 ** 32 - 1;
const SAVE_EVERY_MS = 1_000;

export interface GameOptions {
  /** How late this device's sound is heard, within 1,000 ms either way. Game time runs that far behind `elapsed`. */
  audioOffsetMs?: number;
}

/** What a line of any game's log has. */
export interface Logged {
  at: number;
  do: string;
}

/** Enough to bring a game back to where it was. */
export interface Progress {
  time: number;
  inputs: readonly Logged[];
  /** For a module's game: the service's reply to each online input of the log. */
  replies?: readonly unknown[];
  /** An online input that is to follow the log, and that the service may have. */
  pending?: Logged | undefined;
}

/** What the service is sent of a finished game, beside its ticket. */
export interface HandedIn {
  inputs: Logged[];
  claim?: Claim;
  /** True for a module's game, whose arguments the engine's compact form would drop. Release 1.1 gave the name. */
  json_only?: boolean;
  /** True for a module's game that has online inputs, where another device may have committed another log. */
  online?: boolean;
}

/** A game's rules in motion. They keep no clock. */
export interface Simulation {
  /** Tells what the input did. If it is refused, this throws `invalid_input` and nothing has changed. */
  apply(input: Logged): unknown;
  advance(to: number): void;
  /** Ends the log, and gives the outcome. */
  finish(): unknown;
  score(): number;
  hash(): string;
  /** The length of the text that the last hash was made from, if that can be long. */
  readonly hashedLength?: number;
}

/**
 * Why the client stopped a game: its session was resumed elsewhere, it was submitted as its ticket ran out, or it is a
 * studio's own game whose log is full. That one is over, and has yet to be submitted.
 */
export type StopCause = "taken" | "deadline" | "log_full";

/** A game's ties to its client. */
export interface Connection {
  save: (progress: Progress) => void;
  onLogFull: () => void;
  /** Called once, when nothing is left to play. */
  onOver: () => void;
  isExpired: () => boolean;
  /** Posts to the session's moves. It gives up early if the game is left or stopped. */
  move: <Answer>(body: object, tries: number) => Promise<Answer>;
}

/** Where a game comes from. */
export interface BaseOrigin<Name extends string = string, Setup = object>
  extends GameOptions,
    Partial<Given> {
  rules: number;
  game: Name;
  setup: Setup;
  seed?: string;
  /** Only for a module's game that has no service, and so runs its own dealer. */
  hiddenSeed?: string;
  started?: StartedGame<Name, Setup>;
  config?: Config | undefined;
  /** For a game that is watched: the log that it plays by itself. */
  script?: readonly Logged[];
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
 * A game in progress, built in or a studio's own. It begins paused, until `play`.
 *
 * Every `now` is milliseconds on one steady clock, such as an event's `timeStamp` or a frame's time, and is
 * `performance.now()` if left out.
 */
export abstract class BaseGame<
  Name extends string = string,
  Setup = object,
  Action extends { do: string } = { do: string },
  Outcome = { score: number },
> {
  readonly name: Name;
  readonly setup: Setup;
  /** The service's answer to the start, unless this game came from `createGame`. */
  readonly started: StartedGame<Name, Setup> | undefined;
  protected abstract readonly engine: Simulation;
  protected readonly origin: BaseOrigin<Name, Setup>;
  /** Undefined for a game from `createGame`. */
  protected connection: Connection | undefined;

  readonly #inputs: ({ at: number } & Action)[] = [];
  readonly #trail = new Trail();
  readonly #offsetMs: number;
  #time = 0;
  #savedTime = 0;
  /** The `now` at which `elapsed` was 0, or undefined while paused. */
  #zero: number | undefined;
  #elapsedAtPause = 0;
  #outcome: Outcome | undefined;
  #stopped: StopCause | null = null;
  #isEndAnnounced = false;

  constructor(origin: BaseOrigin<Name, Setup>) {
    checkOptions(origin);
    this.origin = origin;
    this.name = origin.game;
    this.setup = origin.setup;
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

  /** Whether nothing is left to play. */
  get over(): boolean {
    return this.hasEnded || this.#isAtEndOfScript;
  }

  /** For a game from `watch`, the game time of the input that it will make next. Otherwise, and after the last, null. */
  get nextInputAt(): number | null {
    return this.#scripted?.at ?? null;
  }

  /** The config that was given to `start`, by which this session pays. Undefined if this device doesn't have it. */
  get config(): Config | undefined {
    return this.origin.config;
  }

  /** Whether the session's deadline has passed, so that its replay would not be paid. */
  get expired(): boolean {
    return this.connection?.isExpired() ?? false;
  }

  /** Whether something has been won that would be lost if the game were never submitted. */
  abstract get hasWinnings(): boolean;

  /** Whether the service may have an input that the log lacks, because its answer has yet to reach us. */
  get unanswered(): boolean {
    return false;
  }

  get score(): number {
    return this.engine.score();
  }

  /** The fingerprint of the state. */
  get hash(): string {
    return this.engine.hash();
  }

  /** The log so far. */
  get inputs(): ({ at: number } & Action)[] {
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
    this.#advance(now);
    this.letGo();
    this.#elapsedAtPause = this.elapsed(now);
    this.#zero = undefined;
    this.save();
  }

  /** Lets everything happen that is due by `now`. Call it every frame. */
  advance(now = performance.now()): void {
    this.#advance(now);
  }

  /** Ends the game at the time reached, quitting whatever is under way. Calling it again gives the same outcome. */
  finish(): Outcome {
    if (this.#outcome === undefined) {
      this.#endLog();
      this.save();
      this.#stopClock();
      this.#outcome = this.engine.finish() as Outcome;
    }
    return this.#outcome;
  }

  /** Finishes the game, and gives its replay file. A Wind Session of the service's needs the receipt's hidden seed. */
  replayFile(seed = this.origin.seed): ReplayOf<Name, Setup, { at: number } & Action> {
    if (seed === undefined)
      throw new UmpireError("malformed", "this replay needs the receipt's `hidden_seed`");
    this.finish();
    const { rules, game, setup } = this.origin;
    return { rules, game, seed, setup, inputs: this.inputs, claim: this.claim };
  }

  /** @internal */
  connect(connection: Connection): void {
    this.connection = connection;
    this.announceIfOver();
  }

  /** @internal */
  stop(cause: StopCause): void {
    this.#stopped = cause;
    this.#stopClock();
  }

  /** @internal What is saved. It shares the log itself. */
  get progress(): Progress {
    return { time: this.#time, inputs: this.#inputs };
  }

  /** @internal Gets the answer that an `unanswered` game lacks. */
  async awaitAnswer(): Promise<void> {}

  /** @internal Lets the time pass that stands between the player and what they have won. */
  runOut(): void {}

  /** @internal Ends the log, and gives what the service is sent. The clock runs on, for a last animation. */
  handIn(): HandedIn {
    if (!this.finished) this.#endLog();
    return { inputs: this.inputs, claim: { score: this.score, trail: this.#trail.sparse } };
  }

  /** Whether the rules have ended the game. */
  protected abstract get hasEnded(): boolean;

  /** Whether the service plays the time that follows a log's last input. */
  protected get playsOn(): boolean {
    return false;
  }

  /** The log itself, where `inputs` is a copy. */
  protected get log(): readonly Logged[] {
    return this.#inputs;
  }

  /** @internal Throws if another game has the session. Where there are no locks, saving is how that is found out. */
  checkNotTaken(): void {
    if (!this.#stopped) this.connection?.save(this.progress);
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
      this.#apply(input as Logged & Action);
    }
    this.#reach(time);
    this.letGo();
    this.#elapsedAtPause = this.#time === 0 ? 0 : this.#time + this.#offsetMs;
  }

  /** Puts the time back, to no earlier than the last input. The caller does the same for the engine. */
  protected rewind(time: number): void {
    this.#time = time;
  }

  /** Applies and logs an action at the time reached. Undefined if the game is finished, stopped or watched. */
  protected record<Effect>(action: Action): Effect | undefined {
    if (this.finished || this.#stopped || this.origin.script) return undefined;
    const effect = this.#apply<Effect>({ at: this.#time, ...action });
    this.save();
    this.announceIfOver();
    return effect;
  }

  protected announceIfOver(): void {
    if (this.#isEndAnnounced || !this.connection || !this.over) return;
    this.#isEndAnnounced = true;
    this.connection.onOver();
  }

  protected save(): void {
    this.#savedTime = this.#time;
    if (!this.finished && !this.#stopped) this.connection?.save(this.progress);
  }

  /** Logs the release of whatever the player holds. */
  protected letGo(): void {}

  /** Logs whatever must precede the end of the log. */
  protected abstract leave(): void;

  #advance(now: number): void {
    // The one place where the offset and the rounding happen, so the engine and the log see the same number.
    const time = Math.min(Math.round(this.elapsed(now) - this.#offsetMs), LAST_MS);
    // An event can be stamped before the frame that preceded it, but a log can't go back.
    if (!this.paused) {
      this.#playScript(time);
      this.#reach(time);
    }
    if (this.#time >= this.#savedTime + SAVE_EVERY_MS) this.save();
    this.announceIfOver();
  }

  get #scripted(): Logged | undefined {
    return this.origin.script?.[this.#inputs.length];
  }

  get #isAtEndOfScript(): boolean {
    return this.origin.script?.length === this.#inputs.length && !this.playsOn;
  }

  #playScript(time: number): void {
    for (let input = this.#scripted; input && input.at <= time; input = this.#scripted) {
      this.#reach(input.at);
      this.#apply(input as Logged & Action);
    }
  }

  #endLog(): void {
    this.leave();
    this.#trail.end(this.#point());
  }

  #reach(time: number): void {
    if (time <= this.#time) return;
    this.#time = time;
    if (!this.#isAtEndOfScript) this.engine.advance(time);
  }

  #apply<Effect>(input: { at: number } & Action): Effect {
    // The engine throws before anything is logged, so the log never holds an invalid input.
    const effect = this.engine.apply(input) as Effect;
    this.#inputs.push(input);
    if (this.#trail.isDue(this.#time)) this.#trail.add(this.#point(), this.engine.hashedLength);
    return effect;
  }

  #point(): TrailPoint {
    return { at: this.#time, score: this.score, hash: this.hash };
  }

  #stopClock(): void {
    this.#elapsedAtPause = this.#time + this.#offsetMs;
    this.#zero = undefined;
  }
}
