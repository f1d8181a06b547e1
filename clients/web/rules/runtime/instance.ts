/** Turns a game's definition into the instance that hosts drive, as docs/modules.md gives it. */

import type { Dealer, Game, Input, InvalidInput, Settle, Verbs } from "../index.js";
import { random, withoutChance } from "./chance.js";
import { dealText, settleText } from "./hidden.js";
import { manifestText } from "./manifest.js";
import { describe, outcomeText } from "./outcome.js";
import { runInit, type StartRecord } from "./start.js";
import { stateText } from "./state_text.js";

/** Any game, once the build has checked it. */
export type Definition = Game & { settle?: Settle; dealer?: Dealer };

export interface Instance {
  manifest(): string;
  init(setup: string, given?: string): boolean | string;
  started?(): string;
  check?(at: number, verb: number, values: number[]): string | undefined;
  apply(at: number, verb: number, values: number[], reply?: string): boolean | string;
  tick(): boolean;
  outcome(): string;
  state(): string;
  view(): unknown;
  timing?(): string;
  describe?(): string;
  draw?(): string;
  settle?(request: string): string;
  deal?(request: string): string;
}

/** `Refusal` is passed in because the game's bundle has its own copy of the class. */
export function makeInstance(game: Definition, Refusal: typeof InvalidInput): Instance {
  const verbs = Object.entries(game.inputs).map(([name, ranges]) => ({ name, fields: Object.keys(ranges) }));
  const context = { random };
  const { dealer } = game;
  const record: StartRecord = { charges: [], knows: false };
  let state: object;
  let lastApplied: Input<Verbs> | undefined;

  const readOver = () => Boolean(game.over?.(state));
  const isOver = () => withoutChance("over", readOver);

  function reasonFor(error: unknown): string {
    if (error instanceof Refusal) return error.message || "the rules refuse it";
    throw error;
  }

  function inputOf(at: number, number: number, values: number[]): Input<Verbs> {
    const verb = verbs[number];
    if (!verb) throw new RangeError(`the game has no verb number ${number}`);
    const input: Record<string, unknown> = { at, do: verb.name };
    const { fields } = verb;
    for (let index = 0; index < fields.length; index++) input[fields[index] as string] = values[index];
    return input as Input<Verbs>;
  }

  function refusalOf(input: Input<Verbs>): string | undefined {
    // A player may always leave, and a host ends a play with `quit` without asking.
    if (input.do === "quit") return undefined;
    let answer: unknown;
    try {
      answer = withoutChance("check", () => game.check?.(state, input));
    } catch (error) {
      return reasonFor(error);
    }
    // Any falsy answer accepts, so that `state.busy && "too soon"` works.
    if (!answer) return undefined;
    if (typeof answer === "string") return answer;
    throw new TypeError(
      `check must return the reason to refuse an input, or nothing to accept it, but returned ${describe(answer)}`,
    );
  }

  function checkReturned(name: string, returned: unknown): void {
    if (typeof returned !== "object" || returned === null || returned === state) return;
    throw new TypeError(
      `${name} returned an object, but must change the state in place and return nothing. ` +
        "For a reducer, write Object.assign(state, reduce(state))",
    );
  }

  function timingText(): string {
    const timing = withoutChance("timing", () => game.timing?.(state));
    return JSON.stringify(
      timing ? { window_ms: Math.round(timing.windowMs), errors_ms: timing.errorsMs.map(Math.round) } : null,
    );
  }

  function description(): string {
    const input = lastApplied;
    return input ? textFrom("describe", () => game.describe?.(state, input)) : "";
  }

  return {
    manifest: () => manifestText(game),
    init(setup, given) {
      try {
        state = runInit(game, setup, given, record);
      } catch (error) {
        return reasonFor(error);
      }
      if (typeof state !== "object" || state === null) {
        throw new TypeError(`init must return the state as an object, but it is ${describe(state)}`);
      }
      return isOver();
    },
    started: () => JSON.stringify(record),
    apply(at, verb, values, reply) {
      const input = inputOf(at, verb, values);
      // A host need not have asked `check` first.
      const refusal = game.check && refusalOf(input);
      if (refusal) return refusal;
      if (reply !== undefined) Object.assign(input, { reply: JSON.parse(reply) });
      try {
        checkReturned("apply", game.apply(state, input, context));
      } catch (error) {
        return reasonFor(error);
      }
      lastApplied = input;
      return isOver();
    },
    tick() {
      checkReturned("tick", game.tick?.(state, context));
      return isOver();
    },
    outcome: () => withoutChance("outcome", () => outcomeText(game.outcome(state))),
    state: () => withoutChance("a getter of the state", () => stateText(state)),
    view: () => state,
    ...(game.check && { check: (at, verb, values) => refusalOf(inputOf(at, verb, values)) }),
    ...(game.timing && { timing: timingText }),
    ...(game.describe && { describe: description }),
    ...(game.draw && { draw: () => textFrom("draw", () => game.draw?.(state)) }),
    ...(game.settle && { settle: (request) => settleText(game, request) }),
    ...(dealer && { deal: (request) => dealText(dealer, request) }),
  };
}

function textFrom(name: string, read: () => unknown): string {
  const text = withoutChance(name, read);
  if (typeof text === "string") return text;
  throw new TypeError(`${name} must return a string, but its result is ${describe(text)}`);
}
