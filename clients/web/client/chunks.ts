/** Keeps the log of a module's save in chunks under keys of their own, so that an input writes little. */

import type { Logged } from "./base_game.js";
import type { GuardedStorage, KeyValueStorage } from "./storage.js";
import type { Save } from "./store.js";

export const CHUNK_INPUTS = 64;
/** A chunk's key holds its number and its save's key. Release 1.1 reads no key that begins like this. */
const CHUNK_KEY = /^umpire\/chunk \d+ (.+)$/;
/**
 * Release 1.1 deletes a save that has no `inputs`, and would take part of a log for the whole. No game has this verb,
 * so that release fails to resume the save, and leaves it as it is.
 */
const UNPLAYABLE: Logged[] = [{ at: 0, do: "(this save needs a newer umpire-web)" }];

/** A save as its own key holds it. If it has `chunks`, its log is so many chunks and then the `tail`. */
export interface SaveHead extends Save {
  chunks?: number;
  tail?: readonly Logged[];
}

export function inputCount({ inputs, chunks = 0, tail = inputs }: SaveHead): number {
  return chunks * CHUNK_INPUTS + tail.length;
}

export class Chunks {
  readonly #storage: GuardedStorage;
  /** The chunks that no stored head counts yet, oldest first. */
  readonly #memory = new Map<string, string>();

  constructor(storage: GuardedStorage) {
    this.#storage = storage;
  }

  /** Gives the head to store under `key` with `store`. `earlier` is the head that it replaces. */
  split(key: string, save: Save, earlier: SaveHead | undefined): SaveHead {
    const chunks = Math.floor(save.inputs.length / CHUNK_INPUTS);
    if (chunks === 0) return save;
    // Another opening may have logged other inputs, and another tab sweeps the chunks of a head that it removes.
    const isIntact = earlier?.opening === save.opening && this.#read(chunkKey(key, 0));
    for (let index = isIntact ? (earlier?.chunks ?? 0) : 0; index < chunks; index++) {
      const inputs = save.inputs.slice(index * CHUNK_INPUTS, (index + 1) * CHUNK_INPUTS);
      this.#memory.delete(chunkKey(key, index));
      this.#memory.set(chunkKey(key, index), JSON.stringify(inputs));
    }
    return { ...save, inputs: UNPLAYABLE, chunks, tail: save.inputs.slice(chunks * CHUNK_INPUTS) };
  }

  /** Stores a value under `key`, with any chunks that it has. It throws if the storage refuses either. */
  store(key: string, head: string, storage: KeyValueStorage): void {
    const waiting = [...this.#memory].filter(([chunk]) => chunk.endsWith(key));
    // The chunks go first, so that a stored save never counts one that isn't there.
    for (const [chunk, text] of waiting) storage.setItem(chunk, text);
    storage.setItem(key, head);
    // Until now, another client would have taken them for orphans and swept them.
    for (const [chunk] of waiting) this.#memory.delete(chunk);
  }

  /** The save with its whole log. It throws if a chunk is missing or damaged. */
  join(key: string, head: SaveHead): Save {
    const { chunks = 0, tail = head.inputs, ...save } = head;
    const read = (index: number): Logged[] => JSON.parse(this.#read(chunkKey(key, index)) ?? "[]");
    const inputs = Array.from({ length: chunks }, (_, index) => read(index))
      .flat()
      .concat(tail);
    if (inputs.length !== inputCount(head)) throw new Error("it lacks part of its log");
    return { ...save, inputs };
  }

  /** Removes every chunk whose save has gone, including those that a dead tab or release 1.1 left behind. */
  sweep(hasSave: (key: string) => boolean): void {
    for (const chunk of [...this.#storage.keys(), ...this.#memory.keys()]) {
      const key = CHUNK_KEY.exec(chunk)?.[1];
      if (key === undefined || hasSave(key)) continue;
      this.#memory.delete(chunk);
      this.#storage.remove(chunk);
    }
  }

  #read(chunk: string): string | null | undefined {
    return this.#memory.get(chunk) ?? this.#storage.get(chunk);
  }
}

function chunkKey(saveKey: string, index: number): string {
  return `umpire/chunk ${index} ${saveKey}`;
}
