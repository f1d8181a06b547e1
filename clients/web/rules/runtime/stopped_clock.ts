/**
 * Stands in for `Date` in libraries, many of which read the clock only to time themselves. It is always 0, and has no
 * calendar. The build refuses a game's own use of it.
 */
export class StoppedDate {
  static now(): number {
    return 0;
  }

  constructor(...given: unknown[]) {
    if (given.length > 0) throw new TypeError("a module has no calendar, so it can't make a Date");
  }

  getTime(): number {
    return 0;
  }

  valueOf(): number {
    return 0;
  }
}
