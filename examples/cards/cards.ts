/** Higher or lower, against a deck that only the service can see. A tie loses. Bank the run before it ends. */

import { defineGame, type Random } from "umpire-web/rules";

const RANKS = 13;
const SUITS = 4;
/** A run that uses the whole deck is banked by itself. */
const LONGEST_RUN = RANKS * SUITS - 1;

export interface State {
  /** The card that is face up, from 1 to 13. It is 0 before the deal. */
  card: number;
  /** How many guesses were right. */
  run: number;
  lost: boolean;
  banked: boolean;
}

export default defineGame({
  name: "cards",
  inputs: { guess: { higher: [0, 1] }, deal: {}, bank: {} },
  // The wins in a row.
  save: { wins: 0 },

  dealer: {
    init: () => Array.from({ length: RANKS * SUITS }, (_, index) => 1 + (index % RANKS)),
    guess: (deck, _, { random }) => turnCard(deck, random),
    deal: (deck, _, { random }) => turnCard(deck, random),
  },

  init: (): State => ({ card: 0, run: 0, lost: false, banked: false }),

  check(state, input) {
    if (input.do === "deal") return state.card > 0 ? "the first card is already dealt" : undefined;
    if (input.do === "bank") return state.run === 0 ? "there is nothing to bank" : undefined;
    return state.card === 0 ? "deal first" : undefined;
  },

  apply(state, input) {
    if (input.do === "bank") {
      state.banked = true;
      return;
    }
    const { card } = input.reply;
    if (input.do === "guess") {
      state.lost = input.higher ? card <= state.card : card >= state.card;
      if (!state.lost) state.run += 1;
      state.banked = state.run === LONGEST_RUN;
    }
    state.card = card;
  },

  over: (state) => state.lost || state.banked,

  outcome: (state) => ({
    score: state.banked ? 10 * state.run : 0,
    completed: state.banked,
    guesses: state.run + Number(state.lost),
  }),

  settle(save, { outcome, rewarded }) {
    // A loss counts even if the play isn't rewarded, or a bad card could be dodged by sending a false replay.
    if (outcome.guesses > 0 && !outcome.completed) save.wins = 0;
    if (outcome.completed && rewarded) save.wins += 1;
    return { streak: save.wins };
  },

  describe(state, input) {
    if (input.do === "bank") return `banked a run of ${state.run}`;
    const { card } = input.reply;
    if (input.do === "deal") return `was dealt ${card}`;
    return `guessed ${input.higher ? "higher" : "lower"}, and ${state.lost ? "lost" : "was right"} with ${card}`;
  },

  draw: ({ card, run, lost }) => `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 120 90"
    font-family="sans-serif" text-anchor="middle">
    <rect width="120" height="90" fill="${lost ? "darkred" : "darkgreen"}"/>
    <rect x="40" y="8" width="40" height="56" rx="4" fill="white"/>
    <text x="60" y="45" font-size="24">${card || "?"}</text>
    <text x="60" y="80" font-size="9" fill="white">A run of ${run}</text>
  </svg>`,
});

function turnCard(deck: number[], random: Random): { card: number } {
  const card = random.pick(deck);
  deck.splice(deck.indexOf(card), 1);
  return { card };
}
