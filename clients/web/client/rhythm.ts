import type { Progress } from "./base_game.js";
import { Game, type Origin } from "./game.js";
import type { Lane, RhythmOutcome } from "./replay.js";

export type Rating = "perfect" | "good" | "ok" | "miss";

/** What a press did: judged a note, took the first lane of a double, took no note, or didn't count. */
export type Press = "hit" | "half" | "stray" | "ignored";

export interface Note {
  readonly at: number;
  readonly kind: "single" | "hold" | "double";
  readonly lanes: readonly Lane[];
  /** The times of a hold's beats after its head. */
  readonly beats: readonly number[];
}

export interface Chart {
  readonly bpm: number;
  /** In milliseconds. */
  readonly length: number;
  /** In percent. */
  readonly fall_speed: number;
  readonly notes: readonly Note[];
}

export interface Judgement {
  /** An index into the chart's notes. */
  readonly note: number;
  readonly at: number;
  readonly rating: Rating;
  /** For the head alone. */
  readonly points: number;
}

export interface NoteState {
  readonly judgement: Judgement | null;
  /** Whether Ember has claimed it. */
  readonly auto: boolean;
  readonly beats_paid: number;
  /** The lane of a double that was pressed first. */
  readonly half: Lane | null;
}

export interface RhythmState {
  readonly end: RhythmOutcome["end"] | null;
  readonly score: number;
  readonly combo: number;
  readonly fever: boolean;
  /** Up to 100, or null without the health bar. */
  readonly health: number | null;
  readonly lanes_down: readonly boolean[];
  /** For each lane, the index of the hold that still has beats to pay. */
  readonly holding: readonly (number | null)[];
  /** In the order of the chart's notes. */
  readonly notes: readonly NoteState[];
}

const LANES: readonly Lane[] = [0, 1, 2, 3];

/** Rhythm Tap. Presses count only while it is playing. */
export class RhythmGame extends Game<"rhythm"> {
  readonly chart = this.engine.chart<Chart>();
  readonly #told = new Set<number>();

  constructor(origin: Origin<"rhythm">, progress: Progress) {
    super(origin);
    this.restore(progress);
    this.takeJudgements();
  }

  get state(): RhythmState {
    return this.engine.state();
  }

  protected get hasEnded(): boolean {
    return this.state.end !== null;
  }

  protected override get playsOn(): boolean {
    return true;
  }

  /** True once no note is left to play, even if the song's last bars are. */
  get hasWinnings(): boolean {
    const { end, notes } = this.state;
    return end === null ? notes.every((note) => note.judgement) : end === "completed";
  }

  press(lane: Lane, now?: number): Press {
    this.advance(now);
    if (this.paused || this.state.end) return "ignored";
    return this.record<Press>({ do: "press", lane }) ?? "ignored";
  }

  release(lane: Lane, now?: number): void {
    this.advance(now);
    if (!this.state.end && this.state.lanes_down[lane] !== false) this.record({ do: "release", lane });
  }

  /** The judgements made since the last call, by presses or by time, for effects and sounds. */
  takeJudgements(): Judgement[] {
    const fresh = this.state.notes.flatMap(({ judgement }, note) =>
      judgement && !this.#told.has(note) ? [judgement] : [],
    );
    for (const { note } of fresh) this.#told.add(note);
    return fresh.sort((first, second) => first.at - second.at);
  }

  /** @internal */
  override runOut(): void {
    this.restore({ time: this.chart.length, inputs: [] });
  }

  protected override letGo(): void {
    for (const lane of LANES) {
      if (!this.state.end && this.state.lanes_down[lane]) this.record({ do: "release", lane });
    }
  }

  /** Without a `quit`, the log would stand for the whole song, and arrive too early. */
  protected leave(): void {
    if (!this.state.end) this.record({ do: "quit" });
  }
}
