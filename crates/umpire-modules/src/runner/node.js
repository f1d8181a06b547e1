"use strict";

// runner/main.ts
var import_node_fs = require("node:fs");
var import_node_v8 = require("node:v8");

// runner/runner.ts
var import_node_vm = require("node:vm");

// client/error.ts
function messageOf(thrown) {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

// client/module_wasm.ts
var GO_ON = 0;
var OVER = 1;
var REFUSED = 2;
var WasmInstance = class {
  #exports;
  #key;
  constructor(module2, key) {
    this.#exports = new WebAssembly.Instance(module2).exports;
    this.#key = key;
  }
  manifest() {
    return this.#text(this.#call(this.#exports.umpire_manifest));
  }
  init(setup, given) {
    this.#tell(this.#exports.umpire_given, given);
    return this.#answer(this.#callWith(this.#exports.umpire_init, setup, this.#key));
  }
  started() {
    return this.#optionalText(this.#exports.umpire_started) ?? '{"charges":[],"knows":false}';
  }
  check(at, verb, values) {
    const { umpire_check } = this.#exports;
    if (!umpire_check) return void 0;
    this.#writeArguments(values);
    const status = this.#call(() => umpire_check(at, verb));
    if (status === REFUSED) return this.#message();
    if (status !== GO_ON) throw new Error(`the module's check answered with the status ${status}`);
    return void 0;
  }
  apply(at, verb, values, reply) {
    this.#tell(this.#exports.umpire_reply, reply);
    this.#writeArguments(values);
    return this.#answer(this.#call(() => this.#exports.umpire_apply(at, verb)));
  }
  tick() {
    return isOver(this.#call(this.#exports.umpire_tick));
  }
  outcome() {
    return this.#text(this.#call(this.#exports.umpire_outcome));
  }
  state() {
    return this.#text(this.#call(this.#exports.umpire_state));
  }
  timing() {
    return this.#optionalText(this.#exports.umpire_timing) ?? "null";
  }
  describe() {
    return this.#optionalText(this.#exports.umpire_describe) ?? "";
  }
  draw() {
    return this.#optionalText(this.#exports.umpire_draw) ?? "";
  }
  settle(request) {
    return this.#request("umpire_settle", request);
  }
  deal(request) {
    return this.#request("umpire_deal", request);
  }
  view() {
    return JSON.parse(this.state());
  }
  #optionalText(enter) {
    return enter && this.#text(this.#call(enter));
  }
  #request(name, request) {
    const reader = this.#exports[name];
    if (!reader) throw new Error(`the module doesn't export ${name}`);
    return this.#text(this.#callWith(reader, request, this.#key));
  }
  /** Gives the module a text for its next call, if there is one and the module takes it. */
  #tell(reader, text) {
    if (!reader || text === void 0) return;
    const status = this.#callWith(reader, text);
    if (status !== GO_ON) throw new Error(this.#message() || `the module answered with the status ${status}`);
  }
  /** Calls an export with the `key` and then the `text` in the buffer. */
  #callWith(reader, text, key = []) {
    const bytes = new TextEncoder().encode(text);
    const buffer = this.#buffer(4 * key.length + bytes.length);
    const { byteOffset, byteLength } = buffer;
    for (const [index, word] of key.entries()) buffer.setUint32(4 * index, word, true);
    new Uint8Array(buffer.buffer).set(bytes, byteOffset + 4 * key.length);
    return this.#call(() => reader(byteLength));
  }
  /** A trap says only that it happened, so the module's own message is added to it. */
  #call(enter) {
    try {
      return enter();
    } catch (cause) {
      throw new Error(this.#message() || messageOf(cause), { cause });
    }
  }
  #answer(status) {
    return status === REFUSED ? this.#message() : isOver(status);
  }
  #message() {
    return this.#text(this.#exports.umpire_message());
  }
  #writeArguments(values) {
    const buffer = this.#buffer(8 * values.length);
    for (const [index, value] of values.entries()) buffer.setBigInt64(8 * index, BigInt(value), true);
  }
  #buffer(length) {
    const address = this.#call(() => this.#exports.umpire_buffer(length));
    return new DataView(this.#exports.memory.buffer, address, length);
  }
  #text(address) {
    const { buffer } = this.#exports.memory;
    const length = new DataView(buffer).getUint32(address, true);
    return new TextDecoder().decode(new Uint8Array(buffer, address + 4, length));
  }
};
function isOver(status) {
  if (status !== GO_ON && status !== OVER) throw new Error(`the module answered with the status ${status}`);
  return status === OVER;
}

// runner/array_from.ts
function speedUpArrayFrom() {
  const List = Array;
  const engines = Array.from;
  const { iterator } = Symbol;
  const { apply } = Reflect;
  function from(source, make, self) {
    const isPlain = this === List && typeof make === "function" && self === void 0;
    const length = isPlain && source?.[iterator] === void 0 ? source?.length : void 0;
    if (!isPlain || !source || typeof length !== "number" || length !== length >>> 0) {
      return apply(engines, this, [source, make, self]);
    }
    const list = [];
    for (let index = 0; index < length; index++) list[index] = make(source[index], index);
    return list;
  }
  Object.defineProperty(List, "from", { value: from });
}

// runner/runner.ts
var Fault = class extends Error {
};
var Runner = class {
  /** The modules' realm, which has none of Node's globals. */
  #realm = (0, import_node_vm.createContext)();
  /** What these two make belongs to that realm, so a module is given nothing of Node's. */
  parse = (0, import_node_vm.runInContext)("JSON.parse", this.#realm);
  #newList = (0, import_node_vm.runInContext)("() => []", this.#realm);
  #programs = /* @__PURE__ */ new Map();
  #current;
  /** The dealer's, to the next input. */
  #reply;
  #ticks = 0;
  #over = false;
  constructor() {
    (0, import_node_vm.runInContext)(`"use strict"; (${speedUpArrayFrom})()`, this.#realm);
  }
  answer(steps) {
    const answer = { steps: 0, inputs: 0, ticks: 0, over: false, texts: [] };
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
  get #instance() {
    if (!this.#current) throw new Fault("no instance was created");
    return this.#current;
  }
  /** Gives whether the step was carried out in full. */
  #carryOut(step, answer) {
    if (step === "describe" || step === "draw")
      answer.texts.push(asText(this.#instance[step] ? this.#instance[step]() : ""));
    else if (typeof step === "string") answer.texts.push(asText(this.#instance[step]?.() ?? "null"));
    else if ("play" in step) return this.#play(step.play, answer);
    else if ("tick" in step) this.#tickUntil(step.tick);
    else if ("check" in step)
      return !this.#over && this.#take(this.#instance.check?.(...step.check) ?? false, answer);
    else if ("init" in step)
      return this.#take(this.#instance.init(step.init[0], step.init[1] ?? void 0), answer);
    else if ("reply" in step) this.#reply = step.reply;
    else if ("call" in step) answer.texts.push(this.#call(...step.call));
    else if ("create" in step) this.#create(...step.create);
    else this.#load(...step.load);
    return true;
  }
  #play(numbers, answer) {
    const instance = this.#instance;
    for (let next = 0; next < numbers.length; answer.inputs++) {
      this.#tickUntil(numbers[next++]);
      const at = numbers[next++];
      const verb = numbers[next++];
      const count = numbers[next++];
      const values = this.#newList();
      while (values.length < count) values.push(numbers[next++]);
      const reply = this.#reply;
      this.#reply = void 0;
      if (this.#over || !this.#take(instance.apply(at, verb, values, reply), answer)) return false;
    }
    return true;
  }
  /** Notes what the module made of a setup or an input, and gives whether it took it. */
  #take(status, answer) {
    if (typeof status === "boolean") this.#over = status;
    else answer.refusal = asText(status);
    return typeof status === "boolean";
  }
  #tickUntil(count) {
    for (; !this.#over && this.#ticks < count; this.#ticks++) {
      const status = this.#instance.tick();
      if (typeof status !== "boolean") throw new Fault(`the rules refused a tick: ${asText(status)}`);
      this.#over = status;
    }
  }
  #create(name, key) {
    this.#current = void 0;
    this.#reply = void 0;
    this.#ticks = 0;
    this.#over = false;
    this.#current = this.#programs.get(name)?.(key);
  }
  #call(name, key, method, request) {
    return asText(this.#programs.get(name)?.(key)[method]?.(request));
  }
  #load(name, form, code) {
    if (form === "webassembly") {
      const compiled = new WebAssembly.Module(Buffer.from(code, "base64"));
      this.#programs.set(name, (key) => new WasmInstance(compiled, key));
    } else {
      const evaluate = (0, import_node_vm.runInContext)(code, this.#realm, { filename: "module.js" });
      this.#programs.set(name, (key) => evaluate()(key));
    }
  }
  #describe(thrown) {
    if (thrown instanceof Fault) return thrown.message;
    const text = String(thrown);
    if (text.endsWith("Error: Maximum call stack size exceeded")) return "the rules ran out of stack";
    return `the rules ${this.#current instanceof WasmInstance ? "trapped:" : "threw"} ${text}`;
  }
};
function asText(value) {
  if (typeof value === "string") return value;
  throw new Fault(`the module doesn't have the interface that Umpire calls: it gave ${typeof value}`);
}

// runner/main.ts
var NEWLINE = 10;
function* lines() {
  const buffer = Buffer.alloc(1 << 17);
  let unfinished = [];
  for (let length = (0, import_node_fs.readSync)(0, buffer); length > 0; length = (0, import_node_fs.readSync)(0, buffer)) {
    const end = buffer.lastIndexOf(NEWLINE, length - 1);
    if (end >= 0) {
      const text = Buffer.concat([...unfinished, buffer.subarray(0, end)]).toString();
      unfinished = [];
      yield* text.split("\n");
    }
    if (end + 1 < length) unfinished.push(Buffer.from(buffer.subarray(end + 1, length)));
  }
}
(0, import_node_v8.setFlagsFromString)("--max-inlined-bytecode-size-cumulative=3000");
var runner = new Runner();
for (const line of lines()) {
  (0, import_node_fs.writeSync)(1, `${JSON.stringify(runner.answer(runner.parse(line)))}
`);
}
