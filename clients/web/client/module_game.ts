import { BaseGame, type BaseOrigin, type HandedIn, type Logged, type Progress } from "./base_game.js";
import { DenseLog } from "./dense_log.js";
import { type ErrorCode, hasCode, UmpireError } from "./error.js";
import { ModuleEngine } from "./module_engine.js";
import type { LoadedModule } from "./module_source.js";
import { replyTo } from "./module_stand_in.js";
import { compactModuleSubmission } from "./module_submission.js";
import type { ActionOf, OnlineActionOf, OutcomeOf, SetupOf, StateOf } from "./own_games.js";
import type { ReplayOf } from "./replay.js";

/** The service refuses a log with more inputs, or more bytes in the dense form. */
const MAX_INPUTS = 50_000;
const MAX_LOG_BYTES = 400 * 1_024;
/** Enough for any one input and a `quit`, with their names. */
const SPARE_BYTES = 512;
/** After these the service has stored and charged nothing. After any other failure, it may have. */
const REFUSALS: readonly ErrorCode[] = [
  "insufficient_funds",
  "conflict",
  "malformed",
  "too_large",
  "frozen",
  "rules_fault",
];
const UNANSWERED = "an online input has no answer yet: await `game.ask(game.pending)`";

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
  readonly #module: LoadedModule;
  readonly #outcomeAtStart: string;
  readonly #denseLog: DenseLog;
  #quitRefused = false;
  #pending: Logged | undefined;
  /** The pending input's request, while it is under way. */
  #asking: Promise<InputResult> | undefined;
  #playsAfterAnswer = false;

  constructor(origin: BaseOrigin<Name, SetupOf<Rules>>, progress: Progress, module: LoadedModule) {
    super(origin);
    this.engine = new ModuleEngine(module, origin, progress.replies ?? []);
    this.#module = module;
    this.#pending = progress.pending;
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

  /** A game also ends when its rules fail, or its log is full. */
  protected get hasEnded(): boolean {
    return this.engine.over || this.fault !== null || this.stopped === "log_full";
  }

  protected override get playsOn(): boolean {
    return this.engine.hasTicks && Boolean(this.#module.manifest.plays_on);
  }

  /** The `rules_fault` that ended the game, or null. Submit the game all the same, so that staff see it. */
  get fault(): UmpireError | null {
    return this.engine.fault;
  }

  /** Only the service knows which facts it pays for, so any change in them counts. */
  get hasWinnings(): boolean {
    return JSON.stringify(this.outcome) !== this.#outcomeAtStart || this.over;
  }

  /** The online input that has no answer yet, or null. Only `ask` with this input, or `submit`, can go on from it. */
  get pending(): OnlineActionOf<Rules> | null {
    if (!this.#pending) return null;
    const { at: _, ...action } = this.#pending;
    return action as OnlineActionOf<Rules>;
  }

  override get unanswered(): boolean {
    return this.#pending !== undefined;
  }

  /** Starts the clock. While an input is `pending`, it starts when the answer comes. */
  override play(now?: number): void {
    if (this.#pending) this.#playsAfterAnswer = true;
    else super.play(now);
  }

  override pause(now?: number): void {
    this.#playsAfterAnswer = false;
    super.pause(now);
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
    if (this.engine.isOnline(action.do))
      return resultOf(`"${action.do}" is an online input: await \`game.ask\``);
    return this.#conclude(this.#prepare(now) ?? this.#take(action));
  }

  /**
   * Plays an online input: the service commits it, charges for it and replies, and only then is it applied. Until then
   * no game time passes, and it waits for the network without limit.
   *
   * It gives the reason if the rules refuse the input. It throws if the service does, as with `insufficient_funds`, and
   * the game is then as it was. After any other failure the input is still `pending`.
   */
  async ask(action: OnlineActionOf<Rules>, now = performance.now()): Promise<InputResult> {
    if (!this.engine.isOnline(action.do)) return this.input(action, now);
    const obstacle = this.#prepare(now);
    const input = this.engine.asLogged({ ...action, at: this.time });
    // A second tap while the first is on its way is the same input.
    if (JSON.stringify(input) === JSON.stringify(this.#pending)) return this.#answer(input, now);
    const reason = obstacle ?? this.engine.check(input);
    this.#throwIfFaulty();
    if (reason !== null) return resultOf(reason);
    this.pause(now);
    this.#playsAfterAnswer = true;
    this.#pending = input;
    return this.#answer(input, now);
  }

  /** Finishes the game, and gives its replay file. A dealer and `settle` need the receipt's hidden seed. */
  override replayFile(hiddenSeed?: string): ReplayOf<Name, SetupOf<Rules>, { at: number } & ActionOf<Rules>> {
    const file = super.replayFile();
    if (this.#module.manifest.interface === 1) return file;
    const { player, day, started } = this.origin;
    const session = { player, day, hidden_seed: hiddenSeed, rewarded: started?.rewarded };
    // The round trip copies the player, and leaves out what isn't known.
    return { ...file, context: JSON.parse(JSON.stringify({ session })) };
  }

  /** @internal */
  override get progress(): Progress {
    const { replies } = this.engine;
    return { ...super.progress, ...(replies.length > 0 && { replies }), pending: this.#pending };
  }

  /** @internal A refusal is an answer too, and a game with a fault is submitted like any other. */
  override async awaitAnswer(): Promise<void> {
    try {
      if (this.#pending) await this.#answer(this.#pending, performance.now());
    } catch (error) {
      if (this.#pending) throw error;
    }
  }

  /** @internal */
  override handIn(): HandedIn {
    const { inputs, claim } = super.handIn();
    const online = Boolean(this.#module.manifest.online?.length);
    // If only this device has the fault, a claim of the score before it would get a sound play rejected.
    // So would a claim with no `quit` to stop the service's ticks where these stopped.
    const isClaimSafe = !this.fault && !this.#quitRefused;
    return { inputs, ...(claim && isClaimSafe && { claim }), json_only: true, ...(online && { online }) };
  }

  /** Without a `quit`, the service would stop the ticks at the last input, or play them on to the end. */
  protected leave(): void {
    if (this.#pending) throw new UmpireError("invalid_input", UNANSWERED);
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
    this.announceIfOver();
  }

  #answer(input: Logged, now: number): Promise<InputResult> {
    this.#asking ??= this.#commit(input, now);
    return this.#asking;
  }

  async #commit(input: Logged, now: number): Promise<InputResult> {
    const sentAt = performance.now();
    try {
      const reply = await this.#send([...this.log, input]);
      this.#pending = undefined;
      this.engine.replies.push(reply);
      return this.#conclude(this.#take(input));
    } catch (error) {
      if (hasCode(error, ...REFUSALS)) {
        this.#pending = undefined;
        this.save();
      }
      throw error;
    } finally {
      this.#asking = undefined;
      // The caller's clock may have another zero than `performance.now()`.
      if (this.#playsAfterAnswer) this.play(now + performance.now() - sentAt);
    }
  }

  /** Gives the reply to the online input that ends a log. */
  async #send(inputs: Logged[]): Promise<unknown> {
    const { hiddenSeed } = this.origin;
    if (hiddenSeed) return replyTo(inputs, this.#module, this.setup, hiddenSeed);
    if (!this.connection)
      throw new UmpireError("conflict", "this session is finished, and waits in the outbox");
    // This stores the pending input, so that no reload forgets what the service may have.
    this.checkNotTaken();
    const body = compactModuleSubmission({ ticket: "", inputs });
    return (await this.connection.move<{ reply: unknown }>(body, Infinity)).reply;
  }

  /** Brings the game up to `now` for an input. Gives the reason if it takes none, and otherwise null. */
  #prepare(now: number | undefined): string | null {
    if (this.origin.script) return "the game is being watched";
    if (!this.engine.hasTicks) this.play(now);
    this.advance(now);
    if (this.stopped === "log_full") return "the log is full";
    if (this.stopped) return "the game has been stopped";
    if (this.finished || this.over) return "the game is over";
    if (this.#pending) return UNANSWERED;
    return this.paused ? "the game is paused" : null;
  }

  #conclude(reason: string | null): InputResult {
    if (reason === null) this.#endIfFull();
    this.#throwIfFaulty();
    return resultOf(reason);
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

function resultOf(reason: string | null): InputResult {
  return reason === null ? { taken: true, reason } : { taken: false, reason };
}
