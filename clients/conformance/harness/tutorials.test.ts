/** The tutorials and the examples' pages, followed as they are written. */

import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { type TestContext, test } from "node:test";
import { CONFORMANCE, emptyFolder, GODOT, Program, ROOT, run, TOOLS, UMPIRE } from "./programs.js";
import { startRunner } from "./runner.js";

/** A block of code, after the name of its file if it has one. */
const BLOCK = /(?:`([\w./]+)`:\n\n)?```(\w+)\n(.*?)```/gs;

/** Writes a page's files and runs its commands, in an empty folder. The service gets a free port. */
async function follow(context: TestContext, page: string, lastCommand?: RegExp) {
  const cwd = emptyFolder();
  const PATH = [dirname(UMPIRE), TOOLS, process.env.PATH].join(delimiter);
  const options = { cwd, env: { ...process.env, PATH, REPO: ROOT } };
  let [printed, url] = ["", ""];
  const blocks = readFileSync(join(ROOT, page), "utf8").matchAll(BLOCK);
  for (const [, file, language, code = ""] of blocks) {
    if (file) {
      mkdirSync(dirname(join(cwd, file)), { recursive: true });
      writeFileSync(join(cwd, file), url ? code.replace("http://127.0.0.1:7420", url) : code);
      continue;
    }
    assert.equal(language, "sh", `no test runs this block: ${code}`);
    for (const line of code.trim().split("\n")) {
      if (line.endsWith("&")) {
        const service = new Program(["sh", "-c", `exec ${line.slice(0, -1)} --listen 127.0.0.1:0`], options);
        context.after(() => service.kill());
        url = await service.readLine();
      } else {
        printed = await run(["sh", "-c", line], options);
      }
      if (lastCommand?.test(line)) return { cwd, printed, url };
    }
  }
  return { cwd, printed, url };
}

async function coinsOfAda(folder: string): Promise<number> {
  return JSON.parse(
    await run([UMPIRE, "ledger", "player", "ada", "--json", "--data", join(folder, "ledger")]),
  ).coins;
}

/** Builds a tutorial's runner again elsewhere. The build must be the same, until a file of the rules changes. */
async function assertBuildFollowsRules(
  context: TestContext,
  [page, buildCommand]: [string, RegExp],
  first: string,
  runnerIn: (folder: string) => string[],
  change: (folder: string) => Promise<unknown>,
): Promise<void> {
  const announce = async (folder: string) =>
    (await startRunner(context, runnerIn(folder))("announce")).texts[0];
  const { cwd: second } = await follow(context, page, buildCommand);
  const announced = await announce(first);
  assert.match(announced ?? "", /^\{"games":\["doors"\],"build":"[0-9a-f]{64}"\}$/);
  assert.equal(await announce(second), announced);
  await change(second);
  assert.notEqual(await announce(second), announced);
}

void test("docs/unity.md gets a play paid, by a build that only its rules change", async (context) => {
  const { cwd, printed } = await follow(context, "docs/unity.md");
  assert.match(printed, /verified/i);
  assert.ok((await coinsOfAda(cwd)) > 0);

  const dotnet = join(TOOLS, "dotnet");
  const runnerIn = (folder: string) => [dotnet, join(folder, "rules/Runner.dll")];
  await assertBuildFollowsRules(context, ["docs/unity.md", /dotnet build/], cwd, runnerIn, async (folder) =>
    writeFileSync(join(folder, "rules/levels.txt"), "1"),
  );

  // The page's script can't be run without Unity, so it is only compiled.
  cpSync(join(CONFORMANCE, "unity/UnityEngine.cs"), join(cwd, "Assets/UnityEngine.cs"));
  const sources =
    '<ItemGroup><Compile Include="../umpire/Runtime/**/*.cs;../umpire/Unity/*.cs" /></ItemGroup>';
  const project = `<Project Sdk="Microsoft.NET.Sdk"><Import Project="../umpire/DotNet~/Standard.props" />${sources}</Project>`;
  writeFileSync(join(cwd, "Assets/Assets.csproj"), project);
  await run([dotnet, "build", join(cwd, "Assets")]);
});

void test("docs/godot.md gets a play paid, by a build that only its rules change", async (context) => {
  const { cwd, printed } = await follow(context, "docs/godot.md");
  const coins = await coinsOfAda(cwd);
  assert.ok(coins > 0);
  assert.match(printed, new RegExp(`verified: ${coins} coins`));

  const runnerIn = (folder: string) => [...GODOT, "--main-pack", join(folder, "doors.pck")];
  await assertBuildFollowsRules(context, ["docs/godot.md", /pack\.gd/], cwd, runnerIn, (folder) => {
    writeFileSync(join(folder, "game/rules/levels.txt"), "1");
    const pack = ["--script", "addons/umpire/runner/pack.gd", "--", "../doors.pck", "res://rules/doors.gd"];
    return run([...GODOT, "--path", join(folder, "game"), ...pack]);
  });
});

void test("the C# example's page gets a play paid", async (context) => {
  const { cwd, printed } = await follow(context, "examples/gems/README.md");
  assert.match(printed, /verified/i);
  assert.ok((await coinsOfAda(cwd)) > 0);
});

void test("the Godot example's scene is played by its keys, and shows its receipt", async (context) => {
  // The page's last command opens a window, and waits for a person.
  const { cwd, url } = await follow(context, "examples/flood/README.md", /publish/);
  const token = await run([UMPIRE, "token", "--data", "ledger", "--player", "ada"], { cwd });
  const env = { UMPIRE_URL: url, UMPIRE_PLAYER: "ada", UMPIRE_TOKEN: token };
  const script = join(CONFORMANCE, "godot/play_scene.gd");
  const shown = await run([...GODOT, "--path", "game", "--script", script], { cwd, env });
  const coins = await coinsOfAda(cwd);
  assert.ok(coins > 0);
  assert.match(
    shown,
    new RegExp(`^Verified\nScore \\d+ earns ${coins} coins.\nYou have ${coins} coins.\nRank 1 of 1 `),
  );
});
