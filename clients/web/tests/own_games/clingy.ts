/** A game that scores by the tick, and whose rules refuse the `quit` that they declare. */

import { defineGame, InvalidInput } from "umpire-web/rules";

export default defineGame({
  name: "clingy",
  inputs: { wave: {}, quit: {} },
  init: () => ({ ticks: 0 }),
  apply(_, input) {
    if (input.do === "quit") throw new InvalidInput("stay a while");
  },
  tickMs: 100,
  tick(state) {
    state.ticks += 1;
  },
  over: (state) => state.ticks === 50,
  outcome: (state) => ({ score: state.ticks }),
});
