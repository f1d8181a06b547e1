/** Requests about leaderboards. */

import type { Given } from "./api.js";
import type { BaseGame, GameOptions, Logged } from "./base_game.js";
import type { Signals } from "./cancellation.js";
import { construct, NOT_BEGUN } from "./deal.js";
import type { BoardReplay } from "./generated/schemas.js";
import type { Http } from "./http.js";
import type { ReplayOf } from "./replay.js";
import type { RulesLoader } from "./rules_loader.js";

export interface BoardOptions {
  /** `current` by default, `previous`, or a period's id. */
  period?: string;
  /** The value of the board's `split_by`, if it has one. */
  split?: number;
  /** Centres the page on the player. */
  around?: "me";
  /** Only these players, by id, such as friends. At most 200. */
  players?: readonly string[];
  /** 20 by default, and at most 100. */
  limit?: number;
  /** A page's `next` or `previous`. */
  cursor?: string;
  signal?: AbortSignal;
}

/** An entry's replay file, which has the replies so that no page needs the dealer. */
interface EntryReplay extends ReplayOf<string, object, Logged>, Pick<BoardReplay, "replies"> {}

export function pagePath(name: string, { players, signal: _, ...options }: BoardOptions): string {
  const given = Object.entries(options).filter(([, value]) => value !== undefined && value !== null);
  const query = new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
  // The service splits a lone `players` at commas, which an id may hold. It takes several whole, and skips empty ones.
  for (const player of players ? [...players, "", ""] : []) query.append("players", player);
  return `${boardPath(name)}?${query}`;
}

/** Deals the game of an entry, with its log as the script. */
export async function dealEntry(
  { http, loader, signals }: { http: Http; loader: RulesLoader; signals: Signals },
  name: string,
  session: string,
  { audioOffsetMs = 0 }: GameOptions,
): Promise<BaseGame> {
  const path = `${boardPath(name)}/replays/${encodeURIComponent(session)}`;
  const {
    rules,
    game,
    seed,
    setup,
    inputs,
    context,
    replies = [],
  } = await http.send<EntryReplay>(signals, path);
  const module = await loader.forSession({ game, rules }, undefined, signals);
  const { player, day } = (context?.session ?? {}) as Partial<Given>;
  const given = player && { player, day: day ?? 0 };
  const origin = { rules, game, seed, setup, ...given, audioOffsetMs, script: inputs };
  return construct(origin, { ...NOT_BEGUN, replies }, module);
}

function boardPath(name: string): string {
  return `/v1/boards/${encodeURIComponent(name)}`;
}
