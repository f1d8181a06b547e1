import { BubbleGame } from "./bubble.js";
import { rulesVersion } from "./engine.js";
import { UmpireError } from "./error.js";
import type { GameOptions, Origin } from "./game.js";
import type { GameName, Setups } from "./replay.js";
import { RhythmGame } from "./rhythm.js";
import { WindGame, type WindProgress } from "./wind.js";

/** Each game's class. */
export interface Games {
  rhythm: RhythmGame;
  bubble: BubbleGame;
  wind: WindGame;
}

/** Any game. Testing its `name` narrows it. */
export type AnyGame = Games[GameName];

export interface Deal<G extends GameName> {
  game: G;
  /** 64 hex digits. */
  seed: string;
  setup: Setups[G];
  /** The newest, if left out. */
  rules?: number;
}

const CLASSES: { [G in GameName]: new (origin: Origin<G>, progress: WindProgress) => Games[G] } = {
  rhythm: RhythmGame,
  bubble: BubbleGame,
  wind: WindGame,
};

export const NOT_BEGUN: WindProgress = { time: 0, inputs: [] };

/** Deals a game with no service, for tutorials and tests. It can be verified, but not submitted. */
export async function createGame<G extends GameName>(
  deal: Deal<G>,
  options: GameOptions = {},
): Promise<Games[G]> {
  const newest = await rulesVersion();
  const { game, seed, setup, rules = newest } = deal;
  if (seed === undefined) throw new UmpireError("malformed", "a game needs a `seed` of 64 hex digits");
  return construct({ ...options, game, seed, setup, rules }, NOT_BEGUN);
}

/** The engine must be loaded. */
export function construct<G extends GameName>(origin: Origin<G>, progress: WindProgress): Games[G] {
  if (!Object.hasOwn(CLASSES, origin.game)) {
    const known = Object.keys(CLASSES).join(", ");
    throw new UmpireError("malformed", `unknown game "${origin.game}": expected one of ${known}`);
  }
  return new CLASSES[origin.game](origin, progress);
}
