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

/** A setup that was given no type. It is whatever JSON the player sent. */
// biome-ignore lint/suspicious/noExplicitAny: as with `JSON.parse`, its fields can be used before they have types.
type AnySetup = Record<string, any>;

/** What the service knows of the player at the start. */
export interface Player<Save = object, Asset extends string = never> {
  /** A copy, so changing it stores nothing. Starts that are open together all see the same one. */
  save: Save;
  level: number;
  /** How many the player has of each asset in `reads`. */
  assets: Record<Asset, number>;
}

/**
 * What `init` is given. To give the setup a type, write `init({ setup }: Start<{ size?: number }>)`, and add the save's
 * type and the assets' names if you use them. The player chooses the setup, so `init` must still check it.
 */
export interface Start<Setup = AnySetup, Save = object, Asset extends string = never> extends Context {
  setup: Setup;
  player: Player<Save, Asset>;
  /** The start's date, in days since 1970. */
  day: number;
  /** Has the start take one of the config's prices. If the player can't pay them all, there is no start. */
  charge(price: string): void;
}

/** What `settle` is given. Its `random` draws from the hidden seed. */
export interface Ending<Outcome = { score: number }, Setup = AnySetup> extends Context {
  outcome: Outcome;
  setup: Setup;
  /** The start's date. Plays can end in any order, so it may be earlier than one that `settle` has seen. */
  day: number;
  /** False for a play that pays nothing, such as practice. It should use up no reward. */
  rewarded: boolean;
}

/** A game's verbs. Each argument is a whole number, with its lowest and highest values. */
export type Verbs = Record<string, Record<string, readonly [lowest: number, highest: number]>>;

/** What a player can do: a verb with its arguments. */
export type Action<Inputs extends Verbs> = {
  [Verb in keyof Inputs]: { do: Verb } & { -readonly [Argument in keyof Inputs[Verb]]: number };
}[keyof Inputs];

/** An action, and its time in whole milliseconds of the game. */
export type Input<Inputs extends Verbs> = { at: number } & Action<Inputs>;

/**
 * Runs in the service once a play has ended, on the save as it is by then. It changes the save in place, and may give more
 * facts.
 */
export type Settle<Save = object, Outcome = { score: number }, Setup = AnySetup, Settled = unknown> = (
  save: Save,
  ending: Ending<Outcome, Setup>,
) => Settled;

/** Answers some verbs in the service, from a secret. Its `random` draws from the hidden seed. */
export type Dealer<Inputs extends Verbs = Verbs, Secret = unknown, Setup = AnySetup> = {
  /** Makes the secret, which is `{}` without this. */
  init?(start: Context & { setup: Setup }): Secret;
} & {
  /** Gives the reply: JSON, of up to 4 KiB. It may change the secret in place. */
  [Verb in keyof Inputs]?: Verb extends "init"
    ? unknown
    : (secret: Secret, input: Input<Pick<Inputs, Verb>>, context: Context) => unknown;
};

/** What a dealer's function returns, once it has been through JSON. */
type Reply<Answer> = Answer extends (...given: never) => infer Result
  ? Result extends Nothing
    ? null
    : Result
  : never;

/** An input as `apply` gets it. `Answers` is the type of the game's dealer. */
export type Answered<Inputs extends Verbs, Answers> = {
  [Verb in keyof Inputs]: Input<Pick<Inputs, Verb>> &
    (Verb extends keyof Answers
      ? { reply: Reply<Answers[Verb]> }
      : unknown extends Answers
        ? {
            /** The dealer's, for its verbs. TypeScript reads downwards, so put `dealer` above `apply` to give it a type. */
            reply?: unknown;
          }
        : unknown);
}[keyof Inputs];

/** An outcome's fields are whole numbers or booleans, and one is the score. */
export type Facts<Outcome> = { score: number } & Record<keyof Outcome, number | boolean>;

// biome-ignore lint/suspicious/noConfusingVoidType: `void` alone would accept a function that returns a new state.
type Nothing = void | undefined;

/** A game's rules, without the two parts that only the service runs: `settle` and `dealer`. */
export interface Game<
  Name extends string = string,
  Inputs extends Verbs = Verbs,
  State = object,
  Outcome = { score: number },
  Setup = AnySetup,
  Save = object,
  Asset extends string = string,
  Online = string,
  Answers = unknown,
> {
  name: Name;
  inputs: Inputs;
  /** A new player's save: plain JSON, of up to 16 KiB. Only `settle` changes a player's. */
  save?: Save;
  /** The assets that `init` may see. */
  reads?: readonly Asset[];
  /** Verbs that the service stores, and takes a price for, before they are applied. The dealer's need not be listed. */
  online?: readonly Online[];
  /** Makes the state, or throws `InvalidInput` to refuse the setup. */
  init(start: Start<Setup, NoInfer<Save>, NoInfer<Asset>>): State;
  /**
   * Gives the reason to refuse an input, or nothing to accept it. It is asked before `apply`, and must not change the
   * state or draw chance. It is never asked about `quit`.
   */
  check?(state: State, input: Input<Inputs>): string | undefined;
  /**
   * Changes the state in place. It may throw `InvalidInput` to refuse the input, but the game is then played again from
   * its start to undo any change, so prefer `check`.
   */
  apply(state: State, input: Answered<Inputs, NoInfer<Answers>>, context: Context): Nothing;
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
  /**
   * Words for an input, for staff and testers. It is asked after the input was applied, and must not change the state or
   * draw chance. As with `apply`, it gets `quit` only if `inputs` lists it.
   */
  describe?(state: State, input: Answered<Inputs, NoInfer<Answers>>): string;
  /**
   * An SVG of the state, for staff and testers. It is shown as an image, so it needs `xmlns` and a `viewBox`. It must not
   * change the state or draw chance.
   */
  draw?(state: State): string;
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
  Setup extends object = AnySetup,
  Save extends object = Record<never, never>,
  const Asset extends string = never,
  Settled extends Record<keyof Settled, number | boolean> | Nothing = never,
  const Online extends keyof Inputs = never,
  Secret = Record<string, unknown>,
  Answers = unknown,
  // TypeScript fixes this on reaching `apply`, before it has read a dealer below. So the result uses `Answers`.
  AnswersSoFar = unknown,
>(
  game: Game<Name, Inputs, State, Outcome, Setup, Save, Asset, Online, AnswersSoFar> & {
    settle?: Settle<NoInfer<Save>, NoInfer<Outcome>, Setup, Settled>;
    dealer?: (Answers | AnswersSoFar) & Dealer<NoInfer<Inputs>, Secret, Setup>;
  },
): Game<Name, Inputs, State, Outcome, Setup, Save, Asset, Online, Answers> &
  ([Settled] extends [never] ? unknown : { settle: Settle<Save, Outcome, Setup, Settled> }) &
  (unknown extends Answers ? unknown : { dealer: Answers });
export function defineGame(game: object): object {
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
export type SaveOf<Rules> = Rules extends { save?: infer Save } ? Save : never;

type AnswersOf<Rules> = Rules extends { dealer: infer Answers } ? Answers : unknown;
type OnlineVerbOf<Rules> =
  (Rules extends { online?: readonly (infer Verb)[] } ? Verb : never) | keyof AnswersOf<Rules>;

/** The actions that go to the service first: those of `online`, and the dealer's. */
export type OnlineActionOf<Rules extends { inputs: Verbs }> = Extract<
  ActionOf<Rules>,
  { do: OnlineVerbOf<Rules> }
>;

/** The service's reply to an online verb. It is null for one that isn't the dealer's. */
export type ReplyOf<
  Rules extends { inputs: Verbs },
  Verb = OnlineActionOf<Rules>["do"],
> = Verb extends keyof AnswersOf<Rules> ? Reply<AnswersOf<Rules>[Verb]> : null;

/** The facts of a receipt: the outcome's, and those of `settle`. */
export type SettledFactsOf<Rules> = OutcomeOf<Rules> &
  (Rules extends { settle(...given: never): infer Settled } ? FactsIn<Settled> : unknown);

/** A `settle` that sometimes returns nothing may leave out any of its facts. */
type FactsIn<Settled> = [Settled] extends [Nothing]
  ? unknown
  : [Settled] extends [object]
    ? Settled
    : Partial<Exclude<Settled, Nothing>>;
