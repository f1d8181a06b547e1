/** The package as a studio gets it. */

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { Client } from "umpire-web";
import { PACKAGE, ROOT, throwawayHost } from "./programs.js";

const run = promisify(execFile);
const host = await throwawayHost();

test("the WebAssembly is under 150 KB gzipped", async (context) => {
  const wasm = await readFile(join(PACKAGE, "dist/wasm/engine_bg.wasm"));
  const gzipped = gzipSync(wasm).length;
  context.diagnostic(`${wasm.length} bytes, and ${gzipped} gzipped`);
  assert.ok(gzipped < 150_000, `it is ${gzipped} bytes`);
});

test("packed and installed in an empty project, it runs the manual's example, with strict types", async () => {
  const cwd = join(host.folder, "project");
  await mkdir(cwd);
  await writeFile(join(cwd, "package.json"), '{"type": "module"}');
  const packed = await run("npm", ["pack", "--json", "--pack-destination", cwd], { cwd: PACKAGE });
  const tarball: string = JSON.parse(packed.stdout)[0].filename;
  await run("npm", ["install", "--offline", "--no-audit", "--no-fund", `./${tarball}`], { cwd });

  const example = /```js\n(.*?)```/s.exec(await readFile(join(ROOT, "docs/clients.md"), "utf8"))?.[1];
  assert.ok(example);
  await writeFile(join(cwd, "example.mjs"), example);
  const { url, player, token } = await host.login("ada");
  const env = { ...process.env, UMPIRE_URL: url, UMPIRE_TOKEN: token };
  const { stdout } = await run(process.execPath, ["example.mjs"], { cwd, env });
  const { cash_cents } = await new Client({ url, player, token }).player();
  assert.ok(cash_cents >= 1_000);
  assert.equal(stdout, `verified: paid ${cash_cents} cents\nverified again, offline\n`);

  // The project has no types for Node, and the line that is marked must fail.
  const typed = `import { createGame } from "umpire-web";
    const game = await createGame({ game: "bubble", seed: "", setup: { open_level: 1 } });
    export const stars: number | undefined = game.finish().attempts[0]?.stars;
    // @ts-expect-error
    game.press(0);`;
  await writeFile(join(cwd, "typed.ts"), typed);
  const tsc = join(PACKAGE, "node_modules/.bin/tsc");
  await run(tsc, ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "typed.ts"], { cwd });
});
