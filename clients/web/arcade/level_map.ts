/** The level map: a winding path, twenty levels a page. */

import { button, type Child, div, element, fill, labelled } from "./dom.js";
import type { View } from "./view.js";
import { stars } from "./wording.js";

const ACROSS = 4;
const PER_WORLD = 20;

export function levelMap(
  view: View,
  lastLevel: number,
  openLevel: number,
  best: Record<string, number>,
  ...remarks: Child[]
): Promise<number> {
  return view.ask("map", (done) => {
    const path = div("path");
    const pager = div("bar");
    const turnTo = (world: number) => {
      const stops = Array.from({ length: PER_WORLD }, (_, index) => {
        const level = world * PER_WORLD + index + 1;
        const open = level <= openLevel;
        const node = button(
          level === openLevel ? "round primary" : "round",
          open && (() => done(level)),
          `${level}`,
        );
        // The path climbs from the bottom, and turns back at the end of each row.
        const row = Math.floor(index / ACROSS);
        const step = index % ACROSS;
        const onward = index === PER_WORLD - 1 ? "" : step === ACROSS - 1 ? "up" : row % 2 ? "left" : "right";
        const stop = div(
          `stop ${onward}`,
          labelled(`Level ${level}`, node),
          div("stars", open ? stars(best[level] ?? 0) : "🔒"),
        );
        stop.style.gridArea = `${PER_WORLD / ACROSS - row} / ${row % 2 ? ACROSS - step : step + 1}`;
        return stop;
      });
      fill(path, ...stops);
      fill(
        pager,
        labelled("Previous world", button("round", world > 0 && (() => turnTo(world - 1)), "‹")),
        element("b", "", `World ${world + 1}`),
        labelled(
          "Next world",
          button("round", (world + 1) * PER_WORLD < lastLevel && (() => turnTo(world + 1)), "›"),
        ),
      );
    };
    turnTo(Math.floor((openLevel - 1) / PER_WORLD));
    return [view.titleBar("Choose a level"), ...remarks, path, pager];
  });
}
