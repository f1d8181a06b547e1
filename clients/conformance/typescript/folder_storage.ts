import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { KeyValueStorage } from "umpire-web";

/** Stands for a browser's `localStorage`, which outlasts its page. */
export class FolderStorage implements KeyValueStorage {
  constructor(readonly folder: string) {}

  get length(): number {
    return readdirSync(this.folder).length;
  }

  key(index: number): string | null {
    const file = readdirSync(this.folder)[index];
    return file === undefined ? null : decodeURIComponent(file);
  }

  getItem(key: string): string | null {
    return existsSync(this.#path(key)) ? readFileSync(this.#path(key), "utf8") : null;
  }

  setItem(key: string, value: string): void {
    writeFileSync(this.#path(key), value);
  }

  removeItem(key: string): void {
    rmSync(this.#path(key), { force: true });
  }

  #path(key: string): string {
    return join(this.folder, encodeURIComponent(key));
  }
}
