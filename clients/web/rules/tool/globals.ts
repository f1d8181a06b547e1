/** Which global names a module may use. A name that isn't listed is refused, so a new one in some host can't slip in. */

export const words = (text: string) => text.trim().split(/\s+/);

/** ECMAScript fixes what these do, and every engine has them. */
export const STANDARD = words(`
  undefined NaN Infinity Object Array String Number Boolean BigInt Symbol RegExp JSON Reflect Proxy
  Map Set WeakMap WeakSet ArrayBuffer DataView Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array
  Int32Array Uint32Array Float32Array Float64Array BigInt64Array BigUint64Array
  Error AggregateError EvalError RangeError ReferenceError SyntaxError TypeError URIError
  parseInt parseFloat isNaN isFinite encodeURI encodeURIComponent decodeURI decodeURIComponent escape unescape`);

/** The members of `Math` that are exact, and so are taken from the engine. */
export const EXACT_MATH = words(`
  E LN10 LN2 LOG10E LOG2E PI SQRT1_2 SQRT2 abs ceil clz32 floor fround imul max min round sign sqrt trunc`);

/** A module has its own version of each of these. */
const STAND_INS = ["Math", "console", "structuredClone"];

/** The names of the module's own global object. */
export const GLOBAL_OBJECT = ["globalThis", "global"];

export const NO_ASYNC = "a play never waits, so what comes later would never run";

const REASONS = [
  ["Date performance Temporal", "the clock differs at each replay. Use an input's `at`, or count ticks"],
  ["Intl", "it depends on the player's language and browser"],
  [
    "setTimeout setInterval setImmediate clearTimeout clearInterval requestAnimationFrame",
    "a replay has no timers. Use `tickMs` and `tick`",
  ],
  ["Promise queueMicrotask", NO_ASYNC],
  ["crypto", "a replay can't repeat its chance. Use `random` or `Math.random`"],
  ["eval Function", "code that is made from text can't be checked"],
  ["WeakRef FinalizationRegistry", "it depends on when memory is collected"],
  [
    "fetch XMLHttpRequest WebSocket localStorage sessionStorage indexedDB document window self navigator process",
    "rules can't reach anything outside the game. Pass what they need in the setup",
  ],
] as const;

/** Why a host's global is refused, if it is a well-known one. */
export function reasonAgainst(name: string): string | undefined {
  return REASONS.find(([names]) => words(names).includes(name))?.[1];
}

export function isProvided(name: string): boolean {
  return [...STANDARD, ...STAND_INS, ...GLOBAL_OBJECT].includes(name);
}
