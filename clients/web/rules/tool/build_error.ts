/** A place in a studio's source. The path is relative to the folder of the file that is built. */
export interface Place {
  file: string;
  line: number;
}

export interface Problem {
  place?: Place | undefined;
  text: string;
}

/** What is wrong with a studio's game, as opposed to a bug in this tool. */
export class BuildError extends Error {
  constructor(readonly problems: Problem[]) {
    super(problems.map(({ text }) => text).join("\n"));
  }
}
