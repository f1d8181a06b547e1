/**
 * The Node runner: answers each line of steps on standard input, as docs/modules.md gives them.
 *
 * The service has this compiled in, as `crates/umpire-modules/src/runner/node.js`. That is a copy of what the package's
 * build makes of it.
 */

import { readSync, writeSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { Runner, type Step } from "./runner.js";

const NEWLINE = 10;

function* lines(): Iterable<string> {
  const buffer = Buffer.alloc(1 << 17);
  let unfinished: Buffer[] = [];
  for (let length = readSync(0, buffer); length > 0; length = readSync(0, buffer)) {
    const end = buffer.lastIndexOf(NEWLINE, length - 1);
    if (end >= 0) {
      const text = Buffer.concat([...unfinished, buffer.subarray(0, end)]).toString();
      unfinished = [];
      yield* text.split("\n");
    }
    if (end + 1 < length) unfinished.push(Buffer.from(buffer.subarray(end + 1, length)));
  }
}

// Rules are many small functions, called from one loop. A Node that lacks this flag only complains.
setFlagsFromString("--max-inlined-bytecode-size-cumulative=3000");

const runner = new Runner();
for (const line of lines()) {
  // Standard output blocks until all of it is written.
  writeSync(1, `${JSON.stringify(runner.answer(runner.parse(line) as Step[]))}\n`);
}
