/** Loads the WebAssembly, and gives types to the JSON text that it speaks. */

import type { Logged, Simulation } from "./base_game.js";
import { type ErrorCode, messageOf, UmpireError } from "./error.js";
import type { ReplayFile } from "./replay.js";
import instantiate, * as wasm from "./wasm/engine.js";
import { defaultBytes, readBytes } from "./wasm_source.js";

let loading: Promise<void> | undefined;
let loaded = false;

/**
 * Loads the engine, once. Whatever needs it calls this itself, so call it only to load early, or to say where
 * the `.wasm` file is when it isn't beside this module.
 */
export async function loadEngine(source?: URL | Uint8Array): Promise<void> {
  loading ??= load(source);
  try {
    await loading;
  } catch (cause) {
    // A lost network may be back by the next call.
    loading = undefined;
    throw new UmpireError("unreachable", `can't load the engine's WebAssembly: ${messageOf(cause)}`, 0, {
      cause,
    });
  }
}

async function load(source?: URL | Uint8Array): Promise<void> {
  const bytes = source instanceof URL ? await readBytes(source) : (source ?? (await defaultBytes()));
  await instantiate({ module_or_path: bytes });
  loaded = true;
}

/**
 * A submission's compact form. It is undefined if the engine isn't loaded, as for a replay that an earlier page left, or
 * can't read the submission. The service takes JSON too, so neither holds a replay back.
 */
export function compactSubmission(submission: object): Uint8Array | undefined {
  if (!loaded) return undefined;
  try {
    return wasm.compact_submission(new TextEncoder().encode(JSON.stringify(submission)));
  } catch {
    return undefined;
  }
}

/** Calls into the engine, which throws its refusals as the text `CODE: DETAIL`. */
export function call<T>(enter: () => T): T {
  try {
    return enter();
  } catch (thrown) {
    if (typeof thrown !== "string") throw thrown;
    const colon = thrown.indexOf(": ");
    throw new UmpireError(thrown.slice(0, colon) as ErrorCode, thrown.slice(colon + 2));
  }
}

/** The newest rules version that the engine plays. */
export async function rulesVersion(): Promise<number> {
  await loadEngine();
  return wasm.rules_version();
}

/** One built-in game's rules. Its memory is freed when it is collected. */
export class Engine implements Simulation {
  readonly #game: wasm.Engine;
  #state: unknown;

  constructor(deal: Omit<ReplayFile, "inputs">) {
    const file = new TextEncoder().encode(JSON.stringify({ ...deal, inputs: [] }));
    this.#game = call(() => new wasm.Engine(file));
  }

  apply(input: Logged): unknown {
    this.#state = undefined;
    return JSON.parse(call(() => this.#game.apply(JSON.stringify(input))));
  }

  advance(to: number): void {
    this.#state = undefined;
    this.#game.advance(to);
  }

  finish(): unknown {
    this.#state = undefined;
    return JSON.parse(this.#game.finish());
  }

  outcomeSoFar<Outcome>(): Outcome {
    return JSON.parse(this.#game.outcome_so_far());
  }

  state<State>(): State {
    this.#state ??= JSON.parse(this.#game.state());
    return this.#state as State;
  }

  chart<Chart>(): Chart {
    return JSON.parse(this.#game.chart());
  }

  aim<Line>(angle: number): Line {
    return JSON.parse(call(() => this.#game.aim(angle)));
  }

  reveal(succeeds: boolean): void {
    this.#game.reveal(succeeds);
  }

  score(): number {
    return this.#game.score();
  }

  hash(): string {
    return this.#game.hash();
  }
}
