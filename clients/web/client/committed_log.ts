/** The part of a session's log that the service has stored, with which its replay must begin. */

import type { Unsettled } from "./api.js";
import type { Logged } from "./base_game.js";

/** Wind commits only its verbs. A module's game commits times and arguments too. */
type Committed = readonly Partial<Logged>[];

export function committedLog({ inputs, choices }: Pick<Unsettled, "inputs" | "choices">): Committed {
  return inputs ?? choices.map((choice) => ({ do: choice }));
}

export function beginsWith(inputs: readonly Logged[], committed: Committed): boolean {
  return committed.every((wanted, index) =>
    Object.entries(wanted).every(([field, value]) => inputs[index]?.[field as keyof Logged] === value),
  );
}
