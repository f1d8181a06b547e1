/** `node bare.js MODULE FILE WARM_UP` prints how many of a file's plays one warm process verifies a second. */

import { readFileSync } from "node:fs";
import { outcomeOf, type Play } from "./rules.js";

function verify({ key, inputs, score }: Play): void {
  if (outcomeOf(key, inputs)?.score !== score) throw new Error("a play came out differently");
}

const plays: Play[] = JSON.parse(readFileSync(process.argv[3] ?? "", "utf8"));
plays.splice(0, Number(process.argv[4])).forEach(verify);
const began = performance.now();
plays.forEach(verify);
console.log((1_000 * plays.length) / (performance.now() - began));
