/** What the arcade remembers on this device. Where storage is blocked or full, it lasts as long as the page. */

import type { Pet } from "umpire-web";

const refused = new Map<string, string>();

function recall(key: string): string {
  try {
    return refused.get(key) ?? localStorage.getItem(key) ?? "";
  } catch {
    return "";
  }
}

/** Remembering the empty string forgets the key. */
function remember(key: string, value: string): void {
  try {
    if (value) localStorage.setItem(key, value);
    else localStorage.removeItem(key);
    refused.delete(key);
  } catch {
    refused.set(key, value);
  }
}

/** A set of words, which every tab shares. */
export class RememberedSet {
  readonly #key: string;

  constructor(key: string) {
    this.#key = key;
  }

  get words(): string[] {
    return recall(this.#key).split(" ").filter(Boolean);
  }

  add(word: string): void {
    remember(this.#key, [...new Set([...this.words, word])].join(" "));
  }

  delete(word: string): void {
    remember(this.#key, this.words.filter((kept) => kept !== word).join(" "));
  }
}

export const preferences = {
  pet: "munchlet" as Pet,
  healthBar: false,
  get audioOffsetMs(): number {
    return Number(recall("audio offset")) || 0;
  },
  set audioOffsetMs(ms: number) {
    remember("audio offset", String(ms));
  },
};
