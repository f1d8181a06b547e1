/** The types that `defineGame` infers. The compiler checks this file, and each line that is marked must fail. */

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  type ActionOf,
  defineGame,
  type InputOf,
  type OutcomeOf,
  type SetupOf,
  type Start,
  type StateOf,
} from "umpire-web/rules";

/** Compiles only if it is given `true`, for two types that are the same. */
function same<First, Second>(
  _: [First, Second, keyof First] extends [Second, First, keyof Second]
    ? 0 extends 1 & First
      ? false
      : true
    : false,
) {}

test("inputs, setup, state and outcome are inferred", () => {
  const game = defineGame({
    name: "walk",
    inputs: { step: { length: [1, 3] }, rest: {} },
    init: ({ setup, random }: Start<{ goal: number }>) => ({
      left: setup.goal,
      mood: random.pick(["glad", "sad"]),
    }),
    apply(state, input) {
      // @ts-expect-error: only a step has a length.
      input.length;
      // @ts-expect-error: there is no such verb.
      input.do === "jump";
      // @ts-expect-error: the state has no such field.
      state.right;
      if (input.do === "step") state.left -= input.length;
    },
    over: (state) => state.left <= 0,
    outcome: (state) => ({ score: state.left, completed: state.left <= 0 }),
  });
  type Walk = typeof game;
  same<Walk["name"], "walk">(true);
  same<SetupOf<Walk>, { goal: number }>(true);
  same<StateOf<Walk>, { left: number; mood: string }>(true);
  same<OutcomeOf<Walk>, { score: number; completed: boolean }>(true);
  same<ActionOf<Walk>, { do: "step"; length: number } | { do: "rest" }>(true);
  same<InputOf<Walk>, { at: number; do: "step"; length: number } | { at: number; do: "rest" }>(true);

  // A studio's own tests can call its rules directly.
  const state = { left: 3, mood: "glad" };
  game.apply(state, { at: 0, do: "step", length: 3 }, { random: {} as never });
  assert.deepEqual(game.outcome(state), { score: 0, completed: true });
});

const sound = {
  name: "walk",
  inputs: {},
  init: () => ({ left: 1 }),
  apply() {},
  outcome: () => ({ score: 0 }),
};
defineGame(sound);
// @ts-expect-error: an outcome needs a score.
defineGame({ ...sound, outcome: () => ({ points: 1 }) });
// @ts-expect-error: a fact can't be text.
defineGame({ ...sound, outcome: () => ({ score: 1, rank: "gold" }) });
// @ts-expect-error: a range has two ends.
defineGame({ ...sound, inputs: { step: { length: [1] } } });
// @ts-expect-error: a new state would be lost.
defineGame({ ...sound, apply: (state) => ({ left: state.left - 1 }) });
// @ts-expect-error: a check gives a reason, and not a verdict.
defineGame({ ...sound, check: (state) => state.left > 0 });
// @ts-expect-error: a play never waits.
defineGame({ ...sound, tickMs: 20, async tick() {} });
// @ts-expect-error: a setup without a type must be checked before it is used.
defineGame({ ...sound, init: ({ setup }) => ({ left: setup.goal + 1 }) });
