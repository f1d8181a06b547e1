/** Tiles again, with a save: the player's best score, and how many games they have played. */

import { defineGame } from "umpire-web/rules";
import tiles from "./tiles.js";

export default defineGame({
  name: "ranked",
  inputs: tiles.inputs,
  save: { best: 0, plays: 0 },
  init: (start) => ({ ...tiles.init(start), toBeat: start.player.save.best }),
  check: (state, input) => tiles.check?.(state, input),
  apply: (state, input, context) => tiles.apply(state, input, context),
  over: (state) => tiles.over?.(state) ?? false,
  outcome: (state) => tiles.outcome(state),
  describe: (state, input) => tiles.describe?.(state, input) ?? "",
  draw: (state) => tiles.draw?.(state) ?? "",
  settle(save, { outcome: { score } }) {
    const record = score > save.best;
    save.best = Math.max(save.best, score);
    save.plays += 1;
    return { record };
  },
});
