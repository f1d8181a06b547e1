/** The vectors are replays of the conformance game with their verdicts. Each language's rules must reach them all. */

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { LANGUAGES, MODULES } from "./languages.js";
import { asShellText, CONFORMANCE, run, UMPIRE } from "./programs.js";

const VECTORS = join(CONFORMANCE, "vectors");

for (const { name, runner } of LANGUAGES) {
  void test(`${name} passes the vectors`, async () => {
    const rules = runner ? ["--runner", asShellText(runner)] : ["--module", MODULES.trial ?? ""];
    const report = JSON.parse(await run([UMPIRE, "fixtures", "check", VECTORS, "--json", ...rules]));
    assert.equal(report.passed, readdirSync(VECTORS).length);
  });
}
