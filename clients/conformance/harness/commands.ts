/** What the harness asks of a driver, which is a small program around one language's client. Each is a line of JSON. */

export type Values = Record<string, number>;

export interface Commands {
  /** Makes the client. Its token function gives each of `tokens` in turn. The answer has an earlier run's receipts. */
  open: [{ url: string; player: string; tokens: string[]; folder: string }, { items: Receipt[] }];
  start: [{ game: string; setup?: object; version?: number; board?: string }, Standing];
  resume: [{ game: string; session: string }, Standing];
  input: [{ verb: string; values: Values }, Standing];
  ask: [{ verb: string; values: Values }, Standing];
  advance: [{ ms: number }, Standing];
  submit: [object, Receipt];
  unfinished: [object, { items: { session: string; game: string }[] }];
  player: [object, Player];
  boards: [object, { items: { name: string; attempts_left: number | null }[] }];
  board: [{ name: string; query: object }, BoardPage];
}

export type Command = { [Name in keyof Commands]: { do: Name } & Commands[Name][0] }[keyof Commands];

/** The answer to any command that fails. */
export interface Failure {
  error: string;
  detail: string;
}

export interface Facts {
  score: number;
  [fact: string]: number | boolean;
}

/** The open game, as the device sees it. */
export interface Standing {
  session: string;
  /** Empty unless the input was refused. */
  refusal: string;
  over: boolean;
  outcome: Facts;
}

export interface Receipt {
  session: string;
  status: string;
  reason?: string | null;
  detail?: string | null;
  payment: string;
  outcome: Facts;
  reward: { coins: number };
}

export interface Player {
  coins: number;
  assets: Values;
  games: Record<string, { save?: object }>;
  open_sessions: string[];
}

export interface BoardPage {
  items: { rank: number; session: string; values: Values }[];
  me: { session: string } | null;
  next: string | null;
}
