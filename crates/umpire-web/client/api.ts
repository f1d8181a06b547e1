/**
 * The service's answers. Instants are Unix milliseconds.
 *
 * The fields come from the schemas. This file adds what a schema doesn't say: that a game's name decides its setup
 * and outcome, and that the service always writes a field that may be null.
 */

import type * as schema from "./generated/schemas.js";
import type { GameName, Ruling, Setups } from "./replay.js";

/** A session that has been started and paid for, of any game: built in or a studio's own. */
export interface StartedGame<Name extends string = string, Setup = object>
  extends Omit<schema.StartAnswer, "game" | "setup" | "seed"> {
  game: Name;
  setup: Setup;
  /** Absent for Wind. */
  seed?: string;
}

/** A session of a built-in game that has been started and paid for. */
export interface Started<G extends GameName = GameName> extends StartedGame<G, Setups[G]> {}

/** A session with no receipt yet. */
export interface Unsettled extends Started, Omit<schema.UnsettledSession, keyof Started> {}

/** Where a Wind Session stands after a move. */
export interface Move extends schema.MoveAnswer {}

export interface Reward extends Omit<schema.Reward, "assets"> {
  assets?: Record<string, number>;
}

interface ReceiptOf<G extends GameName>
  extends Ruling<G>,
    Omit<schema.Receipt, keyof Ruling | "game" | "reward"> {
  game: G;
  reward: Reward;
}

/** The final word on a session. Testing its `game` narrows its `outcome`. */
export type Receipt<G extends GameName = GameName> = { [Name in G]: ReceiptOf<Name> }[G];

/** A player's wallet, caps and unlocks. */
export interface Player extends Required<schema.PlayerAnswer> {
  assets?: Record<string, number>;
  games?: Record<string, { energy: number; rewarded_plays_left: number | null; ready_at: number | null }>;
}

/** One version of a studio's game. */
export interface PublishedGame {
  game: string;
  rules: number;
  module: string;
  runtime: "javascript" | "webassembly";
  bytes: number;
  published_at: number;
}
