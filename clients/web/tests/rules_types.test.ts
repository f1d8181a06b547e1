/** The types that `defineGame` infers. The compiler checks this file, and each line that is marked must fail. */

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  type ActionOf,
  defineGame,
  type InputOf,
  InvalidInput,
  type OnlineActionOf,
  type OutcomeOf,
  type ReplyOf,
  type SaveOf,
  type SettledFactsOf,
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
// @ts-expect-error: there is no such verb.
defineGame({ ...sound, online: ["revive"] });
// @ts-expect-error: a fact of `settle` can't be text either.
defineGame({ ...sound, settle: () => ({ rank: "gold" }) });
// @ts-expect-error: the rules see only the assets in `reads`.
defineGame({ ...sound, reads: ["sword"], init: ({ player }) => ({ left: player.assets.shield }) });

const plain = defineGame({ ...sound, inputs: { rest: {} } });
same<OnlineActionOf<typeof plain>, never>(true);
same<SettledFactsOf<typeof plain>, { score: number }>(true);

const saga = defineGame({
  name: "saga",
  inputs: { swap: { cell: [0, 63] }, revive: {}, open: { door: [1, 3] } },
  save: { cleared: 0 },
  reads: ["sword"],
  init({ setup, player, day, charge }) {
    if (setup.level > player.save.cleared + 1) throw new InvalidInput("locked");
    if (setup.booster) charge("booster");
    return { score: player.assets.sword + player.level + day, won: false, busy: false };
  },
  check: (state) => (state.busy ? "too soon" : undefined),
  apply(state, input) {
    state.won = Boolean(input.reply);
  },
  outcome: (state) => ({ score: state.score, completed: state.won }),
  settle(save, { outcome, setup }) {
    same<typeof save, { cleared: number }>(true);
    const first_clear = outcome.completed && setup.level > save.cleared;
    if (first_clear) save.cleared = setup.level;
    return { first_clear };
  },
  online: ["revive"],
  dealer: {
    init: ({ random }) => ({ prize: 1 + random.below(3) }),
    open: (secret, { door }) => ({ won: door === secret.prize }),
  },
});
type Saga = typeof saga;
same<SaveOf<Saga>, { cleared: number }>(true);
same<StateOf<Saga>, { score: number; won: boolean; busy: boolean }>(true);
same<SettledFactsOf<Saga>, { score: number; completed: boolean; first_clear: boolean }>(true);
same<OnlineActionOf<Saga>, { do: "revive" } | { do: "open"; door: number }>(true);
same<Extract<ActionOf<Saga>, { do: "open" }>, { do: "open"; door: number }>(true);
same<ReplyOf<Saga, "open">, { won: boolean }>(true);
same<ReplyOf<Saga>, { won: boolean } | null>(true);

const doors = defineGame({
  name: "doors",
  inputs: { open: { door: [1, 3] }, knock: {}, rest: {} },
  save: { wins: 0 },
  dealer: {
    init: ({ setup, random }) => ({ prize: 1 + random.below(setup.doors) }),
    open(secret, { door }) {
      same<typeof secret, { prize: number }>(true);
      return { won: door === secret.prize };
    },
    knock() {},
  },
  init: ({ player }: Start<{ doors: number }, { wins: number }>) => ({ wins: player.save.wins }),
  check(_, input) {
    // @ts-expect-error: an input is checked before the dealer is asked.
    return input.do === "open" && input.reply ? "no" : undefined;
  },
  apply(_, input) {
    if (input.do === "open") same<typeof input.reply, { won: boolean }>(true);
    if (input.do === "knock") same<typeof input.reply, null>(true);
    // @ts-expect-error: it is not one of the dealer's verbs.
    if (input.do === "rest") input.reply;
  },
  outcome: (state) => ({ score: state.wins }),
  describe(state, input) {
    same<typeof state, { wins: number }>(true);
    if (input.do === "open") same<typeof input.reply, { won: boolean }>(true);
    return input.do;
  },
  settle: (save, { rewarded }) => (rewarded ? { wins: save.wins } : undefined),
});
// @ts-expect-error: a drawing is a string.
defineGame({ ...sound, draw: () => 7 });
defineGame({
  ...sound,
  inputs: { count: {} },
  dealer: { init: () => ({ count: 0 }), count: (secret) => secret.count++ },
  apply: (_, { reply }) => same<typeof reply, number>(true),
});
same<SetupOf<typeof doors>, { doors: number }>(true);
same<ReplyOf<typeof doors, "open">, { won: boolean }>(true);
same<SettledFactsOf<typeof doors>, { score: number; wins?: number }>(true);
