/** What the arcade's service needs in order to offer a studio's own games. */

import { BOARDS_CONFIG } from "./boards/config.js";
import { CARDS_CONFIG } from "./cards/rules.js";
import { SAGA_CONFIG } from "./saga/rules.js";
import { TILES_CONFIG } from "./tiles/rules.js";

export const OWN_GAMES = {
  config: TILES_CONFIG + SAGA_CONFIG + CARDS_CONFIG + BOARDS_CONFIG,
  /** Enough to try a booster, a continue and a few hands of cards. */
  gift: { booster: 2, gems: 10, tickets: 5 },
};
