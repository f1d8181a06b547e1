/** A game whose one input is as long as an input can be. */

import { defineGame } from "umpire-web/rules";

export const LONG_NAMES = [..."abcdef"].map((letter) => letter.repeat(32));
const ANY = [Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER] as const;

export default defineGame({
  name: "wordy",
  inputs: { say: Object.fromEntries(LONG_NAMES.map((name) => [name, ANY])) },
  init: () => ({ said: 0 }),
  apply(state) {
    state.said += 1;
  },
  outcome: (state) => ({ score: state.said }),
});
