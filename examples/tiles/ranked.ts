/** Tiles again, with a save: the player's best score, and how many games they have played. */

import { defineGame } from "umpire-web/rules";
import tiles from "./tiles.js";

const { inputs, check, apply, over, outcome } = tiles;

export default defineGame({
  name: "ranked",
  inputs,
  save: { best: 0, plays: 0 },
  init: (start) => ({ ...tiles.init(start), toBeat: start.player.save.best }),
  check,
  apply,
  over,
  outcome,
  settle(save, { outcome: { score } }) {
    const record = score > save.best;
    save.best = Math.max(save.best, score);
    save.plays += 1;
    return { record };
  },
});
