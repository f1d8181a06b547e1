import { BaseGame, type BaseOrigin, type HandedIn, type Logged, type Progress } from "./base_game.js";
import { DenseLog } from "./dense_log.js";
import { hasCode, type UmpireError } from "./error.js";
import { ModuleEngine } from "./module_engine.js";
import type { LoadedModule } from "./module_source.js";
import type { ActionOf, OutcomeOf, SetupOf, StateOf } from "./own_games.js";

/** The service refuses a log with more inputs, or more bytes in the dense form. */
const MAX_INPUTS = 50_000;
const MAX_LOG_BYTES = 400 * 1_024;
/** Enough for any one input and a `quit`, with their names. */
const SPARE_BYTES = 512;

/** Whether an input was played and logged. One that wasn't has changed nothing. */
export type InputResult = { taken: true; reason: null } | { taken: false; reason: string };

/** A studio's own game. `Rules` is the type of what `defineGame` gave. */
export class ModuleGame<Rules = unknown, Name extends string = string> extends BaseGame<
  Name,
  SetupOf<Rules>,
  ActionOf<Rules>,
  OutcomeOf<Rules>
> {
  protected readonly engine: ModuleEngine;
  readonly #outcomeAtStart: string;
  readonly #denseLog: DenseLog;
  #quitRefused = false;

  constructor(origin: BaseOrigin<Name, SetupOf<Rules>>, progress: Progress, module: LoadedModule) {
    super(origin);
    this.engine = new ModuleEngine(module, origin.seed ?? "", origin.setup);
    this.#outcomeAtStart = JSON.stringify(this.outcome);
    this.restore(progress);
    this.#denseLog = new DenseLog(progress.inputs);
    this.#endIfFull();
  }

  /** The module's live state. Don't change it, and read it afresh after each input: `apply`'s refusal replaces it. */
  get state(): Readonly<StateOf<Rules>> {
    return this.engine.view() as StateOf<Rules>;
  }

  /** The facts as they stand. */
  get outcome(): OutcomeOf<Rules> {
    return this.engine.outcome() as OutcomeOf<Rules>;
  }

  /** Whether the game takes no more inputs, because it has ended, its rules have failed or its log is full. */
  get over(): boolean {
    return this.engine.over || this.fault !== null || this.stopped === "log_full";
  }

  /** The `rules_fault` that ended the game, or null. Submit the game all the same, so that staff see it. */
  get fault(): UmpireError | null {
    return this.engine.fault;
  }

  /** Only the service knows which facts it pays for, so any change in them counts. */
  get hasWinnings(): boolean {
    return JSON.stringify(this.outcome) !== this.#outcomeAtStart || this.over;
  }

  /** Plays the ticks that are due by `now`. Call it every frame. It throws the `fault`, if there is one. */
  override advance(now?: number): void {
    super.advance(now);
    this.#throwIfFaulty();
  }

  /**
   * Plays and logs an input, or says why not. It throws only for a `fault`, and an input that causes one is logged.
   *
   * In a game with no ticks an input starts the clock. A game with ticks takes none while it is paused.
   */
  input(action: ActionOf<Rules>, now?: number): InputResult {
    if (!this.engine.hasTicks) this.play(now);
    this.advance(now);
    const reason = this.#obstacle() ?? this.#take(action);
    if (reason === null) this.#endIfFull();
    this.#throwIfFaulty();
    return reason === null ? { taken: true, reason } : { taken: false, reason };
  }

  /** @internal */
  override handIn(): HandedIn {
    const whole = { ...super.handIn(), json_only: true };
    // If only this device has the fault, a claim of the score before it would get a sound play rejected.
    // So would a claim with no `quit` to stop the service's ticks where these stopped.
    return this.fault || this.#quitRefused ? { inputs: whole.inputs, json_only: true } : whole;
  }

  /** Without a `quit`, the service would stop the ticks at the last input, or play them on to the end. */
  protected leave(): void {
    const earlier = this.engine.undoUnreachableEnd();
    if (earlier !== undefined) this.rewind(earlier);
    if (this.engine.hasTicks && !this.engine.over && this.log.at(-1)?.do !== "quit")
      this.#quitRefused = this.#take({ do: "quit" }) !== null;
  }

  /** Ends the game as soon as another input might not fit. That depends on the log alone, so a reload ends it too. */
  #endIfFull(): void {
    const quits = this.engine.hasTicks ? 1 : 0;
    if (this.log.length + quits < MAX_INPUTS && this.#denseLog.size + SPARE_BYTES <= MAX_LOG_BYTES) return;
    this.leave();
    // Saving may have shown that another tab has the session.
    if (this.stopped) return;
    this.stop("log_full");
    this.connection?.onLogFull();
  }

  #obstacle(): string | null {
    if (this.stopped === "log_full") return "the log is full";
    if (this.stopped) return "the game has been stopped";
    if (this.finished || this.over) return "the game is over";
    return this.paused ? "the game is paused" : null;
  }

  /** Gives the reason if the action is refused, and otherwise null. */
  #take(action: { do: string }): string | null {
    const input = this.engine.asLogged({ ...action, at: this.time });
    try {
      if (this.record(input as Logged & ActionOf<Rules>)) this.#denseLog.add(input);
    } catch (error) {
      if (hasCode(error, "invalid_input")) return error.message;
      throw error;
    }
    return null;
  }

  #throwIfFaulty(): void {
    if (this.fault) throw this.fault;
  }
}
