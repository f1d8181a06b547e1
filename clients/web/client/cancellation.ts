/**
 * Stopping a call. React Native's `AbortSignal` has only `aborted` and its event, so nothing else is used here.
 */

import { UmpireError } from "./error.js";

/** A call stops when any of these is aborted: the client's own signal, the caller's, or its game's. */
export type Signals = readonly (AbortSignal | undefined)[];

export function cancelled(): UmpireError {
  return new UmpireError("closed", "the client was closed, or the call was cancelled");
}

export function throwIfCancelled(signals: Signals): void {
  if (signals.some((signal) => signal?.aborted)) throw cancelled();
}

/** Settles as `work` does, or throws as soon as the call is cancelled. */
export async function unlessCancelled<Result>(work: Promise<Result>, signals: Signals): Promise<Result> {
  let stop = () => {};
  const stopped = new Promise<never>((_, reject) => {
    stop = () => reject(cancelled());
  });
  for (const signal of signals) {
    if (signal?.aborted) stop();
    signal?.addEventListener("abort", stop);
  }
  try {
    return await Promise.race([stopped, work]);
  } finally {
    for (const signal of signals) signal?.removeEventListener("abort", stop);
  }
}
