/** The conformance game. It uses every part of the rules, and is written the same in each language. */

import { defineGame, InvalidInput } from "umpire-web/rules";

const LAST_TICK = 240;

/** A fact that any difference in a draw would change. */
const stir = (mix: number, drawn: number) => (mix * 31 + drawn) % 1_000_003;

export default defineGame({
  name: "trial",
  inputs: {
    roll: { sides: [1, 2_147_483_647] },
    flip: { permille: [0, 1_000] },
    add: { amount: [-5, 5], times: [1, 3] },
    open: { door: [1, 3] },
    boost: {},
    crash: {},
    bank: {},
    quit: {},
  },
  tickMs: 16.666,
  save: { plays: 0 },
  reads: ["keys"],
  online: ["boost"],

  dealer: {
    init: ({ random }) => ({ prize: 1 + random.below(3) }),
    open: (secret, { door }, { random }) => ({ won: door === secret.prize, bonus: random.below(10) }),
  },

  init({ setup, player, day, charge }) {
    if (setup.level > player.save.plays + 1) throw new InvalidInput("that level is locked");
    if (setup.booster === true) charge("booster");
    const score = player.level + player.assets.keys;
    // Only a setup can let `crash` fail, because rules that fail in a random play can't be published.
    const fragile = setup.fragile === true;
    return { score, day, fragile, last: 0, mix: 0, ticks: 0, banked: false, left: false };
  },

  check: (state, input) =>
    input.do === "add" && state.score + input.amount * input.times < 0 ? "that is below zero" : undefined,

  apply(state, input, { random }) {
    if (input.do === "roll") state.last = random.below(input.sides);
    if (input.do === "flip" && random.chance(input.permille / 10)) state.score += 10;
    if (input.do === "add") state.score += input.amount * input.times;
    if (input.do === "open") state.score += input.reply.bonus + (input.reply.won ? 100 : 0);
    if (input.do === "boost") state.score += 50;
    if (input.do === "crash" && state.fragile) throw new RangeError("there is no such item");
    state.banked = input.do === "bank";
    state.left = input.do === "quit";
    state.mix = stir(state.mix, state.last + input.at);
  },

  tick(state, { random }) {
    state.mix = stir(state.mix, random.pick([1, 2, 3]));
    state.ticks += 1;
  },

  over: (state) => state.banked || state.ticks === LAST_TICK,

  outcome: ({ score, day, last, mix, ticks, left }) => ({ score, day, last, mix, ticks, left }),

  settle(save, { outcome, rewarded, random }) {
    if (rewarded) save.plays += 1;
    return { plays: save.plays, luck: outcome.score + random.below(1_000) };
  },
});
