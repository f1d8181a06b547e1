/** Works out where an interrupted session stands, from this device's save and the service's record. */

import type { Move, Receipt, StartedGame, Unsettled } from "./api.js";
import type { Signals } from "./cancellation.js";
import { beginsWith, committedLog } from "./committed_log.js";
import { hasCode } from "./error.js";
import { type Http, sessionPath, TRIES } from "./http.js";
import type { Choice } from "./replay.js";
import type { Save, Store } from "./store.js";
import type { WindProgress } from "./wind.js";

/** A session that the service has yet to settle. */
export interface Standing extends Pick<Unsettled, "inputs" | "replies"> {
  status: "open" | "expired";
  started: StartedGame;
  /** Wind's committed choices, and whether the last of them slipped. */
  choices: Choice[];
  slipped: boolean;
  /** True if the service couldn't be asked. */
  isAssumed?: boolean;
}

/** Asks the service about a session. */
export async function lookUp(
  http: Http,
  store: Store,
  session: string,
  signals: Signals,
): Promise<Standing | { status: Receipt["status"] | "void" }> {
  const saved = store.head(session)?.started;
  const path = sessionPath(session);
  let found: Receipt | Unsettled;
  try {
    // Only Wind, which has no seed, needs the service in order to play. The others don't wait through retries.
    found = await http.send(signals, path, undefined, saved?.seed ? 1 : TRIES);
  } catch (error) {
    if (!(saved?.seed && http.mayPass(error))) throw error;
    return { status: "open", started: saved, choices: [], slipped: false, isAssumed: true };
  }
  if (!("choices" in found)) return found;
  const { status, choices, inputs = [], replies = [], ...started } = found;
  if (status === "void") return { status };
  const slipped =
    choices.length > 0 && (await http.send<Move>(signals, `${path}/moves`, { choices })).slipped;
  return { status, started, choices, slipped, inputs, replies };
}

/** A Wind log that ends in a Steady had no slip, so it can be finished and queued while its shard is down. */
export function standingOfSteadyEnd(saved: Save | undefined): Standing | undefined {
  if (saved?.started.game !== "wind" || saved.inputs.at(-1)?.do !== "steady") return undefined;
  const choices = saved.inputs.map((input) => input.do as Choice);
  return { status: "open", started: saved.started, choices, slipped: false };
}

/** Whether an error says that the session is not one of this player's at this service. */
export function isUnknownSession(error: unknown): boolean {
  return hasCode(error, "not_found", "forbidden", "bad_ticket");
}

/** Whether a save is known to be this service's. Only the service can tell, for one that is under another url. */
export async function belongsToService(
  http: Http,
  store: Store,
  session: string,
  signals: Signals,
): Promise<boolean> {
  if (!store.isForeign(session)) return true;
  try {
    const found = await http.sendOnce<Receipt | Unsettled>(signals, sessionPath(session));
    return "ticket" in found && found.ticket === store.head(session)?.started.ticket;
  } catch (error) {
    if (isUnknownSession(error)) store.ignoreIfForeign(session);
    else if (!http.mayPass(error)) throw error;
    return false;
  }
}

/** A log must begin with what was committed, of which this device may have seen only part. */
export function reconcile(standing: Standing, saved: Save | undefined): Save & WindProgress {
  return standing.started.game === "wind" ? reconcileWind(standing, saved) : reconcileLog(standing, saved);
}

function reconcileLog({ started, inputs = [], replies = [] }: Standing, saved: Save | undefined): Save {
  if (saved && beginsWith(saved.inputs, inputs)) return { ...saved, started };
  // The pending input is in the committed log by now, or else it never can be.
  return { ...saved, started, time: inputs.at(-1)?.at ?? 0, inputs, replies, pending: undefined };
}

function reconcileWind(
  { started, choices, slipped }: Standing,
  saved: Save | undefined,
): Save & WindProgress {
  const { time = 0, inputs = [] } = saved ?? {};
  if (!beginsWith(inputs, committedLog({ choices }))) {
    return { ...saved, started, time, slipped, inputs: choices.map((choice) => ({ at: time, do: choice })) };
  }
  // Nothing can follow a slip. Nor is a later push any use without its answer, if another tab has just made one.
  const unknownFrom = inputs.findIndex(
    (input, index) => index >= choices.length && (slipped || input.do === "push"),
  );
  return {
    ...saved,
    started,
    time,
    slipped,
    inputs: unknownFrom < 0 ? inputs : inputs.slice(0, unknownFrom),
  };
}
