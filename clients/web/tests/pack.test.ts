/** The package as a studio gets it. */

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cp, mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { Client } from "umpire-web";
import { build, createServer, preview } from "vite";
import { launchChromium } from "./browsers.js";
import { PACKAGE, PATIENCE_MS, ROOT, throwawayHost } from "./programs.js";

const run = promisify(execFile);
const host = await throwawayHost();
const browser = await launchChromium();
const packed = await run("npm", ["pack", "--json", "--pack-destination", host.folder], { cwd: PACKAGE });
const tarball = join(host.folder, JSON.parse(packed.stdout)[0].filename);

/** An empty project, with the packed package installed. */
async function newProject(name: string): Promise<string> {
  const cwd = join(host.folder, name);
  await mkdir(cwd);
  await writeFile(join(cwd, "package.json"), '{"type": "module"}');
  await run("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", tarball], { cwd });
  return cwd;
}

test("the WebAssembly is under 200 KB gzipped", async (context) => {
  const wasm = await readFile(join(PACKAGE, "dist/wasm/engine_bg.wasm"));
  const gzipped = gzipSync(wasm).length;
  context.diagnostic(`${wasm.length} bytes, and ${gzipped} gzipped`);
  assert.ok(gzipped < 200_000, `it is ${gzipped} bytes`);
});

test("packed and installed in an empty project, it runs the manual's example, with strict types", async () => {
  const cwd = await newProject("node");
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

for (const mode of ["dev server", "build"]) {
  test(`in Vite's ${mode}, under React's StrictMode, it plays a game and is paid`, async (context) => {
    const root = await newProject(mode);
    await cp(join(PACKAGE, "tests/react_app"), root, { recursive: true });
    for (const name of ["react", "react-dom"]) {
      await symlink(join(PACKAGE, "node_modules", name), join(root, "node_modules", name), "junction");
    }
    const { url, player, token } = await host.login(mode);
    // The proxy only stands in for the service's list of origins. Nothing here is for the package's sake.
    const listening = { host: "127.0.0.1", port: 0, proxy: { "/v1": url } };
    const config = { root, logLevel: "warn", server: listening, preview: listening } as const;
    // Vite would set this itself, but only once in a process.
    process.env.NODE_ENV = mode === "build" ? "production" : "development";
    if (mode === "build") await build(config);
    const server = mode === "build" ? await preview(config) : await (await createServer(config)).listen();
    const page = await browser.newPage();
    context.after(async () => {
      await page.close();
      await server.close();
    });

    page.setDefaultTimeout(PATIENCE_MS);
    await page.goto(`${server.resolvedUrls?.local[0]}?${new URLSearchParams({ player, token })}`);
    await page.getByRole("button", { name: "Play with 50 energy" }).click();
    // StrictMode runs each effect twice, but only in development.
    const effects = mode === "build" ? 1 : 2;
    assert.equal(
      await page.locator("output").innerText(),
      `Paid 1500 cents, with ${effects} runs of the effect`,
    );
    assert.equal((await new Client({ url, player, token }).player()).cash_cents, 1_500);
  });
}
