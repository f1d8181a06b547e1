/** A game with ticks and a save, a verb that the dealer answers, one that is paid for, and one that is refused late. */

import { defineGame, InvalidInput } from "umpire-web/rules";

export default defineGame({
  name: "vault",
  inputs: { step: {}, trip: {}, open: { door: [0, 9] }, bribe: {} },
  save: { visits: 0 },
  reads: ["tickets"],
  online: ["bribe"],
  dealer: {
    init: ({ random }) => ({ base: random.below(1_000_000) }),
    open(secret, { door }, { random }) {
      if (door === 9) throw new Error("the dealer broke");
      return { gold: secret.base + random.below(1_000) };
    },
  },
  init: ({ player, day }) => ({
    visits: player.save.visits,
    tickets: player.assets.tickets,
    day,
    gold: 0,
    ticks: 0,
  }),
  check: (_, input) => (input.do === "open" && input.door === 0 ? "that door is painted on" : undefined),
  apply(state, input) {
    state.gold += input.do === "open" ? input.reply.gold : 1;
    if (input.do === "trip") throw new InvalidInput("mind the step");
  },
  tickMs: 100,
  tick(state) {
    state.ticks += 1;
  },
  outcome: ({ gold, visits, tickets, day }) => ({ score: gold, visits, tickets, day }),
  settle(save, { random }) {
    save.visits += 1;
    return { luck: random.below(1_000) };
  },
});
