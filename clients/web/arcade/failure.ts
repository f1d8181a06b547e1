/** What a failure means to a player. */

import { type ErrorCode, UmpireError } from "umpire-web";

const ADVICE: Partial<Record<ErrorCode, string>> = {
  unauthorized: "You can't be logged in at the moment.",
  conflict:
    "This game went on somewhere else, or is over. If it can still be finished, it is on the home screen.",
  locked: "You haven't unlocked this yet.",
  no_energy: "You don't have enough energy.",
  insufficient_funds: "You can't afford that.",
  cooldown: "It is too soon to play this again.",
  frozen: "This account is frozen. Support can tell you why.",
  upgrade_required: "This page is out of date. Reload it.",
};

export function isWorthRetrying(error: unknown): boolean {
  return error instanceof UmpireError && (error.transient || error.code === "unauthorized");
}

/** Advice in plain words, and the cause as the service or the client gave it. */
export function explain(error: unknown): { advice: string; detail: string } {
  const detail = error instanceof Error ? error.message : String(error);
  return { advice: adviceOn(error), detail };
}

function adviceOn(error: unknown): string {
  if (!(error instanceof UmpireError)) return "Something went wrong in the arcade.";
  if (error.transient) return "The arcade can't get through. Check your connection.";
  return ADVICE[error.code] ?? "The service said no.";
}
