/** Sends what a player has won in a game that they never finished, before its ticket ends or failing that after. */

import type { BaseGame } from "./base_game.js";
import { type Signals, throwIfCancelled } from "./cancellation.js";
import type { Urgency } from "./deadlines.js";
import { construct } from "./deal.js";
import type { Http } from "./http.js";
import type { OpenGames } from "./open_games.js";
import { lookUp, reconcile, standingOfSteadyEnd } from "./recovery.js";
import type { RulesLoader } from "./rules_loader.js";
import type { Store } from "./store.js";
import type { TabLocks } from "./tab_locks.js";

export interface RescueContext {
  http: Http;
  store: Store;
  locks: TabLocks;
  games: OpenGames;
  loader: RulesLoader;
  signals: Signals;
  submit: (game: BaseGame) => Promise<unknown>;
}

/**
 * Gives false if the session must be left to another tab or call for now.
 *
 * A game with nothing won is never sent. That would settle the session, and another device may hold wins in it.
 */
export async function rescue(context: RescueContext, session: string, urgency: Urgency): Promise<boolean> {
  const { http, store, locks, games, loader, signals, submit } = context;
  const open = games.get(session);
  if (open) {
    // The player has made this input, and its answer may end the game.
    while (open.unanswered) await open.awaitAnswer();
    if (!open.hasWinnings) return true;
    open.runOut();
    const receipt = submit(open);
    games.stop(open, "deadline");
    await receipt;
    return true;
  }

  // The tab that is playing goes first. It may be frozen, so this one doesn't wait to the end.
  if (urgency === "due" && (await locks.heldElsewhere("playing", session))) return false;
  if (await locks.heldElsewhere("unsaved", session)) return false;
  const standing = await lookUp(http, store, session, signals).catch((error: unknown) => {
    const assumed = http.mayPass(error) && standingOfSteadyEnd(store.get("playing", session));
    if (!assumed) throw error;
    return assumed;
  });
  const hash = store.head(session)?.module;
  const module = "started" in standing ? await loader.forSession(standing.started, hash, signals) : undefined;
  throwIfCancelled(signals);
  const saved = store.get("playing", session);
  if (!saved || games.get(session) || store.get("outbox", session)) return false;

  if ("started" in standing) {
    const save = reconcile(standing, saved);
    // Submitting would hold the session open here for as long as the service is away, out of the player's sight.
    if (save.pending && standing.isAssumed) return false;
    if (construct(save.started, save, module).hasWinnings) {
      const game = games.open(save, { knownHere: true, module });
      game.runOut();
      await submit(game);
      return true;
    }
  }
  if (standing.status !== "open") store.delete("playing", session);
  return true;
}
