/** Runs the test files that are named, or else all, and ends with a line that counts them. */

import { readdirSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { run } from "node:test";
import { spec } from "node:test/reporters";
import { fileURLToPath } from "node:url";

/** Only a test that hangs takes this long. */
const PATIENCE_MS = 600_000;

const folder = fileURLToPath(new URL(".", import.meta.url));
const named = process.argv.slice(2).map((name) => `${name}.test.js`);
const files = named.length > 0 ? named : readdirSync(folder).filter((file) => file.endsWith(".test.js"));
const counts = { passed: 0, failed: 0 };

const events = run({ files: files.map((file) => folder + file), concurrency: 2, timeout: PATIENCE_MS });
events.on("test:pass", ({ details }) => {
  if (details.type !== "suite") counts.passed++;
});
events.on("test:fail", ({ details }) => {
  // A suite's failure counts only if it is its own, as when its service won't start.
  if (Reflect.get(details.error, "failureType") !== "subtestsFailed") counts.failed++;
});
await pipeline(events, new spec(), process.stdout, { end: false });
console.log(`${counts.passed} passed, ${counts.failed} failed`);
process.exitCode = counts.failed === 0 && counts.passed > 0 ? 0 : 1;
