/** A module's play as a game needs it: with its stream's key, its state hash, and its faults caught. */

import type { BaseOrigin, Logged, Simulation } from "./base_game.js";
import { call } from "./engine.js";
import { messageOf, UmpireError } from "./error.js";
import { type Facts, type Manifest, type ModuleInput, ModulePlay, RefusedSetup } from "./module_play.js";
import type { LoadedModule } from "./module_source.js";
import * as wasm from "./wasm/engine.js";

/** What the module says of its state. */
interface Answers {
  outcome: Facts;
  hash: string;
  view: unknown;
}

/**
 * After a fault the module is played no further, and its last answers stand. Inputs are still taken, so that the log
 * leads the service to the same fault.
 */
export class ModuleEngine implements Simulation {
  /** One for each online input of the log. The reply to the next is added before that input is applied. */
  readonly replies: unknown[];
  readonly #manifest: Manifest;
  readonly #play: ModulePlay;
  readonly #answers: Answers;
  /** The answers that are still true. Asking again is costly, and most frames change nothing. */
  readonly #current = new Set<keyof Answers>();
  #fault: UmpireError | null = null;
  #endedByTick = false;
  #hashedLength = 0;
  #repliesUsed = 0;

  /** The engine's WebAssembly must be loaded. */
  constructor({ manifest, makeInstance }: LoadedModule, origin: BaseOrigin, replies: readonly unknown[]) {
    this.replies = [...replies];
    this.#manifest = manifest;
    const { seed = "", setup, player, day } = origin;
    const key = streamKey(seed, "rules/random");
    try {
      this.#play = new ModulePlay(() => makeInstance([...key]), setup, player && { player, day });
      this.#answers = { outcome: this.#play.outcome(), hash: this.#hashNow(), view: this.#play.view() };
    } catch (cause) {
      if (!(cause instanceof RefusedSetup)) throw this.#faultOf(cause, "at its start");
      throw new UmpireError("malformed", `${manifest.name} refuses the setup: ${cause.message}`);
    }
  }

  get fault(): UmpireError | null {
    return this.#fault;
  }

  get over(): boolean {
    return this.#play.over;
  }

  get hasTicks(): boolean {
    return Boolean(this.#manifest.tick_us);
  }

  get hashedLength(): number {
    return this.#hashedLength;
  }

  asLogged(input: Logged): Logged {
    return this.#play.asLogged(input as ModuleInput);
  }

  isOnline(verb: string): boolean {
    return this.#manifest.online?.includes(verb) ?? false;
  }

  /** The reason to refuse an input without applying it, or null. */
  check(input: Logged): string | null {
    return this.#guard(`on ${JSON.stringify(input)}`, () => this.#play.check(input as ModuleInput)) ?? null;
  }

  apply(input: Logged): true {
    const { applied } = this.#play;
    const refusal = this.#guard(`on ${JSON.stringify(input)}`, () => this.#apply(input as ModuleInput));
    if (this.#play.applied !== applied) this.#current.clear();
    if (typeof refusal === "string") throw new UmpireError("invalid_input", refusal);
    return true;
  }

  advance(to: number): void {
    const { ticks } = this.#play;
    this.#guard("in a tick", () => this.#play.advance(to));
    if (this.#play.ticks === ticks) return;
    this.#current.clear();
    this.#endedByTick = this.#play.over;
  }

  /**
   * Without `plays_on` the service stops at the last input, so it would never reach a tick that ended the game. This
   * takes that tick back, and gives the last time before it, where a `quit` can be logged. Otherwise it gives undefined.
   */
  undoUnreachableEnd(): number | undefined {
    if (!this.#endedByTick || this.#manifest.plays_on) return undefined;
    this.#endedByTick = false;
    this.#current.clear();
    return this.#guard("in a tick", () => this.#play.undoTick());
  }

  finish(): Facts {
    this.#current.clear();
    this.#guard("at its end", () => this.#play.finish());
    return this.outcome();
  }

  outcome(): Facts {
    return { ...this.#answer("outcome", () => this.#play.outcome()) };
  }

  score(): number {
    return this.outcome().score;
  }

  hash(): string {
    return this.#answer("hash", () => this.#hashNow());
  }

  view(): unknown {
    return this.#answer("view", () => this.#play.view());
  }

  #apply(input: ModuleInput): string | null {
    if (!this.isOnline(input.do)) return this.#play.apply(input);
    const refusal = this.#play.apply(input, this.replies[this.#repliesUsed++]);
    // The service has committed the input, so it must stay in the log. A fault keeps it there.
    if (refusal !== null) throw new Error(`only \`check\` may refuse an online input: ${refusal}`);
    return null;
  }

  #hashNow(): string {
    const state = this.#play.state();
    this.#hashedLength = state.length;
    return wasm.state_hash(state);
  }

  #answer<Name extends keyof Answers>(name: Name, ask: () => Answers[Name]): Answers[Name] {
    if (!this.#current.has(name)) {
      this.#guard("when asked how it stands", () => {
        this.#answers[name] = ask();
      });
      this.#current.add(name);
    }
    return this.#answers[name];
  }

  /** Runs the module's code, unless it has had a fault. Gives undefined for a fault. */
  #guard<Result>(when: string, run: () => Result): Result | undefined {
    if (this.#fault) return undefined;
    try {
      return run();
    } catch (cause) {
      this.#fault = this.#faultOf(cause, when);
      return undefined;
    }
  }

  #faultOf(cause: unknown, when: string): UmpireError {
    const message = `the rules of ${this.#manifest.name} failed ${when}: ${messageOf(cause)}`;
    return new UmpireError("rules_fault", message, 0, { cause });
  }
}

export function streamKey(seed: string, stream: string): number[] {
  const bytes = call(() => wasm.stream_key(seed, stream));
  const words = new DataView(bytes.buffer, bytes.byteOffset);
  return Array.from({ length: bytes.length / 4 }, (_, index) => words.getUint32(4 * index, true));
}
