/** What things cost and pay, so that a player is told beforehand. What was really paid is only ever read from a receipt. */

import type { Board, Config, Player } from "umpire-web";
import { type ArcadeName, isOwn } from "./games.js";
import { paidNames } from "./pay_help.js";
import { counted, goods, readyTime, title } from "./wording.js";

let latest: Config | undefined;

export function rememberConfig(fetched: Config): void {
  latest = fetched;
}

/** The config for a new start, as of when the player was last fetched. A session that has begun has its own. */
export function config(): Config {
  if (!latest) throw new Error("a price was wanted before the player was fetched");
  return latest;
}

/** What starting a game now would mean. */
export interface Terms {
  cost: string;
  rewarded: boolean;
  /** What a rewarded play is worth, or how many are left. */
  reward: string;
  /** The day's rewarded plays that are left, or null if there is no limit. */
  playsLeft: number | null;
  /** Why it can't be started, and when it can. */
  blocked: string | undefined;
}

/** With a `challenge`, the start is one that enters it. */
export function termsOf(name: ArcadeName, player: Player, challenge?: Board): Terms {
  const playsLeft = playsLeftOf(name, player);
  const left = playsLeft === null ? "" : ` (${counted(playsLeft, "play")} left)`;
  const terms = { rewarded: playsLeft !== 0, playsLeft, blocked: obstacle(name, player, challenge) };
  if (name === "wind") return { ...terms, cost: "Free", reward: "Cash and a boost" };
  if (isOwn(name)) {
    const pays = paidNames(name, config()).map(title).join(", ") || "None";
    return { ...terms, cost: goods(costOf(name, player, challenge)) || "Free", reward: pays + left };
  }
  const cost = player.free_play ? "Today's free play" : `${config().energy.start_cost} energy`;
  return { ...terms, cost, reward: `Yes${left}` };
}

/** The rewarded plays that are left of all these games' limits. Those that share a limit count it once. */
export function totalPlaysLeft(names: ArcadeName[], player: Player): number {
  const hasOwnLimit = (name: ArcadeName) => typeof config().games[name]?.rewarded_plays === "number";
  const limits = new Map(
    names
      .filter((name) => playsLeftOf(name, player) !== null)
      .map((name) => [hasOwnLimit(name) ? name : "shared", playsLeftOf(name, player) ?? 0]),
  );
  return [...limits.values()].reduce((sum, left) => sum + left, 0);
}

function playsLeftOf(name: ArcadeName, player: Player): number | null {
  if (name === "wind") return null;
  if (!isOwn(name)) return player.rewarded_plays_left;
  // A game that the config doesn't mention pays nothing.
  const { rewarded_plays_left = 0 } = player.games?.[name] ?? {};
  return rewarded_plays_left;
}

function costOf(name: ArcadeName, player: Player, challenge: Board | undefined): Record<string, number> {
  const { energy = 0, cost = {} } = player.games?.[name] ?? {};
  const fee = Object.entries(challenge?.cost ?? {}).map(([asset, amount]) => [
    asset,
    amount + (cost[asset] ?? 0),
  ]);
  return { ...cost, ...Object.fromEntries(fee), ...(energy > 0 && { energy }) };
}

function obstacle(name: ArcadeName, player: Player, challenge: Board | undefined): string | undefined {
  if (player.frozen) return "This account is frozen";
  if (challenge?.attempts_left === 0) return "No attempts left";
  if (name === "wind")
    return player.wind_ready_at === null
      ? undefined
      : `Ready at ${playTime(name, player, player.wind_ready_at)}`;
  const { unlocks, games, energy } = config();
  const { level = 1, ...assets } = games[name]?.needs ?? {};
  const opensAt = name === "bubble" ? unlocks.bubble_level : level;
  if (player.level < opensAt) return `Opens at level ${opensAt}`;
  if (name === "rhythm" && player.songs.length === 0)
    return `Opens at level ${unlocks.songs["morning-munch"]}`;
  if (lacking(assets, player)) return `Opens once you have ${goods(assets)}`;
  if (!isOwn(name)) {
    // A new day brings a free play, which may come before the energy does.
    return player.free_play ? undefined : lackOfEnergy(name, player, energy.start_cost, player.day_resets_at);
  }
  const { energy: needed = 0, ...fee } = costOf(name, player, challenge);
  const short = lacking(fee, player);
  if (short) return `Not enough ${short}`;
  const readyAt = player.games?.[name]?.ready_at;
  return readyAt ? `Ready at ${playTime(name, player, readyAt)}` : lackOfEnergy(name, player, needed);
}

/** The first of these that the player has too little of. */
function lacking(amounts: Record<string, number>, player: Player): string | undefined {
  const held: Record<string, number> = {
    coins: player.coins,
    cash_cents: player.cash_cents,
    ...player.assets,
  };
  const name = Object.entries(amounts).find(([asset, amount]) => (held[asset] ?? 0) < amount)?.[0];
  return name?.replace("cash_cents", "cash");
}

function lackOfEnergy(name: ArcadeName, player: Player, cost: number, freeAt = Infinity): string | undefined {
  const missing = cost - player.energy;
  if (missing <= 0) return undefined;
  if (player.next_energy_at === null) return "Not enough energy";
  const enoughAt = player.next_energy_at + (missing - 1) * config().energy.regain_seconds * 1_000;
  return `Not enough energy. Next play at ${playTime(name, player, Math.min(enoughAt, freeAt))}`;
}

/** The time of a later play, and whether it will pay nothing. */
function playTime(name: ArcadeName, player: Player, instant: number): string {
  const isPractice = playsLeftOf(name, player) === 0 && instant < player.day_resets_at;
  return readyTime(instant) + (isPractice ? ", as practice" : "");
}
