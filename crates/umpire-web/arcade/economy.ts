/**
 * What things cost and pay, so that a player is told beforehand. The figures are the service's default config, and a
 * test holds them to it. What was really paid is only ever read from a receipt.
 */

import type { Player } from "umpire-web";
import type { ArcadeName } from "./games.js";
import { counted, readyTime } from "./wording.js";

/** In the shape that `umpire config --json` prints. */
export const CONFIG = {
  energy: { start_cost: 10, regain_seconds: 1_800 },
  unlocks: {
    ember_completions: 10,
    songs: { "morning-munch": 5, "snack-time": 5, "dinner-dance": 7, "feast-frenzy": 10 },
    pets: { munchlet: 1, grib: 1, plompo: 1, fizz: 10, chomper: 20, whisp: 25, luxe: 30 },
  },
  rhythm: { bronze: { coins: 3 }, silver: { coins: 6 }, gold: { coins: 10 }, rainbow: { coins: 15 } },
  bubble: { coins: [5, 10, 20], first_clear: [5, 10, 15] },
  wind: {
    min_base_cents: 1_000,
    base_seconds: 10,
    buff_seconds: 60,
    cooldown_seconds: 120,
    buff_base_percent: 105,
    buff_percent_per_tension: 2,
    buff_max_percent: 125,
    watches: { starter: 6, classic: 36, chronograph: 185, tourbillon: 980 } as Record<string, number>,
  },
} as const;

/** What starting a game now would mean. */
export interface Terms {
  cost: string;
  rewarded: boolean;
  /** What a rewarded play is worth, or how many are left. */
  reward: string;
  /** Why it can't be started, and when it can. */
  blocked: string | undefined;
}

export function termsOf(name: ArcadeName, player: Player): Terms {
  const blocked = obstacle(name, player);
  if (name === "wind") return { cost: "Free", rewarded: true, reward: "Cash and a boost", blocked };
  if (name === "tiles") {
    // A game that the config doesn't mention is free, and pays nothing.
    const { energy = 0, rewarded_plays_left: left = 0 } = player.games?.[name] ?? {};
    const reward = left === null ? "Tickets" : `Tickets (${counted(left, "play")} left)`;
    return { cost: energy > 0 ? `${energy} energy` : "Free", rewarded: left !== 0, reward, blocked };
  }
  const reward = `Yes (${counted(player.rewarded_plays_left, "play")} left)`;
  const cost = player.free_play ? "Today's free play" : `${CONFIG.energy.start_cost} energy`;
  return { cost, rewarded: player.rewarded_plays_left > 0, reward, blocked };
}

function obstacle(name: ArcadeName, player: Player): string | undefined {
  if (player.frozen) return "This account is frozen";
  if (name === "wind")
    return player.wind_ready_at === null ? undefined : `Ready at ${readyTime(player.wind_ready_at)}`;
  if (name === "rhythm" && player.songs.length === 0)
    return `Opens at level ${CONFIG.unlocks.songs["morning-munch"]}`;
  if (name === "tiles") {
    const { energy = 0, ready_at = null } = player.games?.[name] ?? {};
    return ready_at === null ? lackOfEnergy(player, energy) : `Ready at ${readyTime(ready_at)}`;
  }
  // A new day brings a free play, which may come before the energy does.
  return player.free_play ? undefined : lackOfEnergy(player, CONFIG.energy.start_cost, player.day_resets_at);
}

function lackOfEnergy(player: Player, cost: number, freeAt = Infinity): string | undefined {
  const lacking = cost - player.energy;
  if (lacking <= 0) return undefined;
  if (player.next_energy_at === null) return "Not enough energy";
  const enoughAt = player.next_energy_at + (lacking - 1) * CONFIG.energy.regain_seconds * 1_000;
  return `Not enough energy. Next play at ${readyTime(Math.min(enoughAt, freeAt))}`;
}

/** Undefined for a watch that the default config doesn't have. */
export function windCents(watch: string, tension: number): number | undefined {
  const { watches, min_base_cents, base_seconds } = CONFIG.wind;
  const rate = watches[watch];
  if (rate === undefined) return undefined;
  return Math.round((Math.max(min_base_cents, base_seconds * rate) * (10 + tension)) / 10);
}

/** By how many percent the buff raises income. */
export function windBoost(tension: number): number {
  const { buff_base_percent, buff_percent_per_tension, buff_max_percent } = CONFIG.wind;
  return Math.min(buff_max_percent, buff_base_percent + buff_percent_per_tension * tension) - 100;
}
