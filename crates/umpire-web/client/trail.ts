import type { TrailPoint } from "./replay.js";

/** The service refuses a longer trail. */
const MAX_POINTS = 10_000;

/** Tells whether an input deserves a point, given the last point. Before the first, that is the game's start. */
type Rule = (point: TrailPoint, last: TrailPoint) => boolean;

/** For a replay file, where a tester wants the very input at which two engines part. */
export const EACH_SCORE: Rule = (point, last) => point.score !== last.score;

/** For the service, which stores the trail for good. A point takes as many bytes as six inputs. */
export const EVERY_FEW_SECONDS: Rule = (point, last) => point.at >= last.at + 3_000;

/** The score and state hash at some of a game's inputs. */
export class Trail {
  readonly #points: TrailPoint[] = [];
  readonly #deservesPoint: Rule;

  constructor(rule: Rule) {
    this.#deservesPoint = rule;
  }

  get points(): TrailPoint[] {
    return structuredClone(this.#points);
  }

  /** Adds the state after an input, if the rule wants it. */
  offer(point: TrailPoint): void {
    const last = this.#points.at(-1);
    if (last?.at === point.at || this.#deservesPoint(point, last ?? { at: 0, score: 0 })) this.add(point);
  }

  add(point: TrailPoint): void {
    // A point speaks for its whole millisecond, so a later input in the same one replaces it.
    if (this.#points.at(-1)?.at === point.at || this.#points.length === MAX_POINTS) this.#points.pop();
    this.#points.push(point);
  }
}
