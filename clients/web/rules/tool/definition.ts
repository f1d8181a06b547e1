/** Checks a game's definition against the limits in docs/modules.md. */

import { dealersVerbs } from "../runtime/manifest.js";
import { describe, FIELD_NAME, FIELD_NAME_RULE } from "../runtime/outcome.js";
import { mistakeInSave } from "../runtime/save.js";

const BUILT_IN = ["rhythm", "bubble", "wind"];
const OPTIONAL_FUNCTIONS = ["check", "tick", "over", "timing", "describe", "draw", "settle"];
const MOST_VERBS = 64;
const MOST_ARGUMENTS = 6;
const LONGEST_TICK_MS = 60_000;
const MOST_SAVE_BYTES = 16 * 1024;
/** The name of a game or an asset. */
const NAME = /^[a-z0-9_-]{1,32}$/;
const NAME_RULE = "1 to 32 lower-case letters, digits, - and _";

export function* mistakesInName(name: unknown): Iterable<string> {
  if (typeof name !== "string" || !NAME.test(name)) {
    yield `a game's name must have ${NAME_RULE}, but is ${describe(name)}`;
  } else if (BUILT_IN.includes(name)) {
    yield `"${name}" is the name of a built-in game`;
  }
}

export function* mistakesInDefinition(game: unknown): Iterable<string> {
  if (!isRecord(game)) {
    yield `the default export must be what defineGame returns, but is ${describe(game)}`;
    return;
  }
  yield* mistakesInName(game.name);
  yield* mistakesInInputs(game.inputs);
  if (game.save !== undefined) yield* mistakesInSave(game.save);
  if (game.reads !== undefined) yield* mistakesInReads(game.reads);
  if (isRecord(game.inputs)) {
    if (game.online !== undefined) yield* mistakesInOnline("online", game.online, game.inputs);
    if (game.dealer !== undefined) yield* mistakesInDealer(game.dealer, game.inputs);
  }
  const optional = OPTIONAL_FUNCTIONS.filter((name) => game[name] !== undefined);
  for (const name of ["init", "apply", "outcome", ...optional]) {
    if (typeof game[name] !== "function") yield `${name} must be a function, but is ${describe(game[name])}`;
  }
  const { tick, tickMs } = game;
  if (tick === undefined) {
    if (tickMs !== undefined) yield "tickMs is given, but tick is missing";
  } else if (typeof tickMs !== "number" || !(tickMs >= 1 && tickMs <= LONGEST_TICK_MS)) {
    yield `tickMs must be from 1 to ${LONGEST_TICK_MS}, but is ${describe(tickMs)}`;
  }
}

function* mistakesInInputs(inputs: unknown): Iterable<string> {
  if (!isRecord(inputs)) {
    yield `inputs must be an object of verbs, but is ${describe(inputs)}`;
    return;
  }
  const verbs = Object.entries(inputs);
  if (verbs.length > MOST_VERBS) yield `inputs has ${verbs.length} verbs, and the most is ${MOST_VERBS}`;
  for (const [verb, ranges] of verbs) {
    if (!FIELD_NAME.test(verb)) yield `the verb "${verb}" needs a name of ${FIELD_NAME_RULE}`;
    if (isRecord(ranges)) yield* mistakesInArguments(verb, Object.entries(ranges));
    else yield `the verb "${verb}" must have an object of arguments, such as {}, but has ${describe(ranges)}`;
  }
}

function* mistakesInArguments(verb: string, ranges: [string, unknown][]): Iterable<string> {
  const most = verb === "quit" ? 0 : MOST_ARGUMENTS;
  if (ranges.length > most) yield `the verb "${verb}" may have ${most} arguments, but has ${ranges.length}`;
  for (const [name, range] of ranges) {
    const argument = `the argument "${name}" of "${verb}"`;
    if (!FIELD_NAME.test(name)) yield `${argument} needs a name of ${FIELD_NAME_RULE}`;
    if (name === "at" || name === "do") yield `${argument} needs another name, as every input has "${name}"`;
    const isPair = Array.isArray(range) && range.length === 2 && range.every(Number.isSafeInteger);
    if (!isPair || range[0] > range[1])
      yield `${argument} needs a range of two whole numbers, the lowest first`;
  }
}

function* mistakesInSave(save: unknown): Iterable<string> {
  const mistake = isRecord(save) ? mistakeInSave(save) : `save must be an object, but is ${describe(save)}`;
  if (mistake) {
    yield mistake;
    return;
  }
  const bytes = Buffer.byteLength(JSON.stringify(save));
  if (bytes > MOST_SAVE_BYTES) yield `save has ${bytes} bytes, and the most is ${MOST_SAVE_BYTES}`;
}

function* mistakesInReads(reads: unknown): Iterable<string> {
  if (!Array.isArray(reads)) {
    yield `reads must be a list of assets, but is ${describe(reads)}`;
    return;
  }
  for (const name of reads) {
    if (typeof name !== "string" || !NAME.test(name)) {
      yield `reads has ${describe(name)}, but an asset's name has ${NAME_RULE}`;
    }
  }
}

/** `part` is the key of the definition that names these verbs. */
function* mistakesInOnline(part: string, verbs: unknown, inputs: object): Iterable<string> {
  if (!Array.isArray(verbs)) {
    yield `${part} must be a list of verbs, but is ${describe(verbs)}`;
    return;
  }
  for (const verb of verbs) {
    if (verb === "quit") yield `${part} can't have "quit", as a player must be able to leave while offline`;
    else if (typeof verb !== "string" || !Object.hasOwn(inputs, verb)) {
      yield `${part} has "${String(verb)}", which is not a verb of inputs`;
    }
  }
}

function* mistakesInDealer(dealer: unknown, inputs: Record<string, unknown>): Iterable<string> {
  if (!isRecord(dealer)) {
    yield `dealer must be an object of functions, but is ${describe(dealer)}`;
    return;
  }
  const verbs = dealersVerbs(dealer);
  if (verbs.length === 0) yield "dealer must answer at least one verb";
  if ("init" in inputs) yield 'the verb "init" needs another name, as the dealer has an init of its own';
  yield* mistakesInOnline("dealer", verbs, inputs);
  for (const [name, part] of Object.entries(dealer)) {
    if (typeof part !== "function") yield `dealer.${name} must be a function, but is ${describe(part)}`;
  }
  for (const verb of verbs.filter((verb) => "reply" in Object(inputs[verb]))) {
    yield `the argument "reply" of "${verb}" needs another name, as that is where the dealer's reply goes`;
  }
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
