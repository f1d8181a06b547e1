/** The choice of watch. */

import type { Player } from "umpire-web";
import { button, div, element, note } from "../dom.js";
import { config } from "../economy.js";
import type { View } from "../view.js";
import { dollars, title } from "../wording.js";
import { windCents } from "./worth.js";

export function chooseWatch(view: View, player: Player): Promise<string> {
  const cheapestFirst = Object.entries(config().wind.watches).sort(
    ([, one = 0], [, other = 0]) => one - other,
  );
  const watches = new Set([...cheapestFirst.map(([watch]) => watch), ...player.watches]);
  return view.ask("choose", (done) => [
    view.titleBar("Wind Session"),
    note("Choose a watch. Each point of tension adds a tenth to its pay."),
    ...[...watches].map((watch) => {
      const owned = player.watches.includes(watch);
      const cents = windCents(config().wind, watch, 0);
      const words = div(
        "words",
        element("b", "", title(watch)),
        cents !== undefined && element("small", "", `Pays from ${dollars(cents)}`),
        !owned && div("tag", "🔒 Not owned"),
      );
      return button("card", owned && (() => done(watch)), div("icon", "⌚"), words);
    }),
  ]);
}
