/** Checks that need no service. */

import { call, loadEngine } from "./engine.js";
import { UmpireError } from "./error.js";
import type { ReplayFile, Verdict } from "./replay.js";
import * as wasm from "./wasm/engine.js";

/** A replay file: parsed, as JSON text, or as the bytes of either encoding. */
export type ReplaySource = ReplayFile | string | ArrayBuffer | ArrayBufferView;

/** Re-simulates a replay file, as `umpire verify --json` does. Throws if the file can't be read. */
export async function verify(replayFile: ReplaySource): Promise<Verdict> {
  await loadEngine();
  return JSON.parse(call(() => wasm.verify(encode(replayFile))));
}

/** The hash of the state in which a replay file ends. */
export async function finalHash(replayFile: ReplaySource): Promise<string> {
  await loadEngine();
  return call(() => wasm.final_hash(encode(replayFile)));
}

/** The commitment that a start must have given, for its receipt to reveal this hidden seed. */
export async function commitment(hiddenSeed: string): Promise<string> {
  await loadEngine();
  return call(() => wasm.commitment(hiddenSeed));
}

function encode(file: ReplaySource): Uint8Array {
  if (ArrayBuffer.isView(file)) return new Uint8Array(file.buffer, file.byteOffset, file.byteLength);
  if (file instanceof ArrayBuffer) return new Uint8Array(file);
  try {
    return new TextEncoder().encode(typeof file === "string" ? file : JSON.stringify(file));
  } catch (error) {
    throw new UmpireError("malformed", `the replay can't be written as JSON: ${String(error)}`);
  }
}
