/** The arcade's games, as types: the built-in ones, and a studio's own. */

import type { AnyGame, AnyReceipt, AnyStarted, Client, Unfinished } from "umpire-web";
import type { TilesRules } from "./tiles/rules.js";

export interface OwnGames {
  tiles: TilesRules;
}

export type ArcadeClient = Client<OwnGames>;
export type ArcadeGame = AnyGame<OwnGames>;
export type ArcadeName = ArcadeGame["name"];
export type ArcadeReceipt = AnyReceipt<OwnGames>;
export type ArcadeStarted = AnyStarted<OwnGames>;
export type ArcadeUnfinished = Unfinished<OwnGames>;
