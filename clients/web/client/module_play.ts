/**
 * Drives a studio's module as docs/modules.md lays down, and so as the service does.
 *
 * This file imports nothing and uses nothing of its host's, so that tests can run it in a bare JavaScript engine.
 */

/** A fresh copy of a game's rules. A `boolean` says whether the game is over, and a `string` is a refusal. */
export interface ModuleInstance {
  manifest(): string;
  /** `given` has the `player` and the `day`. Without it, the module plays as a new player on day 0. */
  init(setup: string, given?: string): boolean | string;
  /** What `init` charged for, and whether it looked at what it was given. */
  started?(): string;
  /** Refuses an input before `apply` sees it, and changes nothing. */
  check?(at: number, verb: number, values: number[]): string | undefined;
  /** `reply` is given for the dealer's verbs, and for no others. */
  apply(at: number, verb: number, values: number[], reply?: string): boolean | string;
  tick(): boolean;
  outcome(): string;
  state(): string;
  /** Only the service asks for this. */
  timing?(): string;
  /** Words for the last input that was applied. It is empty if there are none. */
  describe?(): string;
  /** An SVG of the state. It is empty if there is none. */
  draw?(): string;
  /** Gives the new save and more facts. It is asked of a fresh instance, whose key is from the hidden seed. */
  settle?(request: string): string;
  /** Gives the dealer's replies. It too is asked of a fresh instance. */
  deal?(request: string): string;
  view(): unknown;
}

/** The range of each of a verb's arguments. */
type Ranges = Record<string, [least: number, most: number]>;

export interface Manifest {
  interface: number;
  name: string;
  inputs: Record<string, Ranges>;
  tick_us?: number | null;
  plays_on?: boolean;
  /** A new player's. */
  save?: object;
  /** The assets that the rules may see. */
  reads?: string[];
  /** The verbs that go to the service before they are applied, the dealer's among them. */
  online?: string[];
  dealer?: string[];
  settles?: boolean;
}

/** One line of a log: its time, its verb and the verb's arguments. */
export interface ModuleInput {
  at: number;
  do: string;
  [argument: string]: number | string;
}

/** An outcome. */
export interface Facts {
  score: number;
  [fact: string]: number | boolean;
}

const LAST_TICK = 360_000;
const MAX_U32 = 2 ** 32 - 1;

/** The module's own refusal of a setup. Anything else that a `ModulePlay` throws is a fault in the rules. */
export class RefusedSetup extends Error {}

/** One play of a module. It keeps no clock: times are whole milliseconds, from its caller. */
export class ModulePlay {
  readonly manifest: Manifest;
  readonly #makeInstance: () => ModuleInstance;
  readonly #setup: string;
  readonly #given: string | undefined;
  readonly #taken: [input: ModuleInput, reply: unknown][] = [];
  #instance: ModuleInstance;
  #time = 0;
  #ticks = 0;
  #applied = 0;
  #over = false;

  constructor(makeInstance: () => ModuleInstance, setup: object, given?: object) {
    this.#makeInstance = makeInstance;
    this.#setup = sortedJson(setup);
    this.#given = given && JSON.stringify(given);
    this.#instance = makeInstance();
    this.manifest = JSON.parse(this.#instance.manifest());
    this.#init();
  }

  get over(): boolean {
    return this.#over;
  }

  /** How many ticks have been played. */
  get ticks(): number {
    return this.#ticks;
  }

  /** How many inputs have got past `check`. Any other has left the instance as it was. */
  get applied(): number {
    return this.#applied;
  }

  /** Plays every tick that is due up to and at `to`. */
  advance(to: number): void {
    this.#time = Math.max(this.#time, to);
    this.#tickUntil(this.#ticksDue(to));
  }

  /** Plays the ticks that are due, and gives the reason if the input would be refused before `apply` saw it. */
  check(input: ModuleInput): string | null {
    if (!isWhole(input.at, this.#time, MAX_U32)) {
      return `the time is ${input.at}, not a whole number from ${this.#time} to ${MAX_U32}`;
    }
    this.advance(input.at);
    return this.#mistakeIn(input) ?? this.#check(this.asLogged(input));
  }

  /** Plays the ticks that are due, and then the input. Gives the reason if it is refused, and otherwise null. */
  apply(input: ModuleInput, reply?: unknown): string | null {
    const mistake = this.check(input);
    if (mistake !== null) return mistake;
    const logged = this.asLogged(input);
    this.#applied++;
    const refusal = this.#give(logged, reply);
    // The module may have changed its state or drawn chance before it refused.
    if (refusal !== null) this.#rebuild(this.#ticks);
    else this.#taken.push([logged, reply]);
    return refusal;
  }

  /** An input with only the arguments that the manifest lists. */
  asLogged(input: ModuleInput): ModuleInput {
    const logged: ModuleInput = { at: input.at, do: input.do };
    for (const name of Object.keys(this.#rangesOf(input.do) ?? {})) {
      const value = input[name];
      // JSON writes -0 as 0, and the module must be given here what the service will give it.
      if (value !== undefined) logged[name] = value === 0 ? 0 : value;
    }
    return logged;
  }

  /** Ends the log, and gives the outcome. */
  finish(): Facts {
    if (this.manifest.plays_on && this.manifest.tick_us) this.#tickUntil(LAST_TICK);
    return this.outcome();
  }

  /** The facts as they stand. */
  outcome(): Facts {
    const facts: Facts = JSON.parse(this.#instance.outcome());
    if (!isWhole(facts.score, 0, MAX_U32)) {
      throw new Error(`the outcome's score is ${facts.score}, not a whole number from 0 to ${MAX_U32}`);
    }
    for (const [name, value] of Object.entries(facts)) {
      if (typeof value !== "boolean" && !Number.isSafeInteger(value)) {
        throw new Error(`the outcome's ${name} is ${value}, not a whole number or a boolean`);
      }
    }
    return facts;
  }

  /** The text that the state hash is made from. */
  state(): string {
    return this.#instance.state();
  }

  /** The state, for a page to draw. */
  view(): unknown {
    return this.#instance.view();
  }

  /** Takes back the last tick, which no input may have followed. Gives the last time before it was due. */
  undoTick(): number {
    this.#time = Math.ceil((this.#ticks * (this.manifest.tick_us ?? 0)) / 1_000) - 1;
    this.#rebuild(this.#ticks - 1);
    return this.#time;
  }

  /** Plays the inputs that were taken on a fresh instance, and so many ticks in all. */
  #rebuild(ticks: number): void {
    this.#instance = this.#makeInstance();
    this.#ticks = 0;
    this.#init();
    for (const [input, reply] of this.#taken) {
      this.#tickUntil(this.#ticksDue(input.at));
      const refusal = this.#check(input) ?? this.#give(input, reply);
      if (refusal !== null) throw new Error(`an input that was taken once was then refused: ${refusal}`);
    }
    this.#tickUntil(ticks);
  }

  #init(): void {
    const answer = this.#instance.init(this.#setup, this.#given);
    if (typeof answer === "string") throw new RefusedSetup(answer);
    this.#over = answer;
  }

  #ticksDue(time: number): number {
    const { tick_us } = this.manifest;
    return tick_us ? Math.floor((time * 1_000) / tick_us) : 0;
  }

  #tickUntil(count: number): void {
    while (!this.#over && this.#ticks < count) {
      const over = this.#instance.tick();
      this.#ticks++;
      this.#over = over || this.#ticks === LAST_TICK;
    }
  }

  #rangesOf(verb: string): Ranges | undefined {
    const { inputs } = this.manifest;
    return Object.keys(inputs).includes(verb) ? inputs[verb] : undefined;
  }

  /** What the host refuses without asking the module. */
  #mistakeIn(input: ModuleInput): string | null {
    if (this.#over) return "the game is over";
    const ranges = this.#rangesOf(input.do);
    if (!ranges) return input.do === "quit" ? null : `${this.manifest.name} has no input "${input.do}"`;
    for (const [name, [least, most]] of Object.entries(ranges)) {
      if (!isWhole(input[name], least, most)) {
        return `${name} is ${JSON.stringify(input[name])}, not a whole number from ${least} to ${most}`;
      }
    }
    return null;
  }

  /** An input's verb and arguments as the module is given them. A `quit` that it doesn't list is verb -1. */
  #numbered(input: ModuleInput): [verb: number, values: number[]] {
    const verb = Object.keys(this.manifest.inputs).indexOf(input.do);
    return [verb, Object.keys(this.#rangesOf(input.do) ?? {}).map((name) => Number(input[name]))];
  }

  /** The refusal of the module's `check`, or null. It has no say over a `quit`, since a player can always leave. */
  #check(input: ModuleInput): string | null {
    if (input.do === "quit") return null;
    return this.#instance.check?.(input.at, ...this.#numbered(input)) ?? null;
  }

  /** Gives the module an input that has been checked. Gives back its refusal, or null. */
  #give(input: ModuleInput, reply: unknown): string | null {
    const [verb, values] = this.#numbered(input);
    const replyText = this.manifest.dealer?.includes(input.do) ? JSON.stringify(reply) : undefined;
    const answer = verb < 0 ? true : this.#instance.apply(input.at, verb, values, replyText);
    if (typeof answer === "string") return answer;
    this.#over = answer || input.do === "quit";
    return null;
  }
}

function isWhole(value: unknown, least: number, most: number): boolean {
  return typeof value === "number" && Number.isInteger(value) && value >= least && value <= most;
}

/** JSON with its keys sorted, as the service writes a setup. */
export function sortedJson(value: object): string {
  return writeSorted(JSON.parse(JSON.stringify(value)));
}

function writeSorted(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(writeSorted).join(",")}]`;
  const entries = Object.entries(value).sort(([first], [second]) => (first < second ? -1 : 1));
  return `{${entries.map(([key, item]) => `${JSON.stringify(key)}:${writeSorted(item)}`).join(",")}}`;
}
