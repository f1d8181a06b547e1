import type { PlayerAtStart } from "./api.js";
import type { BaseGame, BaseOrigin, GameOptions } from "./base_game.js";
import { BubbleGame } from "./bubble.js";
import { rulesVersion } from "./engine.js";
import { UmpireError } from "./error.js";
import type { Origin } from "./game.js";
import { ModuleGame } from "./module_game.js";
import { type LoadedModule, loadModule, type ModuleSource } from "./module_source.js";
import { givenTo } from "./module_stand_in.js";
import type { NoGames, OwnName, SaveOf, SetupOf } from "./own_games.js";
import type { GameName, Setups } from "./replay.js";
import { RhythmGame } from "./rhythm.js";
import { commitment } from "./verify.js";
import { WindGame, type WindProgress } from "./wind.js";

/** Each game's class. */
export interface Games {
  rhythm: RhythmGame;
  bubble: BubbleGame;
  wind: WindGame;
}

/** Any built-in game, or one of `Own`. Testing its `name` narrows it. */
export type AnyGame<Own = NoGames> =
  Games[GameName] | { [Name in OwnName<Own>]: ModuleGame<Own[Name], Name> }[OwnName<Own>];

export interface Deal<G extends GameName> {
  game: G;
  /** 64 hex digits. */
  seed: string;
  setup: Setups[G];
  /** The newest, if left out. */
  rules?: number;
}

export interface ModuleDeal<Rules = unknown> {
  module: ModuleSource;
  /** 64 hex digits. */
  seed: string;
  /** `{}`, if left out. */
  setup?: SetupOf<Rules>;
  /** What the rules know of the player. Whatever is left out is as a new player has it. */
  player?: Partial<PlayerAtStart<Partial<SaveOf<Rules>>>>;
  /** The date, in days since 1970. 0, if left out. */
  day?: number;
  /** The version that its replay file names. 1, if left out. */
  rules?: number;
}

const CLASSES: { [G in GameName]: new (origin: Origin<G>, progress: WindProgress) => Games[G] } = {
  rhythm: RhythmGame,
  bubble: BubbleGame,
  wind: WindGame,
};

export const NOT_BEGUN: WindProgress = { time: 0, inputs: [] };

export function isBuiltIn(game: string): game is GameName {
  return Object.hasOwn(CLASSES, game);
}

/** Deals a game with no service, for tutorials and tests. It can be verified, but not submitted. */
export function createGame<Rules = unknown>(
  deal: ModuleDeal<Rules>,
  options?: GameOptions,
): Promise<ModuleGame<Rules>>;
export function createGame<G extends GameName>(deal: Deal<G>, options?: GameOptions): Promise<Games[G]>;
export async function createGame(
  deal: Deal<GameName> | ModuleDeal,
  options: GameOptions = {},
): Promise<BaseGame> {
  const newest = await rulesVersion();
  const { seed } = deal;
  if (seed === undefined) throw new UmpireError("malformed", "a game needs a `seed` of 64 hex digits");
  if ("module" in deal) {
    const module = await loadModule(deal.module);
    const { manifest } = module;
    const { setup = {}, rules = 1, player, day } = deal;
    const given = (player !== undefined || day !== undefined) && givenTo(manifest, player, day);
    // The command-line tools make the same hidden seed for a replay file that names none.
    const hiddenSeed = await commitment(seed);
    const origin = { ...options, ...given, game: manifest.name, seed, hiddenSeed, setup, rules };
    return construct(origin, NOT_BEGUN, module);
  }
  const { game, setup, rules = newest } = deal;
  return construct({ ...options, game, seed, setup, rules }, NOT_BEGUN);
}

/** The engine must be loaded. Without a `module`, the game is a built-in one. */
export function construct(origin: BaseOrigin, progress: WindProgress, module?: LoadedModule): BaseGame {
  if (module) return new ModuleGame(origin as BaseOrigin<string, SetupOf<unknown>>, progress, module);
  if (isBuiltIn(origin.game)) return constructBuiltIn(origin as Origin<GameName>, progress);
  const known = Object.keys(CLASSES).join(", ");
  throw new UmpireError(
    "malformed",
    `unknown game "${origin.game}": expected one of ${known}, or a \`module\``,
  );
}

function constructBuiltIn<G extends GameName>(origin: Origin<G>, progress: WindProgress): Games[G] {
  return new CLASSES[origin.game](origin, progress);
}
