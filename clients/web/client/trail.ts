import type { TrailPoint } from "./replay.js";

/** The service refuses a longer trail. */
const MAX_POINTS = 10_000;
/** The longest that a desync goes unmarked in what the service is sent. */
const SPARSE_GAP_MS = 5_000;
/** A state of up to this many characters is hashed at every input. */
const SMALL_STATE = 1_000;
/** A larger one is hashed at no more than this rate, by game time. */
const CHARACTERS_PER_MS = 100;

/** The score and state hash at a game's end, and at as many of its inputs as are cheap enough and fit. */
export class Trail {
  #points: TrailPoint[] = [];
  #end: TrailPoint | undefined;
  /** How long after the last point the next can be afforded. */
  #waitMs = 0;
  /** The least time between points. It grows each time that the trail is full. */
  #gapMs = 0;

  /** Whether an input at this time needs a point. One in the last point's millisecond does, or that would be stale. */
  isDue(at: number): boolean {
    const last = this.#points.at(-1);
    return !last || at === last.at || at >= last.at + Math.max(this.#waitMs, this.#gapMs);
  }

  add(point: TrailPoint, hashedLength = 0): void {
    // A point speaks for its whole millisecond, so a later one in the same millisecond replaces it.
    if (this.#points.at(-1)?.at === point.at) this.#points.pop();
    if (this.#points.length === MAX_POINTS) this.#thin(point.at);
    this.#points.push(point);
    this.#waitMs = hashedLength > SMALL_STATE ? hashedLength / CHARACTERS_PER_MS : 0;
  }

  end(point: TrailPoint): void {
    if (this.#points.length === MAX_POINTS) this.#points.pop();
    this.add(point);
    this.#end = point;
  }

  /** For a replay file, where a tester wants the very input at which two scores part. */
  get dense(): TrailPoint[] {
    return this.#select((point, last) => point.score !== last.score);
  }

  /** For the service, which stores the trail for good. A point is kept if the next would leave too long a gap. */
  get sparse(): TrailPoint[] {
    return this.#select((_, last, next) => next !== undefined && next.at > last.at + SPARSE_GAP_MS);
  }

  /** Leaves at most half of the points, spread evenly over the time played. */
  #thin(playedMs: number): void {
    this.#gapMs = playedMs / (MAX_POINTS / 2);
    this.#points = this.#select((point, last) => point.at >= last.at + this.#gapMs);
  }

  /** The end, and the points that are wanted. `last` is the last point kept, or else the game's start. */
  #select(
    wanted: (point: TrailPoint, last: TrailPoint, next: TrailPoint | undefined) => boolean,
  ): TrailPoint[] {
    const kept: TrailPoint[] = [];
    for (const [index, point] of this.#points.entries()) {
      const last = kept.at(-1) ?? { at: 0, score: 0 };
      if (point === this.#end || wanted(point, last, this.#points[index + 1])) kept.push({ ...point });
    }
    return kept;
  }
}
