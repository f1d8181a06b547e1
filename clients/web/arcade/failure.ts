/** What a failure means to a player. */

import { UmpireError } from "umpire-web";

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
  if (error.code === "unauthorized") return "You can't be logged in at the moment.";
  if (error.code === "conflict") {
    return "This game went on somewhere else, or is over. If it can still be finished, it is on the home screen.";
  }
  return "The service said no.";
}
