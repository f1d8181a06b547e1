/** What Unity asks of a package, as far as that can be checked without Unity. */

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "./programs.js";

const PACKAGE = join(ROOT, "clients/csharp");
/** Unity skips a folder whose name ends in a tilde. */
const paths = readdirSync(PACKAGE, { recursive: true, encoding: "utf8" }).filter(
  (path) => !path.includes("~"),
);
const read = (path: string) => readFileSync(join(PACKAGE, path), "utf8");

void test("each file of the Unity package has a .meta, without which an install from git ignores it", () => {
  const metas = paths.filter((path) => path.endsWith(".meta"));
  const assets = paths.filter((path) => !metas.includes(path));
  assert.deepEqual(metas.toSorted(), assets.map((path) => `${path}.meta`).sort());
  const guids = metas.flatMap((path) => read(path).match(/^guid: [0-9a-f]{32}$/m) ?? []);
  assert.equal(new Set(guids).size, assets.length);
});

void test("the Unity package uses nothing that WebGL or IL2CPP lacks", () => {
  const lacking =
    /\b(Thread|ThreadPool|Timer|Task\.(Delay|Run)|ConfigureAwait|Reflection|Activator|dynamic|HttpClient)\b/;
  const sources = paths.filter((path) => path.endsWith(".cs"));
  assert.ok(sources.length > 0);
  for (const path of sources) assert.doesNotMatch(read(path), lacking, path);
});
