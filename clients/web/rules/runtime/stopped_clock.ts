/**
 * Stands in for `Date` in libraries, which read the clock to time themselves or to seed their own chance. So it stands
 * still, at a time that follows from the session's seed. It has no calendar. The build refuses a game's own use of it.
 */
export function stoppedDate(key: number[]): unknown {
  // Some generators stick at a seed of 0.
  const time = (key[0] as number) + 1;

  return class {
    static now(): number {
      return time;
    }

    constructor(...given: unknown[]) {
      if (given.length > 0) throw new TypeError("a module has no calendar, so it can't make a Date");
    }

    getTime(): number {
      return time;
    }

    valueOf(): number {
      return time;
    }
  };
}
