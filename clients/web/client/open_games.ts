/** The games that are open in this client, and the rule that a session has one player at a time. */

import type { StartedGame } from "./api.js";
import type { BaseGame, GameOptions, Progress, StopCause } from "./base_game.js";
import { inputCount } from "./chunks.js";
import { msLeft } from "./deadlines.js";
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

/** What the open games need of their client. */
interface Owner {
  store: Store;
  locks: TabLocks;
  now: () => number;
  move: <Answer>(session: string, body: object, tries: number, leaving: AbortSignal) => Promise<Answer>;
  onStop: (game: BaseGame) => void;
  /** Puts a game that is over in the outbox. Without it, such a game waits for `submit`. */
  send: ((game: BaseGame, started: StartedGame) => void) | undefined;
}

/**
 * The game that was opened last has the session. A tab that loses one hears of it from its lock. Where there are no
 * locks, it finds out from the storage before its next write.
 */
export class OpenGames {
  readonly #games = new Map<string, { game: BaseGame; leaving: AbortController }>();
  readonly #owner: Owner;

  constructor(owner: Owner) {
    this.#owner = owner;
  }

  get(session: string): BaseGame | undefined {
    return this.#games.get(session)?.game;
  }

  /** Deals a session's game at its saved progress, and takes the session from whichever game had it. */
  open(save: Save & WindProgress, { knownHere, module, audioOffsetMs = 0 }: OpenOptions): BaseGame {
    const { store, locks, now, move, send } = this.#owner;
    const { started, config, clock_ahead_ms = 0 } = save;
    const { session } = started;
    const opening = (save.opening ?? 0) + 1;
    const unchanging = {
      started,
      config,
      opening,
      clock_ahead_ms,
      ...(module?.hash && { module: module.hash }),
    };
    let inputsWritten = 0;
    let isSent = false;
    const write = (progress: Progress) => {
      const { inputs, pending } = progress;
      // A mere look at another device's session leaves no save, so it still shows as begun elsewhere.
      if (!knownHere && inputs.length === 0 && !pending) return;
      store.set("playing", session, { ...unchanging, ...progress, has_winnings: game.hasWinnings });
      inputsWritten = inputs.length;
    };

    const game = construct({ ...started, audioOffsetMs, started, config }, save, module);
    const earlier = this.get(session);
    if (earlier) this.stop(earlier, "taken");
    const leaving = new AbortController();
    this.#games.set(session, { game, leaving });
    locks.take("playing", session, () => this.stop(game, "taken"));
    write(game.progress);
    game.connect({
      move: (body, tries) => move(session, body, tries, leaving.signal),
      // The game stays open, so its deadline is met without playing its log again.
      onLogFull: () => this.#announceStop(game),
      // Later, so that a game's own call is complete, and so that a `submit` that follows it goes first.
      onOver: () =>
        queueMicrotask(() => {
          if (!send || game.finished || game.stopped === "taken") return;
          send(game, started);
          isSent = true;
        }),
      isExpired: () => msLeft(save, now()) < 0,
      save: (progress) => {
        // The receipt removes the save, and a clock that runs on must not bring it back.
        if (isSent) return;
        const stored = store.head(session);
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
      this.#owner.locks.release("playing", session);
      open.leaving.abort();
    }
  }

  releaseAll(): void {
    this.#games.clear();
    this.#owner.locks.releaseAll();
  }

  #announceStop(game: BaseGame): void {
    // Later, so that the listener never runs in the middle of a game's or the client's own call.
    queueMicrotask(() => this.#owner.onStop(game));
  }
}
