/** The arcade's games: the built-in ones, and a studio's own. */

import type { AnyGame, AnyReceipt, AnyStarted, Client, Player, Unfinished } from "umpire-web";
import type { CardsRules } from "./cards/rules.js";
import type { SagaRules } from "./saga/rules.js";
import type { TilesRules } from "./tiles/rules.js";

export interface OwnGames {
  tiles: TilesRules;
  saga: SagaRules;
  cards: CardsRules;
}

export const OWN_NAMES: readonly string[] = ["tiles", "saga", "cards"] satisfies (keyof OwnGames)[];

export function isOwn(name: string): name is keyof OwnGames {
  return OWN_NAMES.includes(name);
}

export type ArcadeClient = Client<OwnGames>;
export type ArcadeGame = AnyGame<OwnGames>;
export type ArcadeName = ArcadeGame["name"];
export type ArcadePlayer = Player<OwnGames>;
export type ArcadeReceipt = AnyReceipt<OwnGames>;
export type ArcadeStarted = AnyStarted<OwnGames>;
export type ArcadeUnfinished = Unfinished<OwnGames>;
