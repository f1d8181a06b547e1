/** The games that are open in this client, and the rule that a session has one player at a time. */

import type { BaseGame, GameOptions, Progress, StopCause } from "./base_game.js";
import { inputCount } from "./chunks.js";
import { construct } from "./deal.js";
import type { LoadedModule } from "./module_source.js";
import type { Save, Store } from "./store.js";
import type { TabLocks } from "./tab_locks.js";
import type { WindProgress } from "./wind.js";

interface OpenOptions extends GameOptions {
  /** Whether this device started the session, or has a save of it. */
  knownHere: boolean;
  /** Undefined for a built-in game. */
  module: LoadedModule | undefined;
}

type CommitMove = <Answer>(
  session: string,
  body: object,
  tries: number,
  leaving: AbortSignal,
) => Promise<Answer>;

/**
 * The game that was opened last has the session. A tab that loses one hears of it from its lock. Where there are no
 * locks, it finds out from the storage before its next write.
 */
export class OpenGames {
  readonly #games = new Map<string, { game: BaseGame; leaving: AbortController }>();
  readonly #store: Store;
  readonly #locks: TabLocks;
  readonly #move: CommitMove;
  readonly #onStop: (game: BaseGame) => void;

  constructor(store: Store, locks: TabLocks, move: CommitMove, onStop: (game: BaseGame) => void) {
    this.#store = store;
    this.#locks = locks;
    this.#move = move;
    this.#onStop = onStop;
  }

  get(session: string): BaseGame | undefined {
    return this.#games.get(session)?.game;
  }

  /** Deals a session's game at its saved progress, and takes the session from whichever game had it. */
  open(save: Save & WindProgress, { knownHere, module, audioOffsetMs = 0 }: OpenOptions): BaseGame {
    const { started, clock_ahead_ms = 0 } = save;
    const { session } = started;
    const opening = (save.opening ?? 0) + 1;
    const unchanging = { started, opening, clock_ahead_ms, ...(module?.hash && { module: module.hash }) };
    let inputsWritten = 0;
    const write = (progress: Progress) => {
      const { inputs, pending } = progress;
      // A mere look at another device's session leaves no save, so it still shows as begun elsewhere.
      if (!knownHere && inputs.length === 0 && !pending) return;
      this.#store.set("playing", session, { ...unchanging, ...progress });
      inputsWritten = inputs.length;
    };

    const game = construct({ ...started, audioOffsetMs, started }, save, module);
    const earlier = this.get(session);
    if (earlier) this.stop(earlier, "taken");
    const leaving = new AbortController();
    this.#games.set(session, { game, leaving });
    this.#locks.take("playing", session, () => this.stop(game, "taken"));
    write(game.progress);
    game.connect({
      move: (body, tries) => this.#move(session, body, tries, leaving.signal),
      // The game stays open, so its deadline is met without playing its log again.
      onLogFull: () => this.#announceStop(game),
      save: (progress) => {
        const stored = this.#store.head(session);
        // The first release counted no openings, so a tab that still runs it is known only by its longer log.
        const overtaken = stored && ((stored.opening ?? 0) > opening || inputCount(stored) > inputsWritten);
        if (overtaken) this.stop(game, "taken");
        else write(progress);
      },
    });
    return game;
  }

  stop(game: BaseGame, cause: StopCause): void {
    if (game.stopped) return;
    game.stop(cause);
    this.release(game);
    this.#announceStop(game);
  }

  /** Frees the game's session for other tabs, and stops waiting for any move of its. */
  release(game: BaseGame): void {
    for (const [session, open] of this.#games) {
      if (open.game !== game) continue;
      this.#games.delete(session);
      this.#locks.release("playing", session);
      open.leaving.abort();
    }
  }

  releaseAll(): void {
    this.#games.clear();
    this.#locks.releaseAll();
  }

  #announceStop(game: BaseGame): void {
    // Later, so that the listener never runs in the middle of a game's or the client's own call.
    queueMicrotask(() => this.#onStop(game));
  }
}
