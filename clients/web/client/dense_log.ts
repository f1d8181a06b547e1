/** A module's log in the dense form of docs/formats.md. The engine's WebAssembly has no room to write it. */

import type { Logged } from "./base_game.js";
import { list, text, uint, zigzag } from "./bincode.js";
import type { ModuleInput } from "./module_play.js";

const MARK = [0x00, 0x11];

/** A verb with its arguments' names. */
interface Shape {
  index: number;
  /** The arguments of the latest input that had this shape. */
  values: bigint[];
}

export class DenseLog {
  readonly #shapes = new Map<string, Shape>();
  readonly #shapeBytes: number[] = [];
  readonly #inputBytes: number[] = [];
  #time = 0;

  constructor(inputs: readonly Logged[]) {
    for (const input of inputs) this.add(input);
  }

  /** The length of `bytes`, at a cost that doesn't grow with it. */
  get size(): number {
    return MARK.length + uint(this.#shapes.size).length + this.#shapeBytes.length + this.#inputBytes.length;
  }

  get bytes(): number[] {
    return MARK.concat(uint(this.#shapes.size), this.#shapeBytes, this.#inputBytes);
  }

  add(input: Logged): void {
    const { at, do: verb, ...named } = input as ModuleInput;
    const shape = this.#shapeOf(verb, Object.keys(named));
    // Two arguments can be 2^54 apart, which a `number` would round.
    const values = Object.values(named).map(BigInt);
    this.#addLeb128(BigInt(at - this.#time));
    this.#addLeb128(BigInt(shape.index));
    for (const [index, value] of values.entries())
      this.#addLeb128(zigzag(value - (shape.values[index] ?? 0n)));
    this.#time = at;
    shape.values = values;
  }

  #shapeOf(verb: string, names: string[]): Shape {
    const key = [verb, ...names].join();
    let shape = this.#shapes.get(key);
    if (!shape) {
      shape = { index: this.#shapes.size, values: [] };
      this.#shapes.set(key, shape);
      this.#shapeBytes.push(...text(verb), ...list(names, text));
    }
    return shape;
  }

  #addLeb128(value: bigint): void {
    let rest = value;
    for (; rest >= 0x80n; rest >>= 7n) this.#inputBytes.push(Number(rest & 0x7fn) | 0x80);
    this.#inputBytes.push(Number(rest));
  }
}
