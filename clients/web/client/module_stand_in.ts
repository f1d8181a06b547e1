/** Does the service's part for a module's game that has no service. A real session's hidden seed never comes here. */

import type { Given, PlayerAtStart } from "./api.js";
import type { Logged } from "./base_game.js";
import { messageOf, UmpireError } from "./error.js";
import { streamKey } from "./module_engine.js";
import { type Manifest, sortedJson } from "./module_play.js";
import type { LoadedModule } from "./module_source.js";

/** What `init` is given. Whatever is left out is as a new player has it. */
export function givenTo(manifest: Manifest, player: Partial<PlayerAtStart> = {}, day = 0): Given {
  const save = manifest.save ? { ...manifest.save, ...player.save } : {};
  const assets = Object.fromEntries((manifest.reads ?? []).map((name) => [name, player.assets?.[name] ?? 0]));
  return { player: { save, level: player.level ?? 1, assets }, day };
}

/** The reply to the online input that ends a log. */
export function replyTo(log: Logged[], module: LoadedModule, setup: object, hiddenSeed: string): unknown {
  const inputs = log.filter((input) => module.manifest.dealer?.includes(input.do));
  if (inputs.at(-1) !== log.at(-1)) return null;
  const request = sortedJson({ setup, inputs, from: inputs.length - 1 });
  try {
    const dealer = module.makeInstance(streamKey(hiddenSeed, "rules/dealer"));
    return JSON.parse(dealer.deal?.(request) ?? "")[0];
  } catch (cause) {
    const message = `the dealer of ${module.manifest.name} failed: ${messageOf(cause)}`;
    throw new UmpireError("rules_fault", message, 0, { cause });
  }
}
