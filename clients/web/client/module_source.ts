/** Turns a module, in whichever form it comes, into something that makes instances. */

import { messageOf, UmpireError } from "./error.js";
import type { Manifest, ModuleInstance } from "./module_play.js";
import { WasmInstance } from "./module_wasm.js";
import { isWebAssembly } from "./wasm_source.js";

/** A JavaScript module's default export. It takes its stream's key, as eight little-endian words. */
type MakeInstance = (key: number[]) => ModuleInstance;

/** A module: its file's bytes or text, its default export once imported, or compiled WebAssembly. */
export type ModuleSource = string | ArrayBuffer | Uint8Array | MakeInstance | WebAssembly.Module;

export interface LoadedModule {
  manifest: Manifest;
  /** What the service calls the file. Absent for `createGame`. */
  hash?: string;
  makeInstance: MakeInstance;
}

const INTERFACES = [1, 2];
const JAVASCRIPT_MARK = "// umpire-rules ";

export function isModuleFile(file: Uint8Array): boolean {
  return isWebAssembly(file) || new TextDecoder().decode(file.subarray(0, 32)).startsWith(JAVASCRIPT_MARK);
}

export async function loadModule(source: ModuleSource): Promise<LoadedModule> {
  const makeInstance = await compile(source);
  let manifest: Manifest;
  try {
    manifest = JSON.parse(makeInstance(Array(8).fill(0)).manifest());
  } catch (cause) {
    throw new UmpireError("rules_fault", `the module gives no manifest: ${messageOf(cause)}`, 0, { cause });
  }
  if (!INTERFACES.includes(manifest.interface)) {
    const problem = `the module has interface ${manifest.interface}, and this package plays ${INTERFACES.join(" and ")}`;
    throw new UmpireError("unsupported_rules", problem);
  }
  return { manifest, makeInstance };
}

async function compile(source: ModuleSource): Promise<MakeInstance> {
  if (typeof source === "function") return source as MakeInstance;
  if (source instanceof WebAssembly.Module) return (key) => new WasmInstance(source, key);
  const file = typeof source === "string" ? new TextEncoder().encode(source) : new Uint8Array(source);
  if (!isModuleFile(file)) {
    throw new UmpireError("malformed", "this is not a module: make one with `umpire-rules build`");
  }
  try {
    if (isWebAssembly(file)) return await compile(await WebAssembly.compile(file));
    // Without a name of its own, each line of a stack trace would hold the whole file.
    const text = `${new TextDecoder().decode(file)}\n//# sourceURL=umpire-module.js`;
    const url = `data:text/javascript;charset=utf-8,${encodeURIComponent(text)}`;
    return (await import(/* @vite-ignore */ /* webpackIgnore: true */ url)).default;
  } catch (cause) {
    // A browser's message may quote the whole address.
    const problem = messageOf(cause).replace(/data:\S{40,}/, "data:...");
    const advice =
      "If a Content Security Policy forbids it, import it yourself: see the client's `modules` option";
    throw new UmpireError("unsupported_rules", `can't load the module: ${problem}. ${advice}`, 0, { cause });
  }
}
