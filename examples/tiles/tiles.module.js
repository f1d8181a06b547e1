// umpire-rules 1
export default function (key) {
const __umpire = {};
(() => {
// umpire-rules:runtime/stream.js
var CONSTANTS = [1634760805, 857760878, 2036477234, 1797285236];
function openStream(key2) {
  let block = new Uint32Array(0);
  let blocks = 0;
  let used = 0;
  return () => {
    if (used === block.length) {
      block = makeBlock(key2, blocks++);
      used = 0;
    }
    return block[used++];
  };
}
function makeBlock(key2, counter) {
  const start = new Int32Array([...CONSTANTS, ...key2, counter, 0, 0, 0]);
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
  return new Uint32Array(words.map((word, index) => word + start[index]).buffer);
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
function fraction() {
  return draw() / WORDS;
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
  return below(100) < percent;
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
  return JSON.stringify(facts);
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
  return Object.is(value, -0) ? "-0" : String(value);
}

// umpire-rules:runtime/instance.js
function makeInstance(game, Refusal) {
  const verbs = Object.entries(game.inputs).map(([name, ranges]) => ({ name, fields: Object.keys(ranges) }));
  const context = { random };
  let state;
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
    verb.fields.forEach((field, index) => {
      input[field] = values[index];
    });
    return input;
  }
  function refusalOf(input) {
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
  return {
    manifest: () => JSON.stringify({
      interface: 1,
      name: game.name,
      inputs: game.inputs,
      tick_us: game.tickMs && Math.floor(game.tickMs * 1e3),
      plays_on: game.tick && game.over && true
    }),
    init(setup) {
      try {
        state = game.init({ setup: JSON.parse(setup), random });
      } catch (error) {
        return reasonFor(error);
      }
      if (typeof state !== "object" || state === null) {
        throw new TypeError(`init must return the state as an object, but it is ${describe(state)}`);
      }
      return isOver();
    },
    apply(at, verb, values) {
      const input = inputOf(at, verb, values);
      const refusal = game.check && refusalOf(input);
      if (refusal)
        return refusal;
      try {
        checkReturned("apply", game.apply(state, input, context));
      } catch (error) {
        return reasonFor(error);
      }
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
    ...game.timing && { timing: timingText }
  };
}

// umpire-rules:runtime/radix.js
function numberToString(radix = 10) {
  const size = Math.abs(this);
  const base = Math.trunc(radix);
  if (base === 10 || !Number.isFinite(size) || Number.isSafeInteger(size))
    return this.toString(radix);
  const whole = `${this < 0 ? "-" : ""}${BigInt(Math.floor(size)).toString(base)}`;
  let digits = "";
  let rest = size % 1;
  for (let precision = size * Number.EPSILON / 4; rest > precision; precision *= base) {
    rest *= base;
    digits += Math.floor(rest).toString(base);
    rest %= 1;
    precision ||= Number.MIN_VALUE;
  }
  return digits ? `${whole}.${digits}` : whole;
}

// umpire-rules:runtime/sort.js
function sort(compare) {
  if (compare === void 0) {
    const engines = ArrayBuffer.isView(this) ? Uint8Array.prototype.sort : Array.prototype.sort;
    return Reflect.apply(engines, this, []);
  }
  if (typeof compare !== "function")
    throw new TypeError("the comparator of a sort must be a function");
  const items = [];
  const undefineds = [];
  for (let index = 0; index < this.length; index++) {
    if (this[index] !== void 0)
      items.push(this[index]);
    else if (index in this)
      undefineds.push(void 0);
  }
  const sorted = mergeSort(items, compare).concat(undefineds);
  for (let index = 0; index < this.length; index++) {
    if (index < sorted.length)
      this[index] = sorted[index];
    else
      delete this[index];
  }
  return this;
}
function toSorted(compare) {
  return sort.call(ArrayBuffer.isView(this) ? this.slice() : Array.from(this), compare);
}
function mergeSort(items, compare) {
  if (items.length < 2)
    return items;
  const left = mergeSort(items.slice(0, items.length >> 1), compare);
  const right = mergeSort(items.slice(items.length >> 1), compare);
  let fromLeft = 0;
  let fromRight = 0;
  for (let index = 0; index < items.length; index++) {
    const takesRight = fromLeft === left.length || fromRight < right.length && compare(left[fromLeft], right[fromRight]) > 0;
    items[index] = takesRight ? right[fromRight++] : left[fromLeft++];
  }
  return items;
}

// umpire-rules:runtime/methods.js
var REPLACEMENTS = /* @__PURE__ */ new Map([
  [Array.prototype.sort, sort],
  [Uint8Array.prototype.sort, sort],
  [Array.prototype.toSorted, toSorted],
  [Uint8Array.prototype.toSorted, toSorted],
  [Number.prototype.toString, numberToString]
]);
function read(object, key2) {
  const value = object[key2];
  if (value === void 0 && key2 === "toSorted" && (Array.isArray(object) || ArrayBuffer.isView(object))) {
    return toSorted;
  }
  return replace(value);
}
function replace(value) {
  return typeof value === "function" ? REPLACEMENTS.get(value) ?? value : value;
}
function method(object, key2) {
  const value = read(object, key2);
  if (typeof value !== "function")
    throw new TypeError(`${String(key2)} is not a function`);
  return value.bind(object);
}

// umpire-rules
seed(key);
__umpire.makeInstance = makeInstance;
__umpire.globals = { Math: { max: Math.max, random: fraction } };
Object.assign(__umpire, { method, read, replace });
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

// tiles.ts
var GOAL = 128;
var tiles_default = defineGame({
  name: "tiles",
  // The directions are up, right, down and left.
  inputs: { slide: { direction: [0, 3] } },
  init({ setup }) {
    const { size = 4 } = setup;
    if (size !== 3 && size !== 4) throw new InvalidInput("the size must be 3 or 4");
    const cells = [2, 2, 4, ...new Array(size * size - 3).fill(0)];
    (__umpire.method(cells, "sort"))(() => Math.random() - 0.5);
    return { size, cells, score: 0, moves: 0 };
  },
  // An input that is refused here never reaches `apply`.
  check: (state, { direction }) => canSlide(state, direction) ? void 0 : "nothing can slide that way",
  apply(state, { direction }, { random }) {
    const { cells, points } = slide(state, direction);
    addTile(cells, random);
    state.cells = cells;
    state.score += points;
    state.moves += 1;
  },
  over: (state) => state.cells.includes(GOAL) || isJammed(state),
  outcome: (state) => ({
    score: state.score,
    completed: state.cells.includes(GOAL),
    best_tile: Math.max(...state.cells),
    moves: state.moves
  })
});
function canSlide({ size, cells }, direction) {
  const across = [0, 1, 0, -1][direction] ?? 0;
  const down = [-1, 0, 1, 0][direction] ?? 0;
  return cells.some((tile, cell) => {
    const column = cell % size + across;
    if (tile === 0 || column < 0 || column === size) return false;
    const ahead = cells[cell + across + down * size];
    return ahead === 0 || ahead === tile;
  });
}
function slide({ size, cells: before }, direction) {
  const cells = before.map(() => 0);
  let points = 0;
  for (let line = 0; line < size; line++) {
    const places = placesOf(size, line, direction);
    const waiting = places.map((cell) => before[cell]).filter((tile) => tile !== 0);
    for (const cell of places) {
      let tile = waiting.shift() ?? 0;
      if (tile === waiting[0]) {
        waiting.shift();
        tile *= 2;
        points += tile;
      }
      cells[cell] = tile;
    }
  }
  return { cells, points };
}
function placesOf(size, line, direction) {
  const isColumn = direction === 0 || direction === 2;
  const places = Array.from(
    { length: size },
    (_, step) => isColumn ? step * size + line : line * size + step
  );
  return direction === 1 || direction === 2 ? places.reverse() : places;
}
function addTile(cells, random) {
  const empty = [...cells.keys()].filter((cell) => cells[cell] === 0);
  cells[random.pick(empty)] = random.chance(10) ? 4 : 2;
}
function isJammed(state) {
  return !state.cells.includes(0) && slide(state, 0).points === 0 && slide(state, 1).points === 0;
}

// umpire-rules
__umpire.game = tiles_default;
__umpire.InvalidInput = InvalidInput;
})();
return __umpire.makeInstance(__umpire.game, __umpire.InvalidInput);
}
//# sourceMappingURL=data:application/json;base64,eyJ2ZXJzaW9uIjozLCJzb3VyY2VzIjpbInRpbGVzLnRzIl0sIm5hbWVzIjpbXSwibWFwcGluZ3MiOiI7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7Ozs7QUFJQTtBQVdBO0FBQUEsRUFDQTtBQUFBO0FBQUEsRUFFQTtBQUFBLEVBRUE7QUFDQTtBQUNBO0FBQ0E7QUFFQTtBQUNBO0FBQUEsRUFDQTtBQUFBO0FBQUEsRUFHQTtBQUFBLEVBRUE7QUFDQTtBQUNBO0FBQ0E7QUFDQTtBQUNBO0FBQUEsRUFDQTtBQUFBLEVBRUE7QUFBQSxFQUVBO0FBQUEsSUFDQTtBQUFBLElBQ0E7QUFBQSxJQUNBO0FBQUEsSUFDQTtBQUFBLEVBQ0E7QUFDQTtBQUdBO0FBQ0E7QUFDQTtBQUNBO0FBQ0E7QUFDQTtBQUNBO0FBQ0E7QUFBQSxFQUNBO0FBQ0E7QUFHQTtBQUNBO0FBQ0E7QUFDQTtBQUNBO0FBQ0E7QUFDQTtBQUNBO0FBQ0E7QUFDQTtBQUNBO0FBQ0E7QUFBQSxNQUNBO0FBQ0E7QUFBQSxJQUNBO0FBQUEsRUFDQTtBQUNBO0FBQ0E7QUFHQTtBQUNBO0FBQ0E7QUFBQTtBQUFBLGlCQUNBO0FBQUEsRUFDQTtBQUNBO0FBQ0E7QUFFQTtBQUNBO0FBQ0E7QUFDQTtBQUdBO0FBQ0E7QUFDQTs7Ozs7In0=
