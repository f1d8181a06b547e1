/** The draws that a game makes from its stream. Each instance evaluates this file again, and so has its own. */

import type { Random } from "../index.js";
import { openStream } from "./stream.js";

const WORDS = 0x1_0000_0000;

let nextWord: () => number;
/** What is running, while that is something which must not draw. */
let reader: string | undefined;

export function seed(key: number[]): void {
  nextWord = openStream(key);
}

/** Runs something that the host may ask for at any time. A draw there would make a play depend on who asked. */
export function withoutChance<Result>(name: string, read: () => Result): Result {
  reader = name;
  try {
    return read();
  } finally {
    reader = undefined;
  }
}

function draw(): number {
  if (reader) throw new Error(`${reader} drew chance, which only init, apply and tick may do`);
  return nextWord();
}

/** Stands in for `Math.random`. */
export function fraction(): number {
  return draw() / WORDS;
}

function below(bound: number): number {
  if (!Number.isInteger(bound) || bound < 1 || bound > WORDS) {
    throw new RangeError(`random.below needs a whole number from 1 to ${WORDS}, but was given ${bound}`);
  }
  // The word is multiplied in halves, because the whole product may not be exact in a float.
  const word = draw();
  const carry = Math.floor(((word & 0xffff) * bound) / 0x10000);
  return Math.floor(((word >>> 16) * bound + carry) / 0x10000);
}

function chance(percent: number): boolean {
  if (!Number.isFinite(percent)) {
    throw new RangeError(`random.chance needs a percentage, but was given ${percent}`);
  }
  return draw() * 100 < percent * WORDS;
}

function pick<Item>(list: ArrayLike<Item>): Item {
  if (!list?.length) throw new RangeError("random.pick needs a list that is not empty");
  return list[below(list.length)] as Item;
}

export const random: Random = { below, chance, pick };
