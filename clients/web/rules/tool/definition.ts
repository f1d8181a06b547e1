/** Checks a game's definition against the limits in docs/modules.md. */

import { describe, FIELD_NAME, FIELD_NAME_RULE } from "../runtime/outcome.js";

const BUILT_IN = ["rhythm", "bubble", "wind"];
const MOST_VERBS = 64;
const MOST_ARGUMENTS = 6;
const LONGEST_TICK_MS = 60_000;

export function* mistakesInName(name: unknown): Iterable<string> {
  if (typeof name !== "string" || !/^[a-z0-9_-]{1,32}$/.test(name)) {
    yield `a game's name must have 1 to 32 lower-case letters, digits, - and _, but is ${describe(name)}`;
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
  const optional = ["check", "tick", "over", "timing"].filter((name) => game[name] !== undefined);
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

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
