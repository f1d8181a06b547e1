/** The commands of docs/own-games.md, run as they are written, with the packed package and the real binary. */

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { PACKAGE, ROOT, UMPIRE } from "./programs.js";
import { folderWith } from "./rules_folder.js";

const run = promisify(execFile);
const page = await readFile(join(ROOT, "docs/own-games.md"), "utf8");
const [tutorial = [], ...later] = [...page.matchAll(/```sh\n(.*?)\n```/gs)].map(([, block = ""]) =>
  block.split("\n"),
);

const cwd = await folderWith();
const packed = await run("npm", ["pack", "--json", "--pack-destination", cwd], { cwd: PACKAGE });
const tarball = JSON.parse(packed.stdout)[0].filename;
await run("npm", ["install", "--prefix", ".", "--prefer-offline", "--no-audit", tarball], { cwd });
const env = { ...process.env, PATH: dirname(UMPIRE) + delimiter + process.env.PATH };

const stops: (() => Promise<unknown>)[] = [];
after(() => Promise.all(stops.map((stop) => stop())));

/** Runs a line, and gives what it printed. A service gets a free port, and is waited for as a person would. */
async function type(line: string): Promise<string> {
  if (!line.endsWith("&")) return (await run("sh", ["-c", line], { cwd, env })).stdout;
  const command = `exec ${line.slice(0, -1)} --listen 127.0.0.1:0`;
  const service = spawn("sh", ["-c", command], { cwd, env, stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(service, "exit");
  stops.push(() => (service.kill() ? ended : Promise.resolve()));
  const [first] = await Promise.race([once(service.stdout, "data"), ended]);
  assert.match(String(first), /http:/);
  return String(first);
}

test("five commands get a new game verified and paid", async () => {
  assert.equal(tutorial.length, 5);
  let printed = "";
  for (const line of tutorial) printed = await type(line);
  assert.match(printed, /verified/i);

  const player = JSON.parse(await type("umpire ledger player ada --data ledger --json"));
  assert.ok(player.assets.tickets > 0, JSON.stringify(player));
});

test("the page's other commands succeed", async () => {
  assert.ok(later.length > 0);
  for (const line of later.flat()) await type(line);
});
