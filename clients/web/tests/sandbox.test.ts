/** The helper that a studio's own tests start Umpire with. */

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { Client } from "umpire-web";
import { startSandbox } from "umpire-web/testing";
import { DAY_MS, PACKAGE, ROOT, UMPIRE } from "./programs.js";

const folder = await mkdtemp(join(tmpdir(), "umpire-web-"));
after(() => rm(folder, { recursive: true }));

test("the manual's example passes", async () => {
  const manual = await readFile(join(ROOT, "docs/clients.md"), "utf8");
  const example = /```js\n([^`]*startSandbox.*?)```/s.exec(manual)?.[1];
  assert.ok(example);
  const options = { cwd: PACKAGE, env: { UMPIRE } };
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["--input-type=module", "-e", example],
    options,
  );
  assert.match(stdout, /pass 1/);
});

test("it has the config and the modules, keeps its own time, and is gone once stopped", async () => {
  const config = join(folder, "umpire.toml");
  await writeFile(config, "energy.max = 7");
  const modules = [join(ROOT, "examples/tiles/tiles.module.js")];
  const sandbox = await startSandbox({ program: UMPIRE, config, modules });
  try {
    assert.match(await sandbox.ledger("games"), /tiles/);
    await sandbox.grant("-a b/c", { coins: 5 });
    await assert.rejects(sandbox.grant("ada", { assets: { gems: 1 } }), /gems/);
    const client = new Client(await sandbox.login("-a b/c"));
    const today = await client.player();
    assert.deepEqual([today.coins, today.energy], [5, 7]);
    sandbox.advance(DAY_MS);
    assert.equal((await client.player()).day_resets_at, today.day_resets_at + DAY_MS);
  } finally {
    await sandbox.stop();
  }
  await assert.rejects(fetch(`${sandbox.url}/readyz`));
});

test("a missing program, a bad config and a bad module each say so", async () => {
  const bad = join(folder, "bad.toml");
  await writeFile(bad, "energy.maximum = 7");
  await assert.rejects(startSandbox({ program: join(folder, "none") }), /install Umpire/);
  await assert.rejects(startSandbox({ program: UMPIRE, config: bad }), /energy\.maximum/);
  await assert.rejects(startSandbox({ program: UMPIRE, modules: [bad] }), /bad\.toml/);
});
