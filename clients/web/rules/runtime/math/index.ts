/**
 * The members of `Math` that a module brings with it. ECMAScript lets each engine approximate these in its own way. Here
 * they are made of only the operations that it fixes exactly: `+ - * / %`, `sqrt` and rounding.
 */

export { fraction as random } from "../chance.js";
export { cos, sin, tan } from "./circular.js";
export { exp, expm1 } from "./exponential.js";
export { acosh, asinh, atanh, cosh, sinh, tanh } from "./hyperbolic.js";
export { hypot } from "./hypot.js";
export { acos, asin, atan, atan2 } from "./inverse_circular.js";
export { log, log1p, log2, log10 } from "./logarithm.js";
export { cbrt, pow } from "./power.js";
