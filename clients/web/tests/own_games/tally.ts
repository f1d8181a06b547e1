/** A game whose verbs are named as the built-in games' are, with one that is refused late and one that throws. */

import { defineGame, InvalidInput, type Start } from "umpire-web/rules";

export default defineGame({
  name: "tally",
  inputs: { press: { lane: [0, 3], force: [-9, 9] }, push: {}, steady: {}, gamble: {}, crash: {} },
  init({ setup }: Start<{ goal?: number }>) {
    const { goal = 10_000 } = setup;
    if (goal < 1) throw new InvalidInput("the goal must be at least 1");
    return { goal, total: 0, force: 0, minusZero: false };
  },
  apply(state, input, { random }) {
    state.total += 1 + random.below(100);
    if (input.do === "gamble") throw new InvalidInput("no gambling");
    if (input.do === "crash") throw new Error("the tally broke");
    if (input.do !== "press") return;
    state.force += input.force;
    state.minusZero ||= Object.is(input.force, -0);
  },
  over: (state) => state.total >= state.goal,
  outcome: (state) => ({ score: state.total, force: state.force, minus_zero: state.minusZero }),
});
