/** What the arcade remembers on this device. Where storage is blocked or full, it lasts as long as the page. */

import type { Pet } from "umpire-web";

const refused = new Map<string, string>();

export function recall(key: string): string {
  try {
    return refused.get(key) ?? localStorage.getItem(key) ?? "";
  } catch {
    return "";
  }
}

/** Remembering the empty string forgets the key. */
export function remember(key: string, value: string): void {
  try {
    if (value) localStorage.setItem(key, value);
    else localStorage.removeItem(key);
    refused.delete(key);
  } catch {
    refused.set(key, value);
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
