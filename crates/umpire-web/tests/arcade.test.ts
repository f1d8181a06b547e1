/** The arcade, played by real key, mouse and touch events against the real service. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { createGame, type Lane } from "umpire-web";
import { type Visit, visit } from "./browser.js";
import { flawless, winningShots } from "./players.js";
import { SEED } from "./programs.js";

const RECEIPT = ".receipt:not(.waiting)";
const COUNT_IN_MS = 1_800;
const CANVAS_TOP = 60;
const digits = (text = "") => Number(text.replace(/\D/g, ""));

/** Lanes 0 and 1 by keys, 2 by the mouse and 3 by a finger. */
async function hands({ page }: Visit) {
  const devtools = await page.context().newCDPSession(page);
  await page.mouse.move(225, 580);
  return async (lane: Lane, down: boolean) => {
    if (lane < 2) await page.keyboard[down ? "down" : "up"](lane === 0 ? "KeyD" : "ArrowDown");
    else if (lane === 2) await page.mouse[down ? "down" : "up"]();
    else
      await devtools.send(
        "Input.dispatchTouchEvent",
        down
          ? { type: "touchStart", touchPoints: [{ x: 315, y: 580 }] }
          : { type: "touchEnd", touchPoints: [] },
      );
  };
}

async function windSteadily({ button, start }: Visit): Promise<void> {
  await button("Wind Session").click();
  await start(button("Starter"));
  for (let round = 0; round < 5; round++) await button("Steady wind").click();
}

test("Rhythm Tap pays what the screen showed", async (context) => {
  const ada = await visit(context, "ada");
  const { button, pass, text, picture } = ada;
  await button("Rhythm Tap").waitFor();
  await picture("home");
  await button("Rhythm Tap").click();
  assert.deepEqual(
    [await button("Dinner Dance").isDisabled(), await button("Level 30").isDisabled()],
    [true, true],
  );
  await button("Plompo").click();
  await picture("songs");
  await ada.start(button("Snack Time"));

  const { chart } = await createGame({
    game: "rhythm",
    seed: SEED,
    setup: { song: "snack-time", pet: "plompo" },
  });
  const touches = flawless(chart);
  const touch = await hands(ada);
  await pass(COUNT_IN_MS);
  let now = 0;
  for (const [index, { at, lane, do: action }] of touches.entries()) {
    await pass(at - now);
    now = at;
    await touch(lane, action === "press");
    if (index % 20 === 1) await picture(`rhythm-${index}`);
  }
  await pass(chart.length - now - 100);
  assert.equal(await ada.page.locator("canvas.fever").count(), 1);
  const score = await text(".score");
  await pass(200);

  const shown = await ada.facts(RECEIPT);
  await picture("rhythm-receipt");
  assert.deepEqual([shown.Score, shown["Perfect / Good"], shown.Coins], [score, "70 / 0", "+15"]);
  assert.deepEqual(ada.sent(), touches);
  const ledger = await ada.ledger();
  assert.deepEqual(
    [ledger.coins, ledger.xp - 156, ledger.best_scores["snack-time"]],
    [shown.Coins, shown.XP, score].map(digits),
  );
  await button("Continue").click();
  assert.deepEqual([await text(".coins b"), await text(".plays b")], ["15", "2"]);
});

test("Bubble Pop Kitchen pays what the screen showed, through a reload and a lost attempt", async (context) => {
  const bo = await visit(context, "bo");
  const { page, button, pass, text, picture } = bo;
  await button("Bubble Pop").click();
  assert.ok(await button("Level 20").isDisabled());
  await bo.start(page.getByLabel("Level 1", { exact: true }));

  const plan = (await winningShots(SEED)).slice(1);
  for (const [index, input] of plan.entries()) {
    if (input.do !== "shoot") {
      await button("Swap").tap();
      continue;
    }
    const radians = (input.angle * Math.PI) / 1_800;
    await page.mouse.move(180, 400);
    await page.mouse.down();
    await page.mouse.move(180 + 170 * Math.sin(radians), CANVAS_TOP + 510 - 170 * Math.cos(radians));
    await pass(1_000);
    await picture(`bubble-aim-${index}`);
    await page.mouse.up();
    await pass(1_500);
    await pass(200);
    await picture(`bubble-pop-${index}`);
    if (index === plan.findIndex((first) => first.do === "shoot")) {
      await page.reload();
      await button("Resume your unfinished game").click();
      await page.locator("canvas").waitFor();
    }
  }
  await pass(1_000);
  const won = await bo.facts("dialog");
  await picture("bubble-won");
  assert.match(await text("dialog h2"), /Level 1 complete/);
  const stars = await text("dialog .stars");

  await button("Map").click();
  await page.locator(".map").waitFor();
  await picture("bubble-map");
  await page.getByLabel("Level 2", { exact: true }).tap();
  await page.locator("canvas").waitFor();
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("KeyS");
  await page.keyboard.press("Space");
  await pass(1_500);
  await pass(100);
  await page.touchscreen.tap(180, 300);
  await pass(1_500);
  await page.keyboard.press("Escape");
  await picture("paused");
  await button("Quit").click();
  await page.locator("dialog").waitFor({ state: "detached" });
  await pass(100);
  const lost = await bo.facts("dialog");
  await picture("bubble-failed");
  await button("Exit").click();

  const shown = await bo.facts(RECEIPT);
  await picture("bubble-receipt");
  assert.deepEqual(
    [shown["1. Level 1"], shown["2. Level 2"], digits(shown.Score)],
    [stars, "Quit", digits(won.Score) + digits(lost.Score)],
  );
  const ledger = await bo.ledger();
  assert.ok(ledger.coins >= 10);
  assert.deepEqual(
    [ledger.coins, ledger.stars],
    [digits(shown.Coins), { 1: stars.replaceAll("☆", "").length }],
  );
  const second = bo
    .sent()
    .slice(-4)
    .map(({ at: _, ...action }) => action);
  assert.deepEqual(second, [
    { do: "swap" },
    { do: "shoot", angle: -20 },
    { do: "shoot", angle: 0 },
    { do: "quit" },
  ]);
});

test("Wind Session pays what the screen showed, to a name that looks like HTML", async (context) => {
  const name = "<img src=x> & cy";
  const cy = await visit(context, name);
  const { page, button, text, picture } = cy;
  assert.ok((await text(".logo + p")).startsWith(name));
  await button("Wind Session").tap();
  await picture("watches");
  await cy.start(button("Starter"));
  await page.keyboard.press("Enter");
  for (let round = 0; round < 3; round++) await button("Steady wind").tap();
  await picture("wind");
  await button("Push it").click();
  await button("Collect").waitFor();
  const tension = digits(await text(".score"));
  assert.equal(tension, (await text(".note")) === "It held!" ? 6 : 4);
  await button("Collect").click();

  const shown = await cy.facts(RECEIPT);
  await picture("wind-receipt");
  const cents = 1_000 + 100 * tension;
  assert.deepEqual(
    [digits(shown.Score), digits(shown.Cash), (await cy.ledger()).cash_cents],
    [tension, cents, cents],
  );
  await button("Continue").click();
  assert.equal(digits(await text(".cash b")), cents);
  assert.ok(await button("Wind Session").isDisabled());
  await picture("home-after");
});

test("a game finished offline survives a reload, and is paid once", async (context) => {
  const di = await visit(context, "di");
  const { page, button } = di;
  await windSteadily(di);
  await page.context().setOffline(true);
  await Promise.all([page.waitForEvent("requestfailed"), button("Collect").click()]);
  await di.picture("offline");
  assert.equal((await di.ledger()).cash_cents, 0);

  // The page itself needs the network to load. The replay then arrives, but its answer is lost.
  await page.route("**/v1/replays", (route) => route.abort());
  await Promise.all([page.waitForEvent("requestfailed"), page.context().setOffline(false)]);
  await page.route("**/v1/replays", (route) => route.fetch().then(() => route.abort()));
  await Promise.all([page.waitForEvent("requestfailed"), page.reload()]);
  await page.locator(".waiting").waitFor();
  assert.equal((await di.ledger()).cash_cents, 1_500);

  await page.unrouteAll();
  await page.reload();
  assert.equal((await di.facts(RECEIPT)).Cash, "+$15.00");
  await page.reload();
  assert.deepEqual([await di.text(".cash b"), (await di.ledger()).cash_cents], ["$15.00", 1_500]);
  assert.equal(await page.evaluate(() => localStorage.length), 0);
});

test("a pause lets go of a held lane, and a song that is quit is settled at once", async (context) => {
  const flo = await visit(context, "flo");
  const { page, button, pass } = flo;
  await button("Rhythm Tap").click();
  await flo.start(button("Morning Munch"));
  await pass(COUNT_IN_MS / 2);
  await flo.picture("count-in");
  await pass(COUNT_IN_MS / 2);
  await pass(300);
  await page.keyboard.down("KeyK");
  await pass(200);
  await button("Pause").tap();
  await pass(60_000);
  await page.keyboard.press("Escape");
  await page.locator("dialog").waitFor({ state: "detached" });
  await pass(COUNT_IN_MS);
  await pass(2_000);
  await flo.picture("miss");
  await page.keyboard.press("Escape");
  await button("Quit").click();
  await page.locator("dialog").waitFor({ state: "detached" });
  await pass(100);

  assert.match(await flo.text(".stamp"), /verified/i);
  await flo.picture("quit-receipt");
  assert.deepEqual(flo.sent(), [
    { at: 300, do: "press", lane: 3 },
    { at: 500, do: "release", lane: 3 },
    { at: 2_500, do: "quit" },
  ]);
});

test("a refusal is shown with its cause", async (context) => {
  const eli = await visit(context, "eli");
  await eli.button("Wind Session").click();
  await eli.elsewhere.start("wind", { watch: "starter" });
  await eli.button("Starter").click();
  assert.match(await eli.text("dialog"), /Wind.*\d+ s/);
  await eli.picture("refusal");
});
