/** Gives a WebAssembly module the interface of a JavaScript one. docs/modules.md describes both. */

import { messageOf } from "./error.js";
import type { ModuleInstance } from "./module_play.js";

interface Exports {
  memory: WebAssembly.Memory;
  umpire_manifest(): number;
  umpire_buffer(length: number): number;
  umpire_init(length: number): number;
  umpire_check?(at: number, verb: number): number;
  umpire_apply(at: number, verb: number): number;
  umpire_tick(): number;
  umpire_outcome(): number;
  umpire_state(): number;
  umpire_timing?(): number;
  umpire_message(): number;
}

const GO_ON = 0;
const OVER = 1;
const REFUSED = 2;

export class WasmInstance implements ModuleInstance {
  readonly #exports: Exports;
  readonly #key: number[];

  constructor(module: WebAssembly.Module, key: number[]) {
    this.#exports = new WebAssembly.Instance(module).exports as unknown as Exports;
    this.#key = key;
  }

  manifest(): string {
    return this.#text(this.#call(this.#exports.umpire_manifest));
  }

  init(setup: string): boolean | string {
    const text = new TextEncoder().encode(setup);
    const keyLength = 4 * this.#key.length;
    const length = keyLength + text.length;
    const buffer = this.#buffer(length);
    for (const [index, word] of this.#key.entries()) buffer.setUint32(4 * index, word, true);
    new Uint8Array(buffer.buffer).set(text, buffer.byteOffset + keyLength);
    return this.#answer(this.#call(() => this.#exports.umpire_init(length)));
  }

  check(at: number, verb: number, values: number[]): string | undefined {
    const { umpire_check } = this.#exports;
    if (!umpire_check) return undefined;
    this.#writeArguments(values);
    const status = this.#call(() => umpire_check(at, verb));
    if (status === REFUSED) return this.#message();
    if (status !== GO_ON) throw new Error(`the module's check answered with the status ${status}`);
    return undefined;
  }

  apply(at: number, verb: number, values: number[]): boolean | string {
    this.#writeArguments(values);
    return this.#answer(this.#call(() => this.#exports.umpire_apply(at, verb)));
  }

  tick(): boolean {
    return isOver(this.#call(this.#exports.umpire_tick));
  }

  outcome(): string {
    return this.#text(this.#call(this.#exports.umpire_outcome));
  }

  state(): string {
    return this.#text(this.#call(this.#exports.umpire_state));
  }

  timing(): string {
    const { umpire_timing } = this.#exports;
    return umpire_timing ? this.#text(this.#call(umpire_timing)) : "null";
  }

  view(): unknown {
    return JSON.parse(this.state());
  }

  /** A trap says only that it happened, so the module's own message is added to it. */
  #call(enter: () => number): number {
    try {
      return enter();
    } catch (cause) {
      throw new Error(this.#message() || messageOf(cause), { cause });
    }
  }

  #answer(status: number): boolean | string {
    return status === REFUSED ? this.#message() : isOver(status);
  }

  #message(): string {
    return this.#text(this.#exports.umpire_message());
  }

  #writeArguments(values: number[]): void {
    const buffer = this.#buffer(8 * values.length);
    for (const [index, value] of values.entries()) buffer.setBigInt64(8 * index, BigInt(value), true);
  }

  #buffer(length: number): DataView {
    // The call comes first, because growing the memory replaces its `buffer`.
    const address = this.#call(() => this.#exports.umpire_buffer(length));
    return new DataView(this.#exports.memory.buffer, address, length);
  }

  #text(address: number): string {
    const { buffer } = this.#exports.memory;
    const length = new DataView(buffer).getUint32(address, true);
    return new TextDecoder().decode(new Uint8Array(buffer, address + 4, length));
  }
}

function isOver(status: number): boolean {
  if (status !== GO_ON && status !== OVER) throw new Error(`the module answered with the status ${status}`);
  return status === OVER;
}
