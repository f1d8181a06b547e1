// umpire-rules 1
export default function (key) {
const __umpire = {};
(() => {
// umpire-rules:runtime/stream.js
var CONSTANTS = [1634760805, 857760878, 2036477234, 1797285236];
var COUNTER = 12;
function openStream(key2) {
  const start = [...CONSTANTS, ...key2, 0, 0, 0, 0].map((word) => word | 0);
  let block = [];
  let blocks = 0;
  let used = 0;
  return () => {
    if (used === block.length) {
      start[COUNTER] = blocks++;
      block = makeBlock(start);
      used = 0;
    }
    const index = used++;
    return block[index] + start[index] >>> 0;
  };
}
function makeBlock(start) {
  const words = start.slice();
  for (let round = 0; round < 8; round += 2) {
    mix(words, 0, 4, 8, 12);
    mix(words, 1, 5, 9, 13);
    mix(words, 2, 6, 10, 14);
    mix(words, 3, 7, 11, 15);
    mix(words, 0, 5, 10, 15);
    mix(words, 1, 6, 11, 12);
    mix(words, 2, 7, 8, 13);
    mix(words, 3, 4, 9, 14);
  }
  return words;
}
function mix(words, first, second, third, fourth) {
  let a = words[first];
  let b = words[second];
  let c = words[third];
  let d = words[fourth];
  a = a + b | 0;
  d = (d ^ a) << 16 | (d ^ a) >>> 16;
  c = c + d | 0;
  b = (b ^ c) << 12 | (b ^ c) >>> 20;
  a = a + b | 0;
  d = (d ^ a) << 8 | (d ^ a) >>> 24;
  c = c + d | 0;
  b = (b ^ c) << 7 | (b ^ c) >>> 25;
  words[first] = a;
  words[second] = b;
  words[third] = c;
  words[fourth] = d;
}

// umpire-rules:runtime/chance.js
var WORDS = 4294967296;
var nextWord;
var reader;
function seed(key2) {
  nextWord = openStream(key2);
}
function withoutChance(name, read2) {
  reader = name;
  try {
    return read2();
  } finally {
    reader = void 0;
  }
}
function draw() {
  if (reader)
    throw new Error(`${reader} drew chance, which only init, apply and tick may do`);
  return nextWord();
}
function below(bound) {
  if (!Number.isInteger(bound) || bound < 1 || bound > WORDS) {
    throw new RangeError(`random.below needs a whole number from 1 to ${WORDS}, but was given ${bound}`);
  }
  const word = draw();
  const carry = Math.floor((word & 65535) * bound / 65536);
  return Math.floor(((word >>> 16) * bound + carry) / 65536);
}
function chance(percent) {
  if (!Number.isFinite(percent)) {
    throw new RangeError(`random.chance needs a percentage, but was given ${percent}`);
  }
  return draw() * 100 < percent * WORDS;
}
function pick(list) {
  if (!list?.length)
    throw new RangeError("random.pick needs a list that is not empty");
  return list[below(list.length)];
}
var random = { below, chance, pick };

// umpire-rules:runtime/outcome.js
var FIELD_NAME = /^[A-Za-z]\w{0,31}$/;
var FIELD_NAME_RULE = "1 to 32 letters, digits and _, beginning with a letter";
var MOST_FACTS = 32;
var HIGHEST_SCORE = 4294967295;
function outcomeText(outcome) {
  if (typeof outcome !== "object" || outcome === null) {
    throw new TypeError(`outcome must return an object with a score, but returned ${describe(outcome)}`);
  }
  const facts = { ...outcome };
  const { score } = facts;
  if (typeof score !== "number" || !Number.isInteger(score) || score < 0 || score > HIGHEST_SCORE) {
    throw new TypeError(`the fact "score" must be a whole number from 0 to ${HIGHEST_SCORE}, but is ${describe(score)}`);
  }
  checkFacts(facts);
  return JSON.stringify(facts);
}
function checkFacts(facts) {
  const entries = Object.entries(facts);
  if (entries.length > MOST_FACTS) {
    throw new TypeError(`the outcome has ${entries.length} facts, and the most is ${MOST_FACTS}`);
  }
  for (const [name, value] of entries) {
    if (!FIELD_NAME.test(name))
      throw new TypeError(`the fact "${name}" needs a name of ${FIELD_NAME_RULE}`);
    if (typeof value !== "boolean" && !Number.isSafeInteger(value)) {
      throw new TypeError(`the fact "${name}" must be a whole number or a boolean, but is ${describe(value)}`);
    }
  }
}
function describe(value) {
  if (value === void 0)
    return "missing";
  if (typeof value === "string")
    return `the text ${JSON.stringify(value)}`;
  if (typeof value === "bigint")
    return `the BigInt ${value}`;
  if (typeof value === "function")
    return "a function";
  if (Array.isArray(value))
    return "a list";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

// umpire-rules:runtime/save.js
function mistakeInSave(value, path = "save", holders = []) {
  if (value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) {
    return void 0;
  }
  const mistake = (found) => `${path} must be plain JSON, but is ${found}`;
  if (typeof value !== "object")
    return mistake(value === void 0 ? "undefined" : describe(value));
  if (holders.includes(value))
    return mistake("a cycle");
  const isList = Array.isArray(value);
  if (!isList && !isPlain(value))
    return mistake("an instance of a class, such as a Map");
  for (const [key2, item] of isList ? value.entries() : Object.entries(value)) {
    const found = mistakeInSave(item, isList ? `${path}[${key2}]` : `${path}.${key2}`, [...holders, value]);
    if (found)
      return found;
  }
  return void 0;
}
function isPlain(object) {
  const prototype = Object.getPrototypeOf(object);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

// umpire-rules:runtime/hidden.js
function settleText(game, request) {
  const { save, outcome, setup, day, rewarded } = JSON.parse(request);
  const facts = game.settle?.(save, { outcome, setup, day, rewarded, random }) ?? {};
  if (typeof facts !== "object" || Array.isArray(facts)) {
    throw new TypeError(`settle must return an object of facts, or nothing, but returned ${describe(facts)}`);
  }
  checkFacts({ ...facts });
  const mistake = mistakeInSave(save);
  if (mistake)
    throw new TypeError(mistake);
  return JSON.stringify({ save, facts });
}
function dealText(dealer, request) {
  const { setup, inputs, from } = JSON.parse(request);
  const secret = dealer.init ? dealer.init({ setup, random }) : {};
  const replies = [];
  for (const [index, input] of inputs.entries()) {
    if (!dealer[input.do])
      throw new RangeError(`the dealer has no verb "${input.do}"`);
    const reply = dealer[input.do]?.(secret, input, { random });
    if (index >= from)
      replies.push(JSON.stringify(reply) ?? "null");
  }
  return `[${replies.join(",")}]`;
}

// umpire-rules:runtime/manifest.js
function manifestText(game) {
  const dealt = dealersVerbs(game.dealer);
  const unlessEmpty = (names = []) => names.length > 0 ? [...new Set(names)] : void 0;
  const ofSecondInterface = {
    save: game.save,
    reads: unlessEmpty(game.reads),
    online: unlessEmpty([...game.online ?? [], ...dealt]),
    dealer: unlessEmpty(dealt),
    settles: game.settle && true
  };
  return JSON.stringify({
    // Older hosts can still play a game that needs nothing more.
    interface: Object.values(ofSecondInterface).some(Boolean) ? 2 : 1,
    name: game.name,
    inputs: game.inputs,
    tick_us: game.tickMs && Math.floor(game.tickMs * 1e3),
    plays_on: game.tick && game.over && true,
    portable: true,
    ...ofSecondInterface
  });
}
function dealersVerbs(dealer = {}) {
  return Object.keys(dealer).filter((key2) => key2 !== "init");
}

// umpire-rules:runtime/start.js
var MOST_CHARGES = 64;
function runInit(game, setup, given, record) {
  let known;
  let hasReturned = false;
  function look() {
    if (hasReturned && !known)
      throw new Error("player and day must be read before init returns");
    record.knows = true;
    known ??= read(game, given);
    return known;
  }
  const state = game.init({
    setup: JSON.parse(setup),
    random,
    get player() {
      return look().player;
    },
    get day() {
      return look().day;
    },
    charge(name) {
      if (hasReturned)
        throw new Error("charge was called after init returned. Use an online verb instead");
      if (typeof name !== "string")
        throw new TypeError(`charge needs a price's name, but it is ${describe(name)}`);
      if (record.charges.length === MOST_CHARGES)
        throw new RangeError(`a start may have ${MOST_CHARGES} charges at most`);
      record.charges.push(name);
    }
  });
  hasReturned = true;
  return state;
}
function read({ save, reads = [] }, text) {
  const assets = Object.fromEntries(reads.map((name) => [name, 0]));
  const given = JSON.parse(text ?? JSON.stringify({ player: { save, level: 1, assets }, day: 0 }));
  if (!save)
    given.player.save = {};
  return given;
}

// umpire-rules:runtime/number_text.js
function numberText(number) {
  const text = `${number}`;
  if (text.length < 21 || !text.includes("e"))
    return text;
  const [nearest = "", exponent] = number.toExponential(15).split("e");
  const digits = BigInt(nearest.replace(".", ""));
  for (const candidate of [digits, digits + BigInt(Math.sign(number))]) {
    const shorter = `${String(candidate).replace(/(\d)(\d*?)0*$/, "$1.$2")}e${exponent}`;
    if (shorter.length < text.length && Number(shorter) === number)
      return shorter;
  }
  return text;
}

// umpire-rules:runtime/state_text.js
var DEEPEST = 32;
function stateText(state) {
  const numbers = /* @__PURE__ */ new Map();
  const postponed = [];
  function write(value, depth) {
    if (typeof value !== "object" || value === null)
      return writePrimitive(value);
    if (!numbers.has(value)) {
      numbers.set(value, numbers.size);
      if (depth < DEEPEST)
        return writeObject(value, depth + 1);
      postponed.push(value);
    }
    return `#${numbers.get(value)}`;
  }
  function writeList(list, depth) {
    return `[${Array.from(list, (item) => write(item, depth)).join(",")}]`;
  }
  function writeObject(object, depth) {
    if (Array.isArray(object))
      return writeList(object, depth);
    if (object instanceof ArrayBuffer)
      return writeList(new Uint8Array(object), depth);
    if (object instanceof DataView)
      return write(object.buffer, depth);
    if (ArrayBuffer.isView(object))
      return writeList(object, depth);
    if (object instanceof RegExp)
      return `${object}${object.lastIndex}`;
    const fields = Object.entries(object).filter((field) => typeof field[1] !== "function").map((field) => `${JSON.stringify(field[0])}:${write(field[1], depth)}`);
    const items = object instanceof Map || object instanceof Set ? writeList(object, depth) : "";
    return `${items}{${fields.join(",")}}`;
  }
  let text = write(state, 0);
  for (const object of postponed)
    text += `
${writeObject(object, 0)}`;
  return text;
}
function writePrimitive(value) {
  if (typeof value === "string")
    return JSON.stringify(value);
  if (typeof value === "bigint")
    return `${value}n`;
  if (typeof value === "function")
    return "function";
  if (typeof value === "number")
    return Object.is(value, -0) ? "-0" : numberText(value);
  return String(value);
}

// umpire-rules:runtime/instance.js
function makeInstance(game, Refusal) {
  const verbs = Object.entries(game.inputs).map(([name, ranges]) => ({ name, fields: Object.keys(ranges) }));
  const context = { random };
  const { dealer } = game;
  const record = { charges: [], knows: false };
  let state;
  let lastApplied;
  const readOver = () => Boolean(game.over?.(state));
  const isOver = () => withoutChance("over", readOver);
  function reasonFor(error) {
    if (error instanceof Refusal)
      return error.message || "the rules refuse it";
    throw error;
  }
  function inputOf(at, number, values) {
    const verb = verbs[number];
    if (!verb)
      throw new RangeError(`the game has no verb number ${number}`);
    const input = { at, do: verb.name };
    const { fields } = verb;
    for (let index = 0; index < fields.length; index++)
      input[fields[index]] = values[index];
    return input;
  }
  function refusalOf(input) {
    if (input.do === "quit")
      return void 0;
    let answer;
    try {
      answer = withoutChance("check", () => game.check?.(state, input));
    } catch (error) {
      return reasonFor(error);
    }
    if (!answer)
      return void 0;
    if (typeof answer === "string")
      return answer;
    throw new TypeError(`check must return the reason to refuse an input, or nothing to accept it, but returned ${describe(answer)}`);
  }
  function checkReturned(name, returned) {
    if (typeof returned !== "object" || returned === null || returned === state)
      return;
    throw new TypeError(`${name} returned an object, but must change the state in place and return nothing. For a reducer, write Object.assign(state, reduce(state))`);
  }
  function timingText() {
    const timing = withoutChance("timing", () => game.timing?.(state));
    return JSON.stringify(timing ? { window_ms: Math.round(timing.windowMs), errors_ms: timing.errorsMs.map(Math.round) } : null);
  }
  function description() {
    const input = lastApplied;
    return input ? textFrom("describe", () => game.describe?.(state, input)) : "";
  }
  return {
    manifest: () => manifestText(game),
    init(setup, given) {
      try {
        state = runInit(game, setup, given, record);
      } catch (error) {
        return reasonFor(error);
      }
      if (typeof state !== "object" || state === null) {
        throw new TypeError(`init must return the state as an object, but it is ${describe(state)}`);
      }
      return isOver();
    },
    started: () => JSON.stringify(record),
    apply(at, verb, values, reply) {
      const input = inputOf(at, verb, values);
      const refusal = game.check && refusalOf(input);
      if (refusal)
        return refusal;
      if (reply !== void 0)
        Object.assign(input, { reply: JSON.parse(reply) });
      try {
        checkReturned("apply", game.apply(state, input, context));
      } catch (error) {
        return reasonFor(error);
      }
      lastApplied = input;
      return isOver();
    },
    tick() {
      checkReturned("tick", game.tick?.(state, context));
      return isOver();
    },
    outcome: () => withoutChance("outcome", () => outcomeText(game.outcome(state))),
    state: () => withoutChance("a getter of the state", () => stateText(state)),
    view: () => state,
    ...game.check && { check: (at, verb, values) => refusalOf(inputOf(at, verb, values)) },
    ...game.timing && { timing: timingText },
    ...game.describe && { describe: description },
    ...game.draw && { draw: () => textFrom("draw", () => game.draw?.(state)) },
    ...game.settle && { settle: (request) => settleText(game, request) },
    ...dealer && { deal: (request) => dealText(dealer, request) }
  };
}
function textFrom(name, read2) {
  const text = withoutChance(name, read2);
  if (typeof text === "string")
    return text;
  throw new TypeError(`${name} must return a string, but its result is ${describe(text)}`);
}

// umpire-rules
seed(key);
__umpire.makeInstance = makeInstance;
__umpire.globals = { Math: { max: Math.max } };
})();
(() => {
let { Math } = __umpire.globals;
// umpire-rules:index.js
function defineGame(game) {
  return game;
}
var InvalidInput = class extends Error {
  name = "InvalidInput";
};

// chest.ts
var chest_default = defineGame({
  name: "chest",
  inputs: { dig: { depth: [0, 999] }, open: { lid: [1, 3] }, boost: {}, crash: {} },
  save: { plays: 0, best: 0 },
  reads: ["gems"],
  online: ["boost"],
  dealer: {
    init: ({ random }) => ({ prize: 1 + random.below(3) }),
    open: (secret, { lid }, { random }) => ({ won: lid === secret.prize, gold: random.below(10) })
  },
  init({ setup, player, day, charge }) {
    if (setup.shovel === true) charge("shovel");
    const known = { plays: player.save.plays, gems: player.assets.gems, day };
    return { score: 0, moves: 0, known, size: setup.size ?? 1, fragile: setup.fragile === true, errors: [] };
  },
  apply(state, input, { random }) {
    if (input.do === "crash" && state.fragile) throw new Error("the chest broke");
    if (input.do === "dig") state.score += input.depth + random.below(3);
    if (input.do === "dig" && state.errors.length < 8) state.errors.push(input.at % 61 - 30);
    if (input.do === "open") state.score += input.reply.gold + (input.reply.won ? 10 : 0);
    if (input.do === "boost") state.score += 5;
    state.moves += 1;
  },
  outcome: ({ score, moves, size, known }) => ({ score, moves, size, ...known }),
  timing: (state) => ({ windowMs: 150, errorsMs: state.errors }),
  settle(save, { outcome, random }) {
    save.plays += 1;
    save.best = Math.max(save.best, outcome.score);
    return { luck: random.below(1e3) };
  }
});

// umpire-rules
__umpire.game = chest_default;
__umpire.InvalidInput = InvalidInput;
})();
return __umpire.makeInstance(__umpire.game, __umpire.InvalidInput);
}
//# sourceMappingURL=data:application/json;base64,eyJ2ZXJzaW9uIjozLCJzb3VyY2VzIjpbImNoZXN0LnRzIl0sIm5hbWVzIjpbXSwibWFwcGluZ3MiOiI7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7OztBQUVBO0FBQUEsRUFDQTtBQUFBLEVBQ0E7QUFBQSxFQUNBO0FBQUEsRUFDQTtBQUFBLEVBQ0E7QUFBQSxFQUNBO0FBQUEsSUFDQTtBQUFBLElBQ0E7QUFBQSxFQUNBO0FBQUEsRUFDQTtBQUNBO0FBQ0E7QUFDQTtBQUFBLEVBQ0E7QUFBQSxFQUNBO0FBQ0E7QUFDQTtBQUNBO0FBQ0E7QUFDQTtBQUNBO0FBQUEsRUFDQTtBQUFBLEVBQ0E7QUFBQSxFQUNBO0FBQUEsRUFDQTtBQUNBO0FBQ0E7QUFDQTtBQUFBLEVBQ0E7QUFDQTs7Ozs7In0=
