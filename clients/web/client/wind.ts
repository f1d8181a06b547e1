import type { Move } from "./api.js";
import type { Progress } from "./base_game.js";
import { UmpireError } from "./error.js";
import { Game, type Origin } from "./game.js";
import { TRIES } from "./http.js";
import type { WindOutcome } from "./replay.js";

export interface WindState {
  readonly end: WindOutcome["end"] | null;
  readonly tension: number;
  /** Rounds finished. */
  readonly round: number;
  /** Rounds in all. */
  readonly rounds: number;
}

/** A Wind log, and whether the service says that its last push slipped. */
export interface WindProgress extends Progress {
  slipped?: boolean;
}

/** Wind Session. A choice starts the clock. */
export class WindGame extends Game<"wind"> {
  #unanswered = false;
  #pushing: Promise<boolean> | undefined;

  constructor(origin: Origin<"wind">, { time, inputs, slipped = false }: WindProgress) {
    super(origin);
    for (const input of inputs) {
      this.engine.reveal(!(slipped && input === inputs.at(-1)));
      this.restore({ time: input.at, inputs: [input] });
    }
    this.restore({ time, inputs: [] });
  }

  get state(): WindState {
    return this.engine.state();
  }

  protected get hasEnded(): boolean {
    return this.state.end !== null;
  }

  get hasWinnings(): boolean {
    return this.state.end === "complete" || this.state.end === "slipped";
  }

  /** Whether a push may have reached the service without its answer reaching us. Only `push` can go on from there. */
  override get unanswered(): boolean {
    return this.#unanswered;
  }

  /** Winds steadily, which needs no call. */
  steady(now?: number): void {
    this.leave();
    this.#begin(now);
    this.record({ do: "steady" });
  }

  /** Commits a push, and tells whether it held. If this throws, call it again: the answer will be the same. */
  async push(now?: number): Promise<boolean> {
    // A second tap while the first is on its way is the same push.
    this.#pushing ??= this.#push(now).finally(() => {
      this.#pushing = undefined;
    });
    return this.#pushing;
  }

  /** @internal */
  override async awaitAnswer(): Promise<void> {
    await this.push();
  }

  async #push(now?: number): Promise<boolean> {
    this.#begin(now);
    if (this.connection) {
      const choices = [...this.log.map((input) => input.do), "push"];
      this.#unanswered = true;
      this.engine.reveal(!(await this.connection.move<Move>({ choices }, TRIES)).slipped);
      this.#unanswered = false;
    }
    return this.record<number>({ do: "push" }) !== 0;
  }

  #begin(now?: number): void {
    if (this.state.end) throw new UmpireError("invalid_input", "the session has already ended");
    if (this.origin.script) throw new UmpireError("invalid_input", "the game is being watched");
    this.checkNotTaken();
    this.play(now);
    this.advance(now);
  }

  /** A log that left out a committed push would be rejected. */
  protected leave(): void {
    if (this.#unanswered) {
      throw new UmpireError(
        "invalid_input",
        "a push has no answer yet: await `push` again, or resume the session",
      );
    }
  }
}
