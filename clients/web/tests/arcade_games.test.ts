/** Each of the arcade's games, played through against the real service, and what its screens explain. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Attempt, createGame, type Lane, type ReplayFile } from "umpire-web";
import { botAttempts, flawless } from "./players.js";
import { NOON, SEED, umpire, until } from "./programs.js";
import { COUNT_IN_MS, PHONE, type Tab } from "./tab.js";
import { host, outside, visit } from "./visit.js";

const digits = (text = "") => Number(text.replace(/\D/g, ""));

/** Lanes 0 and 1 by keys, 2 by the mouse and 3 by a finger. */
async function hands(tab: Tab) {
  const { page } = tab;
  const devtools = await page.context().newCDPSession(page);
  const [x, y] = await tab.place({ x: 315, y: 520 });
  await page.mouse.move(...(await tab.place({ x: 225, y: 520 })));
  return async (lane: Lane, down: boolean) => {
    if (lane < 2) await page.keyboard[down ? "down" : "up"](lane === 0 ? "KeyD" : "ArrowDown");
    else if (lane === 2) await page.mouse[down ? "down" : "up"]();
    else
      await devtools.send("Input.dispatchTouchEvent", {
        type: down ? "touchStart" : "touchEnd",
        touchPoints: down ? [{ x, y }] : [],
      });
  };
}

/** The log that the ledger holds for the receipt on show. */
async function settledInputs(tab: Tab) {
  const session = (await tab.text(".paper > small")).replace("Session ", "");
  const file: ReplayFile = JSON.parse(await umpire("ledger", "replay", session, "--data", host.ledger));
  return file.inputs;
}

test("Rhythm Tap pays what the screen showed, and warns before a quit in its last bars", async (context) => {
  const ada = await visit(context, "ada");
  await ada.button("Rhythm Tap").waitFor();
  await ada.look("home");
  await ada.tap("Rhythm Tap", "Plompo", "Luxe");
  assert.match(await ada.text(".ability"), /Luxe: Triple points.*Reach level 30/);
  assert.ok(await ada.button("Dinner Dance").isDisabled());
  await ada.look("songs");
  await ada.tap("Snack Time");
  assert.deepEqual(await ada.facts(".briefing"), {
    Cost: "Today's free play",
    Reward: "Yes (3 plays left)",
  });
  await ada.look("rhythm-briefing");
  await ada.tap("Start");

  const { chart } = await createGame({
    game: "rhythm",
    seed: SEED,
    setup: { song: "snack-time", pet: "plompo" },
  });
  const touches = flawless(chart);
  const touch = await hands(ada);
  await ada.pass(COUNT_IN_MS);
  let now = 0;
  for (const [index, { at, lane, do: action }] of touches.entries()) {
    await ada.pass(at - now);
    now = at;
    await touch(lane, action === "press");
    if (index === 121) await ada.look("rhythm");
  }
  await ada.page.keyboard.press("Escape");
  await ada.tap("Quit");
  assert.match(await ada.text("dialog"), /You have played every note.*earns nothing/);
  await ada.look("rhythm-quit");
  await ada.tap("Keep playing");
  await ada.pass(COUNT_IN_MS);
  await ada.pass(chart.length - now - 100);
  assert.equal(await ada.page.locator("canvas.fever").count(), 1);
  const score = await ada.text(".score");
  await ada.pass(200);

  const shown = await ada.facts(".receipt");
  await ada.look("rhythm-receipt");
  assert.deepEqual(
    [shown.Score, shown["Perfect / Good"], shown.Strays, shown.Coins],
    [score, "70 / 0", "0", "+15"],
  );
  assert.deepEqual(await settledInputs(ada), touches);
  const ledger = await (await outside(context, "ada")).player();
  assert.deepEqual(
    [ledger.coins, ledger.xp - 156, ledger.best_scores["snack-time"]],
    [shown.Coins, shown.XP, score].map(digits),
  );
  await ada.tap("Continue");
  assert.deepEqual([await ada.text(".coins b"), await ada.text(".plays b")], ["15", "2"]);
});

test("a receipt says when strays made a song Bronze", async (context) => {
  const tab = await visit(context, "masher");
  await tab.start("Rhythm Tap", "Morning Munch");
  await tab.pass(COUNT_IN_MS);
  for (let stray = 0; stray < 51; stray++) await tab.page.keyboard.press("KeyD");
  await tab.pass(45_000);
  assert.equal((await tab.facts(".receipt")).Strays, "51");
  assert.match(await tab.text(".receipt"), /Bronze!.*More than this song's 50 notes means Bronze/s);
  await tab.look("rhythm-strays");
});

test("Bubble Pop Kitchen pays what the screen showed, through a reload and all five attempts", async (context) => {
  const [firstWin = []] = await botAttempts(SEED);
  const bo = await visit(context, "bo");
  const { page } = bo;
  await bo.tap("Bubble Pop", /^Level 1$/);
  await bo.button("Start").waitFor();
  assert.match(await bo.text(".tips"), /Drag.*every fifth shot.*five attempts.*Rainbow.*Bomb.*Star.*Fire/s);
  await bo.look("bubble-briefing");
  await bo.tap("Start");
  await bo.shoot([]);
  assert.deepEqual(
    [await bo.text(".counts"), await bo.text(".hint")],
    ["17 shots · ceiling in 5", "Drag to aim, let go to shoot"],
  );
  await bo.shoot(firstWin.slice(0, 3));
  assert.deepEqual(
    [await bo.text(".counts"), await bo.text(".hint")],
    ["15 shots · ceiling in 3", "Win within 3 shots for ★★★"],
  );
  await bo.look("bubble");
  await page.reload();
  await bo.tap("Resume Bubble Pop");
  await bo.win(firstWin.slice(3));
  const won = await bo.facts(".result");
  const stars = await bo.text(".hero");
  await bo.look("bubble-won");

  await bo.tap("Next level");
  await bo.shoot([]);
  await page.keyboard.press("ArrowLeft");
  await bo.tap("Swap");
  await page.keyboard.press("Space");
  await bo.pass(1_500);
  await page.touchscreen.tap(160, 250);
  await bo.pass(1_500);
  await page.keyboard.press("Escape");
  await bo.look("paused");
  await bo.tap("How to play");
  await bo.look("help");
  await bo.tap("OK", "Give up", "Give up");
  await bo.passUntil(".result");
  const lost = await bo.facts(".result");
  await bo.look("bubble-failed");

  // Level 1 is no longer the latest attempt, so its stars have to come from the log.
  await page.reload();
  await bo.tap("Resume Bubble Pop", "Map");
  assert.equal(await page.locator(".stop .stars").first().innerText(), stars);
  await bo.look("bubble-map");
  for (const next of [/^Level 2$/, "Try again", "Try again"]) {
    await bo.tap(next);
    await page.keyboard.press("Escape");
    await bo.tap("Give up", "Give up");
    await bo.passUntil(".result");
  }
  assert.match(await bo.text(".result"), /last of five attempts/);
  await bo.look("bubble-last");
  await bo.tap("Collect 1 win");

  const shown = await bo.facts(".receipt");
  assert.match(await bo.text(".receipt"), /The coins include 5 for clearing a level for the first time/);
  await bo.look("bubble-receipt");
  assert.deepEqual(
    [shown["1. Level 1"], shown["2. Level 2"], digits(shown.Score)],
    [stars, "Quit", digits(won.Score) + digits(lost.Score)],
  );
  const ledger = await (await outside(context, "bo")).player();
  assert.deepEqual([shown.Coins, ledger.coins, ledger.stars], ["+10", 10, { 1: 1 }]);
  const second = (await settledInputs(bo)).slice(firstWin.length + 1).map(({ at: _, ...action }) => action);
  assert.deepEqual(second.slice(0, 2), [{ do: "swap" }, { do: "shoot", angle: -20 }]);
  assert.deepEqual(
    second.slice(2, 4).map((action) => action.do),
    ["shoot", "quit"],
  );
});

test("Bubble counts the chicks, and says what a loaded special does", async (context) => {
  const rescue = await firstLevel((attempt) => attempt.goal === "rescue" && attempt.queue[0].length > 1);
  const { url } = await host.login("chick");
  const headers = { Authorization: `Bearer ${await host.sign("--staff=import", "--role=backend")}` };
  const body = JSON.stringify({ request_id: "stars", reason: "a test", stars: { [rescue.level - 1]: 1 } });
  await fetch(`${url}/v1/players/chick/grants`, { method: "POST", headers, body });

  const tab = await visit(context, "chick", rescue.seed);
  await tab.start("Bubble Pop", new RegExp(`^Level ${rescue.level}$`));
  await tab.shoot([]);
  assert.match(await tab.text(".goal"), new RegExp(`^Drop ${rescue.chicks} chick`));
  assert.match(await tab.text(".hint"), new RegExp(`${rescue.special} (pops|matches)`, "i"));
  await tab.look("bubble-rescue");
});

/** A level with specials, and a seed, that begin as wanted. */
async function firstLevel(wanted: (attempt: Attempt) => boolean) {
  for (let tried = 0; tried < 10_000; tried++) {
    const seed = String(tried).padStart(64, "0");
    const level = 41 + (tried % 20);
    const game = await createGame({ game: "bubble", seed, setup: { open_level: level } });
    game.start(level);
    const { attempt } = game.state;
    if (!attempt || !wanted(attempt)) continue;
    return {
      seed,
      level,
      special: attempt.queue[0],
      chicks: attempt.pieces.filter(({ kind }) => kind === "*").length,
    };
  }
  assert.fail("no level begins like that");
}

test("Wind Session pays what the screen showed, to a name that looks like HTML", async (context) => {
  const name = "<img src=x> & cy";
  const cy = await visit(context, name);
  await cy.tap("Wind Session");
  assert.match(
    await cy.text(".choose"),
    /Starter\s+Pays from \$10\.00.*Classic\s+Pays from \$10\.00.*\$18\.50/s,
  );
  await cy.look("watches");
  await cy.tap("Starter");
  await cy.button("Start").waitFor();
  await cy.look("wind-briefing");
  await cy.tap("Start", "Steady");
  await cy.pass(1_000);
  await cy.page.keyboard.press("Enter");
  await cy.tap("Steady", "Steady");
  await cy.page.reload();
  await cy.tap("Resume Wind Session: Starter");
  assert.match(await cy.text(".boost"), /^\+13% income if you finish by 12:03\sPM$/);
  await cy.look("wind");
  await cy.tap("Push");
  await cy.button("Collect").waitFor();
  const news = await cy.text(".news");
  const tension = news === "Your push held!" ? 6 : 4;
  const cents = 1_000 + 100 * tension;
  const boost = 5 + 2 * tension;
  assert.equal(await cy.text(".worth"), `Worth $${cents / 100}.00`);
  await cy.look("wind-end");
  await cy.tap("Collect");

  const shown = await cy.facts(".receipt");
  await cy.page.getByText(new RegExp(`Income \\+${boost}% until`)).waitFor();
  assert.match(await cy.text(".changes"), /Play again at 12:03/);
  await cy.look("wind-receipt");
  const ledger = await (await outside(context, name)).player();
  assert.deepEqual(
    [digits(shown.Score), digits(shown.Cash), ledger.cash_cents, ledger.buff?.percent],
    [tension, cents, cents, 100 + boost],
  );
  await cy.tap("Continue");
  assert.equal(digits(await cy.text(".cash b")), cents);
  assert.ok((await cy.text(".logo + p")).startsWith(name));
  assert.match(await cy.text(".card.wind:disabled .tag"), /^Ready at 12:03:\d\d\sPM$/);
  await cy.look("home-after");
  await cy.pass((ledger.wind_ready_at ?? 0) - (await cy.page.evaluate(() => Date.now())));
  await cy.page.locator(".card.wind:enabled").waitFor();
});

test("home says when the next play is, and keeps the focus as it refreshes", async (context) => {
  const other = await outside(context, "tired", NOON);
  const spend = async (plays: number) => {
    for (let play = 0; play < plays; play++) await other.submit(await other.start("bubble"));
  };
  await spend(2);
  const tab = await visit(context, "tired");
  assert.match(await tab.text(".plays"), /1\s+play left/);
  await tab.button("Wind Session").focus();
  await spend(4);
  await tab.pass(30_000);
  // Ten points, at half an hour each.
  assert.match(await tab.text(".card.bubble:disabled .tag"), /Next play at 5:00\sPM, as practice/);
  assert.match(await tab.text(".home"), /renewed at Wed\s12:00\sAM/);
  assert.equal(await tab.page.evaluate(() => document.activeElement?.id), "wind");
  await tab.look("home-no-energy");
});

test("a held reward is shown as pending until support approves it", async (context) => {
  const tab = await visit(context, "held");
  await tab.windSteadily();
  await host.support("freeze", "held");
  await tab.tap("Steady", "Collect");
  assert.deepEqual(
    [(await tab.facts(".receipt")).Cash, await tab.text(".stamp.pending")],
    ["$15.00, held", "HELD FOR REVIEW"],
  );
  const session = (await tab.text(".paper > small")).replace("Session ", "");
  await tab.look("receipt-held");
  await tab.page.reload();
  await tab.button(/Receipt.*Held for review/).waitFor();
  await tab.look("home-held");
  await host.support("review", "approve", session);
  await tab.pass(30_000);
  await tab.tap(/Receipt.*paid/);
  assert.equal((await tab.facts(".receipt")).Cash, "+$15.00");
});

test("text grows with the browser's font size, and still fits", async (context) => {
  const tab = await visit(context, "large");
  const label = tab.page.locator(".coins small");
  const size = () => label.evaluate((part) => Number.parseFloat(getComputedStyle(part).fontSize));
  const normal = await size();
  // Zooming in is the same as a smaller window with larger pixels, so the size in CSS pixels must not shrink.
  await tab.page.setViewportSize({ width: 240, height: 284 });
  assert.equal(await size(), normal);
  await tab.resize(PHONE, 24);
  await until(async () => (await size()) === 1.5 * normal);
  const overflows = (cards: Element[]) =>
    cards.filter((card) => card.scrollHeight > card.clientHeight).length;
  assert.equal(await tab.page.locator(".card").evaluateAll(overflows), 0);
  await tab.look("home-large-text");
});
