/** Loads the WebAssembly, and gives types to the JSON text that it speaks. */

import { type ErrorCode, UmpireError } from "./error.js";
import type { Input, ReplayFile } from "./replay.js";
import instantiate, * as wasm from "./wasm/engine.js";

let loading: Promise<unknown> | undefined;

/**
 * Loads the engine, once. Whatever needs it calls this itself, so call it only to load early, or to say where
 * the `.wasm` file is when it isn't beside this module.
 */
export async function loadEngine(source?: URL | Uint8Array): Promise<void> {
  loading ??= bytesOf(source ?? new URL("./wasm/engine_bg.wasm", import.meta.url)).then((bytes) =>
    instantiate({ module_or_path: bytes }),
  );
  try {
    await loading;
  } catch (error) {
    // A lost network may be back by the next call.
    loading = undefined;
    throw new UmpireError("unreachable", `can't load the engine's WebAssembly: ${String(error)}`);
  }
}

async function bytesOf(source: URL | Uint8Array): Promise<Uint8Array> {
  if (!(source instanceof URL)) return source;
  if (source.protocol === "file:") {
    // In a variable, so that bundlers for the browser leave it alone.
    const name = "node:fs/promises";
    const files: typeof import("node:fs/promises") = await import(
      /* @vite-ignore */ /* webpackIgnore: true */ name
    );
    return files.readFile(source);
  }
  const response = await fetch(source);
  if (!response.ok) throw new Error(`${source} answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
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

/** One game's rules. Its memory is freed when it is collected. */
export class Engine {
  readonly #game: wasm.Engine;
  #state: unknown;

  constructor(deal: Omit<ReplayFile, "inputs">) {
    const file = new TextEncoder().encode(JSON.stringify({ ...deal, inputs: [] }));
    this.#game = call(() => new wasm.Engine(file));
  }

  apply<Effect>(input: Input): Effect {
    this.#state = undefined;
    return JSON.parse(call(() => this.#game.apply(JSON.stringify(input))));
  }

  advance(to: number): void {
    this.#state = undefined;
    this.#game.advance(to);
  }

  finish<Outcome>(): Outcome {
    this.#state = undefined;
    return JSON.parse(this.#game.finish());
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
