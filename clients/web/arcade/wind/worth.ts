/** What a Wind Session is worth, as docs/economy.md lays down. */

import type { Config } from "umpire-web";

type WindConfig = Config["wind"];

/** Undefined for a watch that the config doesn't have. */
export function windCents(wind: WindConfig, watch: string, tension: number): number | undefined {
  const rate = wind.watches[watch];
  if (rate === undefined) return undefined;
  return Math.round((Math.max(wind.min_base_cents, wind.base_seconds * rate) * (10 + tension)) / 10);
}

/** By how many percent the buff raises income. */
export function windBoost(wind: WindConfig, tension: number): number {
  return (
    Math.min(wind.buff_max_percent, wind.buff_base_percent + wind.buff_percent_per_tension * tension) - 100
  );
}

/** A session that arrives after this gets no buff. */
export function boostDeadline(wind: WindConfig, startedAt: number): number {
  return startedAt + 1_000 * (wind.buff_seconds + wind.cooldown_seconds);
}
