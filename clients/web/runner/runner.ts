/** Carries out steps on modules. It decides nothing: its host has worked out what to play, and judges the answer. */

import { createContext, runInContext } from "node:vm";
import type { ModuleInstance } from "../client/module_play.js";
import { WasmInstance } from "../client/module_wasm.js";

type Input = [at: number, verb: number, values: number[]];

export type Step =
  | { load: [name: string, form: "script" | "webassembly", code: string] }
  | { create: [name: string, key: number[]] }
  | { init: string }
  | { tick: number }
  | { check: Input }
  | { apply: Input }
  | "manifest"
  | "outcome"
  | "state"
  | "timing";

interface Answer {
  steps: number;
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
  /** What this makes belongs to that realm, so a module is given nothing of Node's. */
  readonly parse: (text: string) => unknown = runInContext("JSON.parse", this.#realm);
  readonly #programs = new Map<string, (key: number[]) => ModuleInstance>();
  #current: ModuleInstance | undefined;
  #ticks = 0;
  #over = false;

  answer(steps: Step[]): Answer {
    const answer: Answer = { steps: 0, ticks: 0, over: false, texts: [] };
    try {
      for (const step of steps) {
        if (this.#over && typeof step !== "string" && ("apply" in step || "check" in step)) break;
        const refusal = this.#carryOut(step, answer.texts);
        if (refusal !== undefined) {
          answer.refusal = refusal;
          break;
        }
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

  /** Gives the reason, if the module refuses the step. */
  #carryOut(step: Step, texts: string[]): string | undefined {
    if (typeof step === "string") texts.push(asText(this.#instance[step]?.() ?? "null"));
    else if ("apply" in step) return this.#take(this.#instance.apply(step.apply[0], step.apply[1], step.apply[2]));
    else if ("tick" in step) this.#tickUntil(step.tick);
    else if ("check" in step) return this.#check(step.check);
    else if ("init" in step) return this.#take(this.#instance.init(step.init));
    else if ("create" in step) this.#create(...step.create);
    else this.#load(...step.load);
    return undefined;
  }

  #check(input: Input): string | undefined {
    const refusal = this.#instance.check?.(...input) ?? undefined;
    return refusal === undefined ? undefined : asText(refusal);
  }

  #take(status: unknown): string | undefined {
    if (typeof status !== "boolean") return asText(status);
    this.#over = status;
    return undefined;
  }

  #tickUntil(count: number): void {
    const instance = this.#instance;
    while (!this.#over && this.#ticks < count) {
      const refusal = this.#take(instance.tick());
      if (refusal !== undefined) throw new Fault(`the rules refused a tick: ${refusal}`);
      this.#ticks++;
    }
  }

  #create(name: string, key: number[]): void {
    this.#current = undefined;
    this.#ticks = 0;
    this.#over = false;
    this.#current = this.#programs.get(name)?.(key);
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
