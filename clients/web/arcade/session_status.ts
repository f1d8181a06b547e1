/** What every game's screens say about its session: whether it pays, when it ends, and whether it is saved. */

import type { BaseGame } from "umpire-web";
import { element, note } from "./dom.js";
import type { ArcadeClient, ArcadeStarted } from "./games.js";
import { deadlineTime } from "./wording.js";

export class SessionStatus {
  readonly started: ArcadeStarted;
  readonly #client: ArcadeClient;

  constructor(client: ArcadeClient, { started }: BaseGame) {
    if (!started) throw new Error("the arcade plays only games that the service has started");
    this.started = started as ArcadeStarted;
    this.#client = client;
  }

  /** Short enough for a corner of the game. */
  get tag(): string {
    return (this.started.rewarded ? "Rewarded" : "Practice") + (this.#isSaved ? "" : " · ⚠️ not saved");
  }

  /** In full, for a menu. */
  describe(): HTMLElement {
    const kind = this.started.rewarded ? "A rewarded play." : "Practice: it pays nothing.";
    const deadline = `Finish by ${deadlineTime(this.started.expires_at)}.`;
    if (this.#isSaved) return note(`${kind} ${deadline}`);
    return element(
      "p",
      "banner warning",
      `${kind} ${deadline} This device can't save it, so keep the page open.`,
    );
  }

  get #isSaved(): boolean {
    return !this.#client.unsaved.includes(this.started.session);
  }
}
