/** Gives a WebAssembly module the interface of a JavaScript one. docs/modules.md describes both. */

import { messageOf } from "./error.js";
import type { ModuleInstance } from "./module_play.js";

interface Exports {
  memory: WebAssembly.Memory;
  umpire_manifest(): number;
  umpire_buffer(length: number): number;
  umpire_given?(length: number): number;
  umpire_init(length: number): number;
  umpire_started?(): number;
  umpire_reply?(length: number): number;
  umpire_check?(at: number, verb: number): number;
  umpire_apply(at: number, verb: number): number;
  umpire_tick(): number;
  umpire_outcome(): number;
  umpire_state(): number;
  umpire_timing?(): number;
  umpire_describe?(): number;
  umpire_draw?(): number;
  umpire_settle?(length: number): number;
  umpire_deal?(length: number): number;
  umpire_message(): number;
}

/** An export that reads so many bytes from the buffer. */
type Reader = (length: number) => number;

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

  init(setup: string, given?: string): boolean | string {
    this.#tell(this.#exports.umpire_given, given);
    return this.#answer(this.#callWith(this.#exports.umpire_init, setup, this.#key));
  }

  started(): string {
    return this.#optionalText(this.#exports.umpire_started) ?? '{"charges":[],"knows":false}';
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

  apply(at: number, verb: number, values: number[], reply?: string): boolean | string {
    this.#tell(this.#exports.umpire_reply, reply);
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
    return this.#optionalText(this.#exports.umpire_timing) ?? "null";
  }

  describe(): string {
    return this.#optionalText(this.#exports.umpire_describe) ?? "";
  }

  draw(): string {
    return this.#optionalText(this.#exports.umpire_draw) ?? "";
  }

  settle(request: string): string {
    return this.#request("umpire_settle", request);
  }

  deal(request: string): string {
    return this.#request("umpire_deal", request);
  }

  view(): unknown {
    return JSON.parse(this.state());
  }

  #optionalText(enter: (() => number) | undefined): string | undefined {
    return enter && this.#text(this.#call(enter));
  }

  #request(name: "umpire_settle" | "umpire_deal", request: string): string {
    const reader = this.#exports[name];
    if (!reader) throw new Error(`the module doesn't export ${name}`);
    return this.#text(this.#callWith(reader, request, this.#key));
  }

  /** Gives the module a text for its next call, if there is one and the module takes it. */
  #tell(reader: Reader | undefined, text: string | undefined): void {
    if (!reader || text === undefined) return;
    const status = this.#callWith(reader, text);
    if (status !== GO_ON) throw new Error(this.#message() || `the module answered with the status ${status}`);
  }

  /** Calls an export with the `key` and then the `text` in the buffer. */
  #callWith(reader: Reader, text: string, key: number[] = []): number {
    const bytes = new TextEncoder().encode(text);
    const buffer = this.#buffer(4 * key.length + bytes.length);
    const { byteOffset, byteLength } = buffer;
    for (const [index, word] of key.entries()) buffer.setUint32(4 * index, word, true);
    new Uint8Array(buffer.buffer).set(bytes, byteOffset + 4 * key.length);
    return this.#call(() => reader(byteLength));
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
