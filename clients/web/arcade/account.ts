/** The logged-in player: their client, and the news that it has brought them. */

import { Client, type Player, UmpireError } from "umpire-web";
import { rememberConfig } from "./economy.js";
import type { ArcadeClient, ArcadeGame, ArcadeReceipt, OwnGames } from "./games.js";
import type { Login } from "./host.js";
import { RememberedSet } from "./preferences.js";

/** In your game, this is your own login, and it signs the player's token. */
export async function logIn(): Promise<Login> {
  const response = await fetch(`/login${location.search}`).catch((cause: unknown) => {
    throw new UmpireError("unreachable", "the login can't be reached", 0, { cause });
  });
  if (!response.ok) throw new UmpireError("unauthorized", `the login was refused: ${await response.text()}`);
  return response.json();
}

/** Fires `change` when a receipt or a refusal arrives. */
export class Account extends EventTarget {
  readonly client: ArcadeClient;
  readonly name: string;
  /** The last refusal of a game that was sent while no screen was waiting for it. */
  refusal: UmpireError | undefined;
  /** The player, as the ledger last gave them. */
  latest: Player | undefined;
  /** The sessions whose receipts the player hasn't seen, or whose rewards were still held when they did. */
  readonly unread: RememberedSet;
  /** Those of them whose rewards were held. A receipt doesn't tell a denied reward from none. */
  readonly onceHeld: RememberedSet;

  constructor(login: Login, onStop: (game: ArcadeGame) => void) {
    super();
    this.name = login.player;
    this.unread = new RememberedSet(`receipts ${login.player}`);
    this.onceHeld = new RememberedSet(`held ${login.player}`);
    let token: string | undefined = login.token;
    this.client = new Client<OwnGames>({
      url: login.url,
      player: login.player,
      build: "arcade",
      // The token is kept until the service refuses it. The client then asks again, and we log in again.
      token: async () => {
        token ??= (await logIn()).token;
        return token;
      },
      onUnauthorized: () => {
        token = undefined;
      },
      onReceipt: (receipt) => this.#keep(receipt),
      onError: (error) => this.report(error),
      onStop,
      sendWhenOver: true,
      ...(login.sandbox && { sandboxNow: Date.now }),
    });
  }

  /** The player, and with them the prices of the moment. */
  async player(): Promise<Player> {
    const [player, config] = await Promise.all([this.client.player(), this.client.config()]);
    rememberConfig(config);
    this.latest = player;
    return player;
  }

  markRead(session: string): void {
    this.unread.delete(session);
    this.onceHeld.delete(session);
  }

  /** A failure of storage isn't a refusal. Screens tell of that from `client.unsaved`. */
  report(error: unknown): void {
    if (!(error instanceof UmpireError)) {
      console.error(error);
      return;
    }
    this.refusal = error;
    this.dispatchEvent(new Event("change"));
  }

  #keep({ session, payment }: ArcadeReceipt): void {
    this.unread.add(session);
    if (payment === "held") this.onceHeld.add(session);
    this.dispatchEvent(new Event("change"));
  }
}
