/**
 * The types of a studio's own games.
 *
 * `Rules` is the type of what `defineGame` gave, or `unknown` for a game that has no types. `Own` maps games' names to
 * their `Rules`. It is empty by default, so a program that knows only the built-in games has only those to handle.
 */

import type { Receipt, Reward, Started, StartedGame, Unsettled } from "./api.js";
import type { Facts } from "./module_play.js";

export type NoGames = Record<never, never>;

export type OwnName<Own> = keyof Own & string;

export type RulesOf<Own, Name> = Name extends keyof Own ? Own[Name] : unknown;

export type SetupOf<Rules> = Rules extends { init(context: infer Context): unknown }
  ? Context extends { setup: infer Setup extends object }
    ? Setup
    : Record<string, unknown>
  : Record<string, unknown>;

export type StateOf<Rules> = Rules extends { init(context: never): infer State } ? State : unknown;

export type SaveOf<Rules> = Rules extends { save?: infer Save extends object } ? Save : object;

export type OutcomeOf<Rules> = Rules extends {
  outcome(state: never): infer Outcome extends { score: number };
}
  ? Outcome
  : Facts;

/** An input without its time. */
export type ActionOf<Rules> = Rules extends { inputs: infer Verbs }
  ?
      | { [Verb in keyof Verbs & string]: { do: Verb } & Record<keyof Verbs[Verb], number> }[keyof Verbs &
          string]
      | { do: "quit" }
  : { do: string; [argument: string]: number | string };

/** An input that goes to the service before it is applied. */
export type OnlineActionOf<Rules> = ActionOf<Rules> &
  (Rules extends { inputs: object } ? { do: ListedOnline<Rules> | DealersVerb<Rules> } : unknown);

type ListedOnline<Rules> = Rules extends { online?: readonly (infer Verb)[] } ? Verb : never;
type DealersVerb<Rules> = Rules extends { dealer: infer Dealer } ? keyof Dealer : never;

/** The facts that `settle` adds to a receipt's outcome. They are absent if it didn't run. */
type SettledOf<Rules> = Rules extends { settle(...given: never): infer Settled }
  ? [Extract<Settled, object>] extends [never]
    ? unknown
    : Partial<Extract<Settled, object>>
  : unknown;

/** The final word on a session of a studio's own game. */
export interface ModuleReceipt<Rules = unknown, Name extends string = string>
  extends Omit<Receipt, "game" | "outcome" | "reason" | "reward"> {
  game: Name;
  outcome: OutcomeOf<Rules> & SettledOf<Rules>;
  reason: Receipt["reason"] | "rules_fault";
  reward: Required<Reward>;
}

/** The receipt of a built-in game, or of one of `Own`. Testing its `game` narrows its `outcome`. */
export type AnyReceipt<Own = NoGames> =
  Receipt | { [Name in OwnName<Own>]: ModuleReceipt<Own[Name], Name> }[OwnName<Own>];

type OwnStarted<Own> = { [Name in OwnName<Own>]: StartedGame<Name, SetupOf<Own[Name]>> }[OwnName<Own>];

export type AnyStarted<Own = NoGames> = Started | OwnStarted<Own>;

export type AnyUnsettled<Own = NoGames> = Unsettled | (OwnStarted<Own> & Omit<Unsettled, keyof Started>);
