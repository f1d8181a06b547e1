import type { KeyValueStorage } from "umpire-web";

/** A `localStorage` for Node. */
export class MapStorage extends Map<string, string> implements KeyValueStorage {
  get length() {
    return this.size;
  }
  key = (index: number) => [...this.keys()][index] ?? null;
  getItem = (key: string) => this.get(key) ?? null;
  setItem = (key: string, value: string) => void this.set(key, value);
  removeItem = (key: string) => void this.delete(key);
}
