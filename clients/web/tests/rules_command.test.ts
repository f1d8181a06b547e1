/** The `umpire-rules` command, and the file that it writes. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdir, readFile } from "node:fs/promises";
import { SourceMap } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { PACKAGE, ROOT } from "./programs.js";
import { checkTypes, factoryOf, folderWith, gameWith, KEY, moduleOf } from "./rules_folder.js";

function umpireRules(cwd: string, ...words: string[]) {
  return spawnSync(process.execPath, [join(PACKAGE, "dist/rules/tool/main.js"), ...words], {
    cwd,
    encoding: "utf8",
  });
}

test("new writes the puzzle under the name that it is given, and keeps a config that is there", async () => {
  const cwd = await folderWith({ "umpire.toml": "# mine" });
  const { stdout } = umpireRules(cwd, "new", "my-game");
  assert.match(stdout, /umpire.toml is unchanged: add \[games.my-game\]/);
  assert.equal(await readFile(join(cwd, "umpire.toml"), "utf8"), "# mine");

  const [, next = ""] = /npx umpire-rules (.*)/.exec(stdout) ?? [];
  umpireRules(cwd, ...next.split(" "));
  const instance = (await factoryOf(await readFile(join(cwd, "my-game.module.js"), "utf8")))(KEY);
  assert.equal(JSON.parse(instance.manifest()).name, "my-game");
});

test("the game that new writes has strict types", async () => {
  const cwd = await folderWith();
  assert.equal(umpireRules(cwd, "new", "boxes").status, 0);
  await checkTypes(cwd);
});

const MISTAKES: [words: string, status: number, cause: RegExp][] = [
  ["new mine", 1, /mine.ts already exists/],
  ["new ../up", 1, /name must have 1 to 32 lower-case letters/],
  ["new rhythm", 1, /"rhythm" is the name of a built-in game/],
  ["build none.ts -o out.js", 1, /there is no file none.ts/],
  ["build mine.ts -o ./mine.ts", 1, /would overwrite its source/],
  ["build src/clock.ts -o out.js", 1, /^src\/clock.ts:2: Date can't be used/m],
  ["build mine.ts", 2, /build needs a file, and -o.*Usage:/s],
  ["build mine.ts --fast", 2, /Unknown option '--fast'/],
  ["new one two", 2, /"two" is one argument too many/],
  ["make", 2, /there is no command "make"/],
];

for (const [words, status, cause] of MISTAKES) {
  test(`umpire-rules ${words} fails with the cause, and writes nothing`, async () => {
    const cwd = await folderWith({
      "mine.ts": gameWith(""),
      "src/clock.ts": gameWith("", "Date.now().x();"),
    });
    const result = umpireRules(cwd, ...words.split(" "));
    assert.match(result.stderr, cause);
    assert.equal(result.status, status);
    assert.deepEqual(await readdir(cwd), ["mine.ts", "src"]);
    assert.equal(await readFile(join(cwd, "mine.ts"), "utf8"), gameWith(""));
  });
}

test("a module is the same bytes wherever its source is, and wherever the command is run", async () => {
  const game = gameWith("init: () => [half(Math.sin(1))]", 'import half from "half";');
  const half = "module.exports = (x) => x / 2;";
  const first = await folderWith({ "game.js": game, "node_modules/half/index.js": half });
  const second = await folderWith({ "a/b/game.js": game, "a/b/node_modules/half/index.js": half });
  umpireRules(first, "build", "game.js", "-o", "out.js");
  umpireRules(PACKAGE, "build", join(second, "a/b/game.js"), "-o", join(second, "new/other.js"));
  assert.equal(
    await readFile(join(first, "out.js"), "utf8"),
    await readFile(join(second, "new/other.js"), "utf8"),
  );
});

test("the source map leads from an error to the studio's line, past the tool's own code", async () => {
  const deal = `type Card = number;
    export function deal(cards: Card[], random) {
      return cards
        .sort((x, y) => x ** 2 - y)
        .map((card) => random.below(card));
    }`;
  const source = gameWith(
    "init: ({ random }) => deal([0], random)",
    'import { deal } from "./parts/deal.js";',
  );
  const module = await moduleOf(source, { "parts/deal.ts": deal });
  assert.ok(module.startsWith("// umpire-rules 1\n"));
  const [, base64 = ""] = /\n\/\/# sourceMappingURL=data:application\/json;base64,(.*)\n$/.exec(module) ?? [];
  const payload = JSON.parse(Buffer.from(base64, "base64").toString());
  assert.deepEqual([payload.sources, payload.sourcesContent], [["parts/deal.ts", "game.ts"], undefined]);

  const instance = (await factoryOf(module))(KEY);
  assert.throws(
    () => instance.init("{}"),
    (error: Error) => {
      const frames = [...String(error.stack).matchAll(/data:.*:(\d+):(\d+)/g)];
      const entries = frames.map(([, line, column]) =>
        new SourceMap(payload).findEntry(Number(line) - 1, Number(column) - 1),
      );
      const places = entries.flatMap((entry) =>
        "originalSource" in entry && entry.originalSource
          ? `${entry.originalSource}:${entry.originalLine + 1}`
          : [],
      );
      assert.deepEqual(places, ["parts/deal.ts:5", "parts/deal.ts:5", "game.ts:5"]);
      return true;
    },
  );
});

test("the committed module of the tiles example is not stale", async () => {
  const built = await readFile(join(PACKAGE, "build/modules/tiles.js"), "utf8");
  const committed = await readFile(join(ROOT, "examples/tiles/tiles.module.js"), "utf8");
  assert.ok(built === committed, "copy clients/web/build/modules/tiles.js to examples/tiles/tiles.module.js");
});

test("the Node runner that is compiled into the service is not stale", async () => {
  const copy = "crates/umpire-modules/src/runner/node.js";
  const built = await readFile(join(PACKAGE, "build/node-runner.js"), "utf8");
  assert.ok(
    built === (await readFile(join(ROOT, copy), "utf8")),
    `copy clients/web/build/node-runner.js to ${copy}`,
  );
});
