import type { Progress } from "./base_game.js";
import { UmpireError } from "./error.js";
import { Game, type Origin } from "./game.js";
import type { AttemptOutcome, BubbleOutcome } from "./replay.js";

/** Apple, pizza, salad, burger, grapes and cupcake. */
export type Colour = "A" | "P" | "S" | "B" | "G" | "C";
export type Special = "rainbow" | "bomb" | "star" | "fire";
export type Ammo = Colour | Special;
export type Goal = "clear-all" | "limited-shots" | "score-target" | "rescue";
export type Cell = readonly [row: number, col: number];

/** A place in the board's pixels: 360 across, with y downwards. */
export interface Point {
  readonly x: number;
  readonly y: number;
}

/** A bubble 40 px wide, or an item (`*`), at its centre. */
export interface Piece extends Point {
  readonly cell: Cell;
  readonly kind: Ammo | "*";
}

export interface Attempt {
  readonly level: number;
  readonly goal: Goal;
  readonly target: number | null;
  /** The shots that the level allows. */
  readonly budget: number;
  readonly shots_left: number;
  readonly score: number;
  readonly streak: number;
  /** How many rows, of 35 px, the ceiling has dropped. */
  readonly ceiling: number;
  readonly end: AttemptOutcome["end"] | null;
  /** 0 unless won. */
  readonly stars: number;
  readonly queue: readonly [current: Ammo, next: Ammo];
  /** The rows as letters, from row 0. */
  readonly board: readonly string[];
  /** The same board, ready to draw. */
  readonly pieces: readonly Piece[];
}

export interface BubbleState {
  /** Of all attempts. */
  readonly score: number;
  readonly open_level: number;
  readonly attempts_left: number;
  /** The game time at which the last shot lands. */
  readonly ready_at: number;
  /** The attempt under way, or else the last to end. */
  readonly attempt: Attempt | null;
}

export interface AimLine {
  readonly from: Point;
  /** The first bounce, or else where the shot would stop. */
  readonly to: Point;
  readonly bounces: boolean;
}

/** What a shot did. Its places are those before any drop of the ceiling. */
export interface Shot {
  readonly bubble: Ammo;
  /** The launcher, each bounce, and the stop. */
  readonly path: readonly Point[];
  readonly duration_ms: number;
  readonly banked: boolean;
  readonly struck: Cell | null;
  readonly landed: Cell;
  readonly popped: readonly Piece[];
  readonly dropped: readonly Piece[];
  readonly points: number;
  readonly bonus: number;
  readonly ceiling_dropped: boolean;
  readonly end: Attempt["end"];
}

const FLATTEST = 800;

/** Bubble Pop Kitchen. Angles are in tenths of a degree, clockwise from vertical. */
export class BubbleGame extends Game<"bubble"> {
  constructor(origin: Origin<"bubble">, progress: Progress) {
    super(origin);
    this.restore(progress);
  }

  get state(): BubbleState {
    return this.engine.state();
  }

  /** The attempts that have ended, in order. */
  get attempts(): AttemptOutcome[] {
    const { attempts } = this.engine.outcomeSoFar<BubbleOutcome>();
    return this.#underWay ? attempts.slice(0, -1) : attempts;
  }

  protected get hasEnded(): boolean {
    return this.state.attempts_left === 0 && !this.#underWay;
  }

  get hasWinnings(): boolean {
    return this.attempts.some((attempt) => attempt.end === "won");
  }

  /** Begins an attempt, and starts the clock. Throws if the level isn't open, or no attempt may begin. */
  start(level: number, now?: number): void {
    this.play(now);
    this.advance(now);
    if (this.record({ do: "start", level }) === undefined) {
      throw new UmpireError("invalid_input", "the game is finished, stopped or watched, or its log is full");
    }
  }

  /** The line to draw for an angle, or null outside an attempt. */
  aim(angle: number): AimLine | null {
    return this.engine.aim(reachable(angle));
  }

  /** Fires, and scores at once. Null, with nothing logged, while paused, during a flight or outside an attempt. */
  shoot(angle: number, now?: number): Shot | null {
    this.advance(now);
    if (this.paused || !this.#underWay || this.time < this.state.ready_at) return null;
    return this.record<Shot>({ do: "shoot", angle: reachable(angle) }) ?? null;
  }

  /** Trades the current bubble for the next. */
  swap(now?: number): void {
    this.advance(now);
    if (!this.paused && this.#underWay) this.record({ do: "swap" });
  }

  /** Gives up the attempt, but not the session. */
  quit(now?: number): void {
    this.advance(now);
    this.leave();
  }

  protected leave(): void {
    if (this.#underWay) this.record({ do: "quit" });
  }

  get #underWay(): boolean {
    return this.state.attempt?.end === null;
  }
}

/** The nearest angle that the launcher can turn to. */
function reachable(angle: number): number {
  if (!Number.isFinite(angle)) throw new UmpireError("invalid_input", `the angle is ${angle}, not a number`);
  // Adding 0 turns -0 into 0.
  return Math.max(-FLATTEST, Math.min(FLATTEST, Math.round(angle))) + 0;
}
