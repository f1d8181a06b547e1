/** Carries out steps on modules. It decides nothing: its host has worked out what to play, and judges the answer. */

import { createContext, runInContext } from "node:vm";
import type { ModuleInstance } from "../client/module_play.js";
import { WasmInstance } from "../client/module_wasm.js";
import { speedUpArrayFrom } from "./array_from.js";

export type Step =
  | { load: [name: string, form: "script" | "webassembly", code: string] }
  | { create: [name: string, key: number[]] }
  | { init: [setup: string, given: string | null] }
  | { tick: number }
  | { check: [at: number, verb: number, values: number[]] }
  | { play: number[] }
  | { reply: string }
  | { call: [name: string, key: number[], method: "deal" | "settle", request: string] }
  | "manifest"
  | "started"
  | "outcome"
  | "state"
  | "timing"
  | "describe"
  | "draw";

interface Answer {
  steps: number;
  inputs: number;
  ticks: number;
  over: boolean;
  texts: string[];
  refusal?: string;
  fault?: string;
  stack?: string;
}

/** A fault that is already in words. */
class Fault extends Error {}

export class Runner {
  /** The modules' realm, which has none of Node's globals. */
  readonly #realm = createContext();
  /** What these two make belongs to that realm, so a module is given nothing of Node's. */
  readonly parse: (text: string) => unknown = runInContext("JSON.parse", this.#realm);
  readonly #newList: () => number[] = runInContext("() => []", this.#realm);
  readonly #programs = new Map<string, (key: number[]) => ModuleInstance>();
  #current: ModuleInstance | undefined;
  /** The dealer's, to the next input. */
  #reply: string | undefined;
  #ticks = 0;
  #over = false;

  constructor() {
    runInContext(`"use strict"; (${speedUpArrayFrom})()`, this.#realm);
  }

  answer(steps: Step[]): Answer {
    const answer: Answer = { steps: 0, inputs: 0, ticks: 0, over: false, texts: [] };
    try {
      for (const step of steps) {
        if (!this.#carryOut(step, answer)) break;
        answer.steps++;
      }
    } catch (thrown) {
      answer.fault = this.#describe(thrown);
      answer.stack = String(Object(thrown).stack);
    }
    answer.ticks = this.#ticks;
    answer.over = this.#over;
    return answer;
  }

  get #instance(): ModuleInstance {
    if (!this.#current) throw new Fault("no instance was created");
    return this.#current;
  }

  /** Gives whether the step was carried out in full. */
  #carryOut(step: Step, answer: Answer): boolean {
    if (step === "describe" || step === "draw")
      answer.texts.push(asText(this.#instance[step] ? this.#instance[step]() : ""));
    else if (typeof step === "string") answer.texts.push(asText(this.#instance[step]?.() ?? "null"));
    else if ("play" in step) return this.#play(step.play, answer);
    else if ("tick" in step) this.#tickUntil(step.tick);
    else if ("check" in step)
      return !this.#over && this.#take(this.#instance.check?.(...step.check) ?? false, answer);
    else if ("init" in step)
      return this.#take(this.#instance.init(step.init[0], step.init[1] ?? undefined), answer);
    else if ("reply" in step) this.#reply = step.reply;
    else if ("call" in step) answer.texts.push(this.#call(...step.call));
    else if ("create" in step) this.#create(...step.create);
    else this.#load(...step.load);
    return true;
  }

  #play(numbers: number[], answer: Answer): boolean {
    const instance = this.#instance;
    for (let next = 0; next < numbers.length; answer.inputs++) {
      this.#tickUntil(numbers[next++] as number);
      const at = numbers[next++] as number;
      const verb = numbers[next++] as number;
      const count = numbers[next++] as number;
      const values = this.#newList();
      while (values.length < count) values.push(numbers[next++] as number);
      const reply = this.#reply;
      this.#reply = undefined;
      if (this.#over || !this.#take(instance.apply(at, verb, values, reply), answer)) return false;
    }
    return true;
  }

  /** Notes what the module made of a setup or an input, and gives whether it took it. */
  #take(status: unknown, answer: Answer): boolean {
    if (typeof status === "boolean") this.#over = status;
    else answer.refusal = asText(status);
    return typeof status === "boolean";
  }

  #tickUntil(count: number): void {
    for (; !this.#over && this.#ticks < count; this.#ticks++) {
      const status: unknown = this.#instance.tick();
      if (typeof status !== "boolean") throw new Fault(`the rules refused a tick: ${asText(status)}`);
      this.#over = status;
    }
  }

  #create(name: string, key: number[]): void {
    this.#current = undefined;
    this.#reply = undefined;
    this.#ticks = 0;
    this.#over = false;
    this.#current = this.#programs.get(name)?.(key);
  }

  #call(name: string, key: number[], method: "deal" | "settle", request: string): string {
    return asText(this.#programs.get(name)?.(key)[method]?.(request));
  }

  #load(name: string, form: string, code: string): void {
    if (form === "webassembly") {
      const compiled = new WebAssembly.Module(Buffer.from(code, "base64"));
      this.#programs.set(name, (key) => new WasmInstance(compiled, key));
    } else {
      const evaluate = runInContext(code, this.#realm, { filename: "module.js" });
      this.#programs.set(name, (key) => evaluate()(key));
    }
  }

  #describe(thrown: unknown): string {
    if (thrown instanceof Fault) return thrown.message;
    const text = String(thrown);
    if (text.endsWith("Error: Maximum call stack size exceeded")) return "the rules ran out of stack";
    return `the rules ${this.#current instanceof WasmInstance ? "trapped:" : "threw"} ${text}`;
  }
}

function asText(value: unknown): string {
  if (typeof value === "string") return value;
  throw new Fault(`the module doesn't have the interface that Umpire calls: it gave ${typeof value}`);
}
