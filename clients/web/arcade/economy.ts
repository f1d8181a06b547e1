/** What things cost and pay, so that a player is told beforehand. What was really paid is only ever read from a receipt. */

import type { Config, Player } from "umpire-web";
import { type ArcadeName, isOwn } from "./games.js";
import { recall, remember } from "./preferences.js";
import { counted, readyTime } from "./wording.js";

const CONFIG_KEY = "arcade/config";
const PAYS = { tiles: "Tickets", saga: "Gems and tickets", cards: "Gems" };

/** It is kept, so that a saved game can be resumed while the service is down. */
export function rememberConfig(latest: Config): void {
  remember(CONFIG_KEY, JSON.stringify(latest));
}

/** The service's config, as of when the player was last fetched. That comes before any screen with a price. */
export function config(): Config {
  return JSON.parse(recall(CONFIG_KEY));
}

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
  if (isOwn(name)) {
    // A game that the config doesn't mention is free, and pays nothing.
    const { energy = 0, cost: fee = {}, rewarded_plays_left: left = 0 } = player.games?.[name] ?? {};
    const parts = Object.entries(fee).map(([asset, amount]) => counted(amount, asset.replace(/s$/, "")));
    if (energy > 0) parts.push(`${energy} energy`);
    const reward = left === null ? PAYS[name] : `${PAYS[name]} (${counted(left, "play")} left)`;
    return { cost: parts.join(" and ") || "Free", rewarded: left !== 0, reward, blocked };
  }
  const reward = `Yes (${counted(player.rewarded_plays_left, "play")} left)`;
  const cost = player.free_play ? "Today's free play" : `${config().energy.start_cost} energy`;
  return { cost, rewarded: player.rewarded_plays_left > 0, reward, blocked };
}

function obstacle(name: ArcadeName, player: Player): string | undefined {
  if (player.frozen) return "This account is frozen";
  if (name === "wind")
    return player.wind_ready_at === null ? undefined : `Ready at ${readyTime(player.wind_ready_at)}`;
  if (name === "rhythm" && player.songs.length === 0)
    return `Opens at level ${config().unlocks.songs["morning-munch"]}`;
  if (isOwn(name)) {
    const { energy = 0, cost = {}, ready_at = null } = player.games?.[name] ?? {};
    const lacking = Object.entries(cost).find(([asset, amount]) => (player.assets?.[asset] ?? 0) < amount);
    if (lacking) return `Not enough ${lacking[0]}`;
    return ready_at === null ? lackOfEnergy(player, energy) : `Ready at ${readyTime(ready_at)}`;
  }
  // A new day brings a free play, which may come before the energy does.
  return player.free_play
    ? undefined
    : lackOfEnergy(player, config().energy.start_cost, player.day_resets_at);
}

function lackOfEnergy(player: Player, cost: number, freeAt = Infinity): string | undefined {
  const lacking = cost - player.energy;
  if (lacking <= 0) return undefined;
  if (player.next_energy_at === null) return "Not enough energy";
  const enoughAt = player.next_energy_at + (lacking - 1) * config().energy.regain_seconds * 1_000;
  return `Not enough energy. Next play at ${readyTime(Math.min(enoughAt, freeAt))}`;
}

/** Undefined for a watch that the config doesn't have. */
export function windCents(watch: string, tension: number): number | undefined {
  const { watches, min_base_cents, base_seconds } = config().wind;
  const rate = watches[watch];
  if (rate === undefined) return undefined;
  return Math.round((Math.max(min_base_cents, base_seconds * rate) * (10 + tension)) / 10);
}

/** By how many percent the buff raises income. */
export function windBoost(tension: number): number {
  const { buff_base_percent, buff_percent_per_tension, buff_max_percent } = config().wind;
  return Math.min(buff_max_percent, buff_base_percent + buff_percent_per_tension * tension) - 100;
}
