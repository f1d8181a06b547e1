/** What every game's screens say about its session: whether it pays, when it ends, and whether it is saved. */

import type { BaseGame, Config } from "umpire-web";
import { element, note } from "./dom.js";
import type { ArcadeClient, ArcadeStarted } from "./games.js";
import { deadlineTime } from "./wording.js";

export class SessionStatus {
  readonly started: ArcadeStarted;
  readonly #client: ArcadeClient;
  readonly #game: BaseGame;

  constructor(client: ArcadeClient, game: BaseGame) {
    if (!game.started) throw new Error("the arcade plays only games that the service has started");
    this.started = game.started as ArcadeStarted;
    this.#client = client;
    this.#game = game;
  }

  /** The session's own config. Undefined if it will pay nothing, or if this device doesn't know what. */
  get paysBy(): Config | undefined {
    return this.started.rewarded && !this.#game.expired ? this.#game.config : undefined;
  }

  /** Short enough for a corner of the game. */
  get tag(): string {
    const kind = this.#game.expired ? "Too late to count" : this.started.rewarded ? "Rewarded" : "Practice";
    return kind + (this.#isSaved ? "" : " · ⚠️ not saved");
  }

  /** In full, for a menu. */
  describe(): HTMLElement {
    const deadline = deadlineTime(this.started.expires_at);
    const kind = this.started.rewarded ? "A rewarded play." : "Practice: it pays nothing.";
    // A challenge ends before its sessions do, and a start doesn't say when.
    const finish = this.started.board
      ? "To be ranked, finish before the challenge ends."
      : `Finish by ${deadline}.`;
    const terms = this.#game.over ? kind : `${kind} ${finish}`;
    if (this.#game.expired && !this.#game.over) {
      return element(
        "p",
        "banner warning",
        `This game's time ran out at ${deadline}, so it no longer counts.`,
      );
    }
    if (this.#isSaved) return note(terms);
    return element("p", "banner warning", `${terms} This device can't save it, so keep the page open.`);
  }

  get #isSaved(): boolean {
    return !this.#client.unsaved.includes(this.started.session);
  }
}
