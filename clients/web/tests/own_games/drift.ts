/** A game with ticks and no end of its own. Its setup may name a tick that throws. */

import { defineGame, type Start } from "umpire-web/rules";

export default defineGame({
  name: "drift",
  inputs: {},
  init: ({ setup }: Start<{ breaks_at?: number }>) => ({ breaksAt: setup.breaks_at ?? 0, ticks: 0 }),
  apply() {},
  tickMs: 1.5,
  tick(state) {
    state.ticks += 1;
    if (state.ticks === state.breaksAt) throw new Error("the drift broke");
  },
  outcome: (state) => ({ score: state.ticks }),
});
