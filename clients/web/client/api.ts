/**
 * The service's answers. Instants are Unix milliseconds.
 *
 * The fields come from the schemas. This file adds what a schema doesn't say: that a game's name decides its setup
 * and outcome, and that the service always writes a field that may be null.
 */

import type { Logged } from "./base_game.js";
import type * as schema from "./generated/schemas.js";
import type { NoGames, OwnName, SaveOf } from "./own_games.js";
import type { GameName, Ruling, Setups } from "./replay.js";

/** What a game's rules know of the player. `assets` has those that they read. */
export interface PlayerAtStart<Save = object> extends Required<Omit<schema.KnownPlayer, "save">> {
  save: Save;
}

/** What a start tells a studio's own game, if its `init` looks. `day` is the date, in days since 1970. */
export interface Given {
  player: PlayerAtStart;
  day: number;
}

/** A session that has been started and paid for, of any game: built in or a studio's own. */
export interface StartedGame<Name extends string = string, Setup = object>
  extends Omit<schema.StartAnswer, "game" | "setup" | "seed" | keyof Given>,
    Partial<Given> {
  game: Name;
  setup: Setup;
  /** Absent for Wind. */
  seed?: string;
}

/** A session of a built-in game that has been started and paid for. */
export interface Started<G extends GameName = GameName> extends StartedGame<G, Setups[G]> {}

/** A session with no receipt yet. */
export interface Unsettled extends Started, Omit<schema.UnsettledSession, keyof Started | "inputs"> {
  /** The committed log of a studio's own game, once it has an online input. */
  inputs?: Logged[];
}

/** Where a Wind Session stands after a move. */
export interface Move extends schema.MoveAnswer {}

export interface Reward extends schema.Reward {}

interface ReceiptOf<G extends GameName> extends Ruling<G>, Omit<schema.Receipt, keyof Ruling | "game"> {
  game: G;
}

/** The final word on a session. Testing its `game` narrows its `outcome`. */
export type Receipt<G extends GameName = GameName> = { [Name in G]: ReceiptOf<Name> }[G];

/** Where a player stands with one of a studio's own games. */
export interface GameStanding<Save = object>
  extends Required<Omit<schema.GameStanding, "cost" | "prices" | "save">>,
    Pick<schema.GameStanding, "cost" | "prices"> {
  /** Absent if the game's rules keep no save. */
  save?: Save;
}

/**
 * A player's wallet, caps and unlocks. `assets` and `games` are absent if the service is older than they are. The fields
 * of a built-in game, such as `pets`, are absent if that game is off and the player has nothing of it.
 */
export interface Player<Own = NoGames>
  extends Required<Omit<schema.PlayerAnswer, "assets" | "games" | "frozen_until">>,
    Pick<schema.PlayerAnswer, "assets" | "frozen_until"> {
  /** For each of the studio's own games that the config has. */
  games?: { [Name in OwnName<Own>]?: GameStanding<SaveOf<Own[Name]>> } & Record<string, GameStanding>;
}

type BuiltInKeys = "rhythm" | "food" | "bubble" | "wind";

/** The costs, caps, rewards and unlocks that are in force. The keys of a built-in game that is off are absent. */
export interface Config
  extends Omit<schema.ConfigAnswer, BuiltInKeys | "unlocks">,
    Required<Pick<schema.ConfigAnswer, BuiltInKeys>> {
  unlocks: Required<schema.Unlocks>;
}

/** A leaderboard in its present period, with the player's `attempts_left`. */
export interface Board extends Required<schema.ListedBoard> {}

/** One row of a board. Staff's have more fields. */
export interface BoardEntry extends schema.BoardEntry {}

/** Part of a board, in one period. The player's own row is the one with the `session` of `me`. */
export interface BoardPage extends Required<schema.BoardPage> {}

/** One version of a studio's own game. */
export interface PublishedGame extends Omit<schema.PublishedGame, "note"> {}
