/** A game that keeps in its state everything that a module replaces, and every kind of value, for engines to disagree on. */

import { defineGame, type Random } from "umpire-web/rules";

const FUNCTIONS =
  "acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp expm1 hypot log log10 log1p log2 pow sin sinh tan tanh";

function sampleAll(random: Random, exponent: number) {
  const x = (Math.random() - 0.3) * 10 ** exponent;
  const y = Math.random() * 4;
  const coin = () => Math.random() - 0.5;
  const list = Array.from({ length: random.below(40) }, (_, index) => index);
  return {
    math: FUNCTIONS.split(" ").map((name) => Math[name as "atan2"](x, y)),
    exact: [Math.round(x), Math.fround(x), Math.sqrt(y), x % y, Math.imul(x, 77), Math.max(-0, x)],
    powers: [y ** x, BigInt(list.length) ** 30n, 2 ** -1074, Math.sin(x * 1e200)],
    digits: [
      x.toString(36),
      y.toString(3),
      x.toFixed(3),
      x.toPrecision(5),
      x.toExponential(4),
      Number(`${x}`),
    ],
    sorts: [list.toSorted(coin), Float32Array.from(list).sort(coin), list.sort(coin).toSorted()],
    kinds: structuredClone([
      new Map([[x, new Set(["é🎲\ud800", -0, NaN, undefined])]]),
      { b: 1, 2: 2, a: /x/g },
    ]),
  };
}

export default defineGame({
  name: "awkward",
  inputs: { sample: { exponent: [-8, 8] } },
  init: () => ({ samples: [] as object[] }),
  apply(state, { exponent }, { random }) {
    state.samples.push({ state, ...sampleAll(random, exponent) });
  },
  over: (state) => state.samples.length === 5,
  outcome: (state) => ({ score: state.samples.length }),
});
