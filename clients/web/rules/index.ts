/** What a studio writes its game's rules with. `umpire-rules build` makes a module of them. */

/** The session's chance. Each call takes one word of its stream, and so does `Math.random`. */
export interface Random {
  /** A whole number from 0 to `bound - 1`. */
  below(bound: number): number;
  /** True `percent` times in a hundred. It may have a fraction: 0.1 is once in a thousand. */
  chance(percent: number): boolean;
  /** One item of a list that is not empty. */
  pick<Item>(list: ArrayLike<Item>): Item;
}

/** What `apply` and `tick` are given. */
export interface Context {
  random: Random;
}

/**
 * What `init` is given. To give the setup a type, write `init({ setup }: Start<{ size?: number }>)`. The player chooses
 * the setup, so `init` must still check it.
 */
export interface Start<Setup = Record<string, unknown>> extends Context {
  setup: Setup;
}

/** A game's verbs. Each argument is a whole number, with its lowest and highest values. */
export type Verbs = Record<string, Record<string, readonly [lowest: number, highest: number]>>;

/** What a player can do: a verb with its arguments. */
export type Action<Inputs extends Verbs> = {
  [Verb in keyof Inputs]: { do: Verb } & { -readonly [Argument in keyof Inputs[Verb]]: number };
}[keyof Inputs];

/** An action, and its time in whole milliseconds of the game. */
export type Input<Inputs extends Verbs> = { at: number } & Action<Inputs>;

/** An outcome's fields are whole numbers or booleans, and one is the score. */
export type Facts<Outcome> = { score: number } & Record<keyof Outcome, number | boolean>;

// biome-ignore lint/suspicious/noConfusingVoidType: `void` alone would accept a function that returns a new state.
type Nothing = void | undefined;

/** A game's rules. */
export interface Game<
  Name extends string = string,
  Inputs extends Verbs = Verbs,
  State = object,
  Outcome = { score: number },
  Setup = Record<string, unknown>,
> {
  name: Name;
  inputs: Inputs;
  /** Makes the state, or throws `InvalidInput` to refuse the setup. */
  init(start: Start<Setup>): State;
  /**
   * Gives the reason to refuse an input, or nothing to accept it. It is asked before `apply`, and must not change the
   * state or draw chance. It is never asked about `quit`.
   */
  check?(state: State, input: Input<Inputs>): string | undefined;
  /**
   * Changes the state in place. It may throw `InvalidInput` to refuse the input, but the game is then played again from
   * its start to undo any change, so prefer `check`.
   */
  apply(state: State, input: Input<Inputs>, context: Context): Nothing;
  /** The time between ticks, from 1 to 60,000. It may have a fraction, as `1000 / 60` has. */
  tickMs?: number;
  /** Changes the state in place, for a game that moves by itself. */
  tick?(state: State, context: Context): Nothing;
  /** Whether the game has ended. It must not change the state or draw chance. */
  over?(state: State): boolean;
  /** The facts so far. It is asked at any time, so it must not change the state or draw chance. */
  outcome(state: State): Outcome;
  /** For a game of keeping time: how far off each tap was. Umpire then looks for bots in that. */
  timing?(state: State): Timing;
}

/** How well the player has kept time. */
export interface Timing {
  /** The furthest from its moment that a tap still counts. */
  windowMs: number;
  /** Each tap's time less its moment, in the order played, with one for each chord. */
  errorsMs: readonly number[];
}

/** Gives a game's rules their types. Make the result the default export of the file that you build. */
export function defineGame<
  const Name extends string,
  const Inputs extends Verbs,
  State extends object,
  Outcome extends Facts<Outcome>,
  Setup extends object = Record<string, unknown>,
>(game: Game<Name, Inputs, State, Outcome, Setup>): Game<Name, Inputs, State, Outcome, Setup> {
  return game;
}

/** Thrown by `init`, `check` or `apply` to refuse what the player sent. Any other exception is a fault of the rules. */
export class InvalidInput extends Error {
  override name = "InvalidInput";
}

/** These take `typeof game`, so that a page can be typed by its game's rules. */
export type ActionOf<Rules extends { inputs: Verbs }> = Action<Rules["inputs"]>;
export type InputOf<Rules extends { inputs: Verbs }> = Input<Rules["inputs"]>;
export type SetupOf<Rules> = Rules extends { init(start: Start<infer Setup>): unknown } ? Setup : never;
export type StateOf<Rules> = Rules extends { init(start: never): infer State } ? State : never;
export type OutcomeOf<Rules> = Rules extends { outcome(state: never): infer Outcome } ? Outcome : never;
