/** What the client keeps on a device. The keys and values are a stored format: see docs/clients.md. */

import type { Config, StartedGame } from "./api.js";
import type { HandedIn, Progress } from "./base_game.js";
import { CHUNK_INPUTS, Chunks, type SaveHead } from "./chunks.js";
import { GuardedStorage, type KeyValueStorage } from "./storage.js";
import type { TabLocks } from "./tab_locks.js";

/** A game in progress. */
export interface Save extends Progress {
  started: StartedGame;
  /** For a studio's own game, the hash of its module. */
  module?: string;
  /** How many times the session has been opened here. Only the latest opening may write. 0 if absent. */
  opening?: number;
  /** How far this device's clock was ahead of the service's at the start. 0 if absent. */
  clock_ahead_ms?: number;
  /** The config that the start was given. */
  config?: Config | undefined;
  /** The game's `hasWinnings`. False if absent. */
  has_winnings?: boolean;
}

/** A finished game. */
export interface Submission extends HandedIn {
  ticket: string;
}

interface Values {
  playing: Save;
  outbox: Submission;
}

type Kind = keyof Values;

const FORMAT = "umpire/1";
/** Release 1.1 reads no key that begins like this. */
const NEWER_FORMAT = "umpire/2";
const KINDS: readonly Kind[] = ["playing", "outbox"];

export interface StoreOptions {
  storage: KeyValueStorage | undefined;
  url: string;
  player: string;
  locks: TabLocks;
  onError: (error: unknown) => void;
}

/**
 * One player's saves and finished games, with a key for each. What the storage refuses stays in memory.
 *
 * A key holds the `url` that it was written under. Keys with any url are read, because a new build may reach the same
 * service by another address.
 */
export class Store {
  readonly #options: StoreOptions;
  readonly #memory = new Map<string, string>();
  readonly #ignored = new Set<string>();
  /** The keys that were found under another url or format, by the key that this client would have given. */
  readonly #foreignKeys = new Map<string, string>();
  readonly #storage: GuardedStorage;
  readonly #chunks: Chunks;

  constructor(options: StoreOptions) {
    this.#options = options;
    this.#storage = new GuardedStorage(options.storage, options.onError);
    this.#chunks = new Chunks(this.#storage);
  }

  sessions(kind: Kind): string[] {
    return [...this.#keys(kind).keys()].filter((session) => !this.#ignored.has(session));
  }

  get<K extends Kind>(kind: K, session: string): Values[K] | undefined {
    const whole = (value: Values[K], key: string) =>
      kind === "playing" ? (this.#chunks.join(key, value as SaveHead) as Values[K]) : value;
    return this.#parse(kind, session, whole);
  }

  /** A save without its chunks, which is cheap to read however long its log is. */
  head(session: string): SaveHead | undefined {
    return this.#parse("playing", session, (head) => head);
  }

  set<K extends Kind>(kind: K, session: string, value: Values[K]): void {
    const { storage, locks, onError } = this.#options;
    const usualKey = this.#key(kind, session);
    const key = needsNewerClient(value) ? usualKey.replace(FORMAT, NEWER_FORMAT) : usualKey;
    const text = JSON.stringify(
      "module" in value ? this.#chunks.split(key, value, this.head(session)) : value,
    );
    const refusedBefore = this.#memory.has(key);
    this.#memory.set(key, text);
    try {
      if (storage) {
        this.#chunks.store(key, text, storage);
        this.#memory.delete(key);
      }
    } catch (cause) {
      if (!refusedBefore)
        onError(new Error(`can't store session ${session}: a reload would lose it`, { cause }));
    }
    const refused = this.#memory.has(key);
    if (refused && !refusedBefore) locks.take("unsaved", session);
    if (!refused && refusedBefore) this.#unlockIfStored(session);
  }

  delete(kind: Kind, session: string): void {
    const key = this.#key(kind, session);
    this.#memory.delete(key);
    this.#storage.remove(key);
    if (kind === "playing") this.#chunks.sweep((saveKey) => Boolean(this.#read(saveKey)));
    this.#unlockIfStored(session);
  }

  /** The sessions that have a value in memory only. */
  unsaved(): string[] {
    return [...new Set(KINDS.flatMap((kind) => [...this.#bySession(kind, this.#memory.keys()).keys()]))];
  }

  /** Whether a session was stored under another url, and so may be another service's. */
  isForeign(session: string): boolean {
    return KINDS.some(
      (kind) => this.#key(kind, session).replace(NEWER_FORMAT, FORMAT) !== this.#ownKey(kind, session),
    );
  }

  /** For a session that the service doesn't know. A foreign one is hidden from this client, and the answer is true. */
  ignoreIfForeign(session: string): boolean {
    const foreign = this.isForeign(session);
    if (foreign) this.#ignored.add(session);
    return foreign;
  }

  isIgnored(session: string): boolean {
    return this.#ignored.has(session);
  }

  /** A damaged value is reported and removed, since nothing could ever use it. */
  #parse<K extends Kind>(
    kind: K,
    session: string,
    complete: (value: Values[K], key: string) => Values[K],
  ): Values[K] | undefined {
    const key = this.#key(kind, session);
    const text = this.#read(key);
    if (!text) return undefined;
    try {
      const value = JSON.parse(text);
      const ticket = kind === "playing" ? value.started.ticket : value.ticket;
      if (typeof ticket !== "string" || !Array.isArray(value.inputs))
        throw new Error("it lacks its ticket or its log");
      return complete(value, key);
    } catch (cause) {
      this.delete(kind, session);
      this.#options.onError(new Error(`what was stored for session ${session} is damaged`, { cause }));
      return undefined;
    }
  }

  #unlockIfStored(session: string): void {
    if (!this.unsaved().includes(session)) this.#options.locks.release("unsaved", session);
  }

  /** The key that a session has already, or else the one to give it. */
  #key(kind: Kind, session: string): string {
    const own = this.#ownKey(kind, session);
    // A search reads the key of every chunk, which is too much for each input.
    const known = this.#foreignKeys.get(own) ?? own;
    if (this.#read(known)) return known;
    const found = this.#keys(kind).get(session) ?? own;
    if (found !== own) this.#foreignKeys.set(own, found);
    return found;
  }

  #ownKey(kind: Kind, session: string): string {
    return `${FORMAT} ${this.#options.url}${this.#infix(kind)}${session}`;
  }

  #infix(kind: Kind): string {
    return ` ${encodeURIComponent(this.#options.player)} ${kind} `;
  }

  /** The keys of one kind, by session. */
  #keys(kind: Kind): Map<string, string> {
    return this.#bySession(kind, [...this.#storage.keys(), ...this.#memory.keys()]);
  }

  #bySession(kind: Kind, anyKeys: Iterable<string>): Map<string, string> {
    const infix = this.#infix(kind);
    const keys = new Map<string, string>();
    for (const key of anyKeys) {
      if (!key.startsWith(`${FORMAT} `) && !key.startsWith(`${NEWER_FORMAT} `)) continue;
      const [, session] = key.split(infix);
      if (session) keys.set(session, key);
    }
    return keys;
  }

  #read(key: string): string | null | undefined {
    return this.#memory.get(key) ?? this.#storage.get(key);
  }
}

/**
 * Release 1.1 would send a long submission as JSON, and delete it when that is too large. Nor does it know of online
 * inputs. In both cases it can't resume the game's save either, so it leaves the session alone.
 */
function needsNewerClient(value: Save | Submission): boolean {
  return "json_only" in value && (value.online || value.inputs.length >= CHUNK_INPUTS);
}
