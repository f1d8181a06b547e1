/**
 * The service's answers. Instants are Unix milliseconds.
 *
 * The fields come from the schemas. This file adds what a schema doesn't say: that a game's name decides its setup
 * and outcome, and that the service always writes a field that may be null.
 */

import type * as schema from "./generated/schemas.js";
import type { GameName, Ruling, Setups } from "./replay.js";

/** A session that has been started and paid for. */
export interface Started<G extends GameName = GameName>
  extends Omit<schema.StartAnswer, "game" | "setup" | "seed"> {
  game: G;
  setup: Setups[G];
  /** Absent for Wind. */
  seed?: string;
}

/** A session with no receipt yet. */
export interface Unsettled extends Started, Omit<schema.UnsettledSession, keyof Started> {}

/** Where a Wind Session stands after a move. */
export interface Move extends schema.MoveAnswer {}

export interface Reward extends schema.Reward {}

interface ReceiptOf<G extends GameName> extends Ruling<G>, Omit<schema.Receipt, keyof Ruling | "game"> {
  game: G;
}

/** The final word on a session. Testing its `game` narrows its `outcome`. */
export type Receipt<G extends GameName = GameName> = { [Name in G]: ReceiptOf<Name> }[G];

/** A player's wallet, caps and unlocks. */
export interface Player extends Required<schema.PlayerAnswer> {}
