/** The arcade's puzzle, which is a module, played in Chromium against the real service. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { createGame } from "umpire-web";
import type { TilesRules } from "../arcade/tiles/rules.js";
import { TILES } from "./own_modules.js";
import { SEED } from "./programs.js";
import { LANDSCAPE, QUIET_MS, type Tab } from "./tab.js";
import { host, outside, visit } from "./visit.js";

/** In the order of the rules' directions. */
const WAYS = [
  { name: "Up", x: 0, y: -60 },
  { name: "Right", x: 60, y: 0 },
  { name: "Down", x: 0, y: 60 },
  { name: "Left", x: -60, y: 0 },
] as const;
type Way = (typeof WAYS)[number];

async function cellsOn(tab: Tab): Promise<number[]> {
  await tab.page.locator(".grid").waitFor();
  return (await tab.page.locator(".grid > *").allTextContents()).map(Number);
}

async function swipe({ page }: Tab, way: Way): Promise<void> {
  const box = await page.locator(".grid").boundingBox();
  assert.ok(box);
  const from = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  const to = { x: from.x + way.x, y: from.y + way.y };
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [from] });
  await devtools.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [to] });
  await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

const press = (tab: Tab, way: Way) => tab.page.keyboard.press(`Arrow${way.name}`);
const tap = (tab: Tab, way: Way) => tab.tap(`Slide ${way.name.toLowerCase()}`);

test("Tiles is offered once it is published, and pays the tickets that its help promises", async (context) => {
  const ada = await visit(context, "ada");
  await ada.button("Wind Session").waitFor();
  assert.equal(await ada.button("Tiles").count(), 0);
  await host.publish(TILES);
  await ada.page.reload();
  assert.equal(await ada.text(".plays b"), "6");
  await ada.tap(/Tiles.*5 energy 3 plays left/);
  assert.deepEqual(await ada.facts(".briefing"), { Cost: "5 energy", Reward: "Tickets (3 plays left)" });
  assert.match(await ada.text(".tips"), /For every 100 points: 1 ticket\..*For a win: 5 tickets\./s);
  await ada.look("tiles-briefing");
  const client = await outside(context, "ada");
  assert.equal((await client.player()).energy, 50);
  await ada.tap("Start");

  const twin = await createGame<TilesRules>({ module: await readFile(TILES), seed: SEED });
  assert.deepEqual(await cellsOn(ada), twin.state.cells);
  await ada.pass(QUIET_MS);
  let refusals = 0;
  for (let move = 0; !twin.over; move++) {
    if (move === 40) {
      await ada.page.reload();
      await ada.tap("Resume Tiles");
      assert.deepEqual(await cellsOn(ada), twin.state.cells);
      await ada.look("tiles");
    }
    // The first rounds of the four directions are by swipes and by taps, and the rest by keys.
    const slide = [swipe, tap][Math.floor(move / 4)] ?? press;
    // The keys repeat each direction, so that some slides are refused.
    const direction = (slide === press ? Math.floor(move / 4) : move) % 4;
    await ada.pass(100);
    await slide(ada, WAYS[direction] as Way);
    if (!twin.input({ do: "slide", direction }).taken) {
      assert.equal(await ada.text(".news"), "Nothing can slide that way.");
      refusals++;
    }
    assert.deepEqual(await cellsOn(ada), twin.state.cells);
  }
  assert.ok(refusals > 0);
  await ada.look("tiles-end");
  await ada.tap("Collect");

  const { score, completed, best_tile, moves } = twin.outcome;
  const tickets = Math.floor(score / 100) + (completed ? 5 : 0);
  assert.deepEqual(await ada.facts(".receipt"), {
    Score: score.toLocaleString("en"),
    "Best tile": `${best_tile}`,
    Moves: `${moves}`,
    Tickets: `+${tickets}`,
  });
  await ada.look("tiles-receipt");
  await ada.tap("Continue");
  assert.match(await ada.text(".wallet .asset"), new RegExp(`\\s${tickets}\\s+tickets`));
  await ada.look("tiles-home");
  const { assets, energy } = await client.player();
  assert.deepEqual([assets, energy], [{ tickets }, 45]);
});

test("Tiles takes no keys under its menu or after it is left, and can be finished early", async (context) => {
  await host.publish(TILES);
  const bo = await visit(context, "bo");
  await bo.tap("Tiles", "Start");
  await cellsOn(bo);
  for (const way of WAYS) await press(bo, way);
  const played = await bo.savedInputs();
  await bo.page.keyboard.press("Escape");
  await bo.button("Leave for now").waitFor();
  for (const way of WAYS) await press(bo, way);
  await bo.tap("Leave for now");
  await bo.button("Resume Tiles").waitFor();
  for (const way of WAYS) await press(bo, way);
  assert.deepEqual(await bo.savedInputs(), played);

  await bo.tap("Resume Tiles", "Pause", "Finish now", "Finish now");
  assert.equal((await bo.facts(".receipt")).Moves, `${played.length}`);
});

test("on a phone that lies on its side, the board is large and the arrows are in sight", async (context) => {
  await host.publish(TILES);
  const tab = await visit(context, "sideways");
  await tab.tap("Tiles", "Start");
  await cellsOn(tab);
  await tab.resize(LANDSCAPE);
  const board = await tab.page.locator(".grid").boundingBox();
  const arrows = await tab.page.locator(".arrows").boundingBox();
  assert.ok(board && board.height > 0.9 * LANDSCAPE.height);
  assert.ok(arrows && arrows.x > board.x + board.width && arrows.y + arrows.height <= LANDSCAPE.height);
});

test("a page whose policy forbids code from data is told what to do, and plays a module that it imports", async (context) => {
  await host.publish(TILES);
  const { page } = await visit(context, "cy");
  await page.route(`${host.url}/tiles.js`, (route) => route.fulfill({ path: TILES }));
  await page.evaluate(() => {
    const policy = { httpEquiv: "Content-Security-Policy", content: "script-src 'self' 'wasm-unsafe-eval'" };
    document.head.append(Object.assign(document.createElement("meta"), policy));
  });
  const [refusal, openSessions, name] = await page.evaluate(
    async (login) => {
      const load = (path: string) => import(path);
      const { Client }: typeof import("umpire-web") = await load("/dist/index.js");
      const refusal = await new Client(login).start("tiles").then(String, (error: Error) => error.message);
      const client = new Client({
        ...login,
        modules: async ({ game }) => (await load(`/${game}.js`)).default,
      });
      return [refusal, (await client.player()).open_sessions, (await client.start("tiles")).name] as const;
    },
    await host.login("cy"),
  );
  assert.match(refusal, /^can't load the module: .{1,100}Content Security Policy.*`modules` option$/);
  assert.deepEqual([openSessions, name], [[], "tiles"]);
});
