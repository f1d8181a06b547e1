/** Saga's level map, as the player's save has it, and the choice of a booster. */

import { element } from "../dom.js";
import type { ArcadePlayer } from "../games.js";
import { levelMap } from "../level_map.js";
import type { View } from "../view.js";
import { SAGA_LEVELS } from "./rules.js";

export async function chooseLevel(
  view: View,
  player: ArcadePlayer,
): Promise<{ level: number; booster: boolean }> {
  const digits = [...(player.games?.saga?.save?.stars ?? "")];
  const best = Object.fromEntries(digits.map((digit, index) => [index + 1, Number(digit)]));
  const owned = player.assets?.booster ?? 0;
  const toggle = Object.assign(element("input", ""), { type: "checkbox", disabled: owned < 1 });
  const offer = element("label", "", `🚀 Use a booster (you have ${owned})`, toggle);
  const level = await levelMap(view, SAGA_LEVELS, Math.min(digits.length + 1, SAGA_LEVELS), best, offer);
  return { level, booster: toggle.checked };
}
