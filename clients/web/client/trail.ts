import type { TrailPoint } from "./replay.js";

/** The service refuses a longer trail. */
const MAX_POINTS = 10_000;
/** The longest that a desync goes unmarked in what the service is sent. */
const SPARSE_GAP_MS = 5_000;

/** The score and state hash at each of a game's inputs, and at its end. */
export class Trail {
  readonly #points: TrailPoint[] = [];
  #end: TrailPoint | undefined;

  add(point: TrailPoint): void {
    // A point speaks for its whole millisecond, so a later one in the same millisecond replaces it.
    if (this.#points.at(-1)?.at === point.at) this.#points.pop();
    this.#points.push(point);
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
