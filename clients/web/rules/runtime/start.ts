/** What `init` is given, and a record of what it did with it. */

import type { Start } from "../index.js";
import { random } from "./chance.js";
import type { Definition } from "./instance.js";
import { describe } from "./outcome.js";

const MOST_CHARGES = 64;

type Given = Pick<Start, "player" | "day">;

export interface StartRecord {
  charges: string[];
  /** Whether `init` looked at the player or the day. If it didn't, the service records neither. */
  knows: boolean;
}

/** Runs `init`, and gives the state that it made. */
export function runInit(
  game: Definition,
  setup: string,
  given: string | undefined,
  record: StartRecord,
): object {
  let known: Given | undefined;
  let hasReturned = false;

  function look(): Given {
    // A replay would not be given what the play saw.
    if (hasReturned && !known) throw new Error("player and day must be read before init returns");
    record.knows = true;
    known ??= read(game, given);
    return known;
  }

  const state = game.init({
    setup: JSON.parse(setup),
    random,
    get player() {
      return look().player;
    },
    get day() {
      return look().day;
    },
    charge(name) {
      if (hasReturned) throw new Error("charge was called after init returned. Use an online verb instead");
      if (typeof name !== "string")
        throw new TypeError(`charge needs a price's name, but it is ${describe(name)}`);
      if (record.charges.length === MOST_CHARGES)
        throw new RangeError(`a start may have ${MOST_CHARGES} charges at most`);
      record.charges.push(name);
    },
  });
  hasReturned = true;
  return state;
}

function read({ save, reads = [] }: Definition, text: string | undefined): Given {
  const assets = Object.fromEntries(reads.map((name) => [name, 0]));
  // A new player goes through text too, so that the rules get a copy of the definition's save.
  const given: Given = JSON.parse(text ?? JSON.stringify({ player: { save, level: 1, assets }, day: 0 }));
  if (!save) given.player.save = {};
  return given;
}
