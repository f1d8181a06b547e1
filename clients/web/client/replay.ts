/** Replay files and verdicts. The fields come from the schemas, narrowed by game and by verb. */

import type * as schema from "./generated/schemas.js";

export type Song = schema.Song;
export type Pet = schema.Pet;
export type Lane = 0 | 1 | 2 | 3;
export type Choice = schema.Choice;
export type Tier = schema.Tier;

/** Umpire reads null for an optional field, but leaves the field out when it writes. */
type WithoutNulls<Fields> = { [Name in keyof Fields]: Exclude<Fields[Name], null> };

/** What is chosen before each game. */
export interface Setups {
  rhythm: Plain<schema.RhythmSetup>;
  bubble: Plain<schema.BubbleSetup>;
  wind: Plain<schema.WindSetup>;
}

/** Unlike an interface, this can be passed as a `Record<string, unknown>`. */
type Plain<Fields> = { [Name in keyof Fields]: Fields[Name] };

/** The name of a built-in game. */
export type GameName = keyof Setups;

/** A verb, which must be one of the schema's. */
interface Does<Verb extends schema.Verb> {
  do: Verb;
}

export type Action =
  | Plain<Does<"press" | "release"> & { lane: Lane }>
  | Plain<Does<"start"> & { level: number }>
  | Plain<Does<"shoot"> & { angle: number }>
  | Plain<Does<"quit" | "swap" | Choice>>;

/** One line of a log. `at` is whole milliseconds of game time. */
export type Input = { at: number } & Action;

/** The state once everything up to `at` has happened. */
export interface TrailPoint extends WithoutNulls<schema.TrailPoint> {}

export interface Claim extends Omit<schema.Claim, "trail"> {
  trail?: TrailPoint[];
}

/** A replay file of any game, built in or a studio's own. */
export interface ReplayOf<Name extends string, Setup, Line> extends Pick<schema.Replay, "rules" | "seed"> {
  game: Name;
  setup: Setup;
  inputs: Line[];
  claim?: Claim;
  context?: WithoutNulls<schema.Context>;
}

export interface ReplayFile<G extends GameName = GameName> extends ReplayOf<G, Setups[G], Input> {}

export interface RhythmOutcome extends Required<schema.RhythmOutcome> {}
export interface AttemptOutcome extends schema.AttemptOutcome {}
export interface BubbleOutcome extends schema.BubbleOutcome {}
export interface WindOutcome extends schema.WindOutcome {}

/** How each game ends. */
export interface Outcomes {
  rhythm: RhythmOutcome;
  bubble: BubbleOutcome;
  wind: WindOutcome;
}

/** What a verdict and a receipt share. */
export interface Ruling<G extends GameName = GameName>
  extends Required<Pick<schema.Verdict, "status" | "detail">> {
  /** Only a module's rules can have a fault. */
  reason: Exclude<Required<schema.Verdict>["reason"], "rules_fault">;
  outcome: Outcomes[G];
  /** Only for `score_mismatch`. */
  mismatch?: Omit<schema.Mismatch, "first_difference"> & {
    first_difference: Record<keyof schema.Difference, TrailPoint> | null;
  };
}

export interface Verdict extends Ruling {
  signals: (Omit<schema.Signal, "name"> & { name: string })[];
}
