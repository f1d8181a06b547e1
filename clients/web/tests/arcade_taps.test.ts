/** Nothing is spent by a tap that wasn't meant, or at a cost that wasn't shown. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { umpire } from "./programs.js";
import { COUNT_IN_MS, QUIET_MS, type Tab } from "./tab.js";
import { host, outside, visit } from "./visit.js";

/** Taps a button. Then, 150 ms into the screen that it opens, taps the middle of something there. */
async function doubleTap(tab: Tab, first: string | RegExp, second: string): Promise<void> {
  await tab.tap(first);
  await tapAnyway(tab, second, 150);
}

async function tapAnyway(tab: Tab, selector: string, afterMs: number): Promise<void> {
  const box = await tab.page.locator(selector).first().boundingBox();
  assert.ok(box);
  await tab.pass(afterMs);
  await tab.page.touchscreen.tap(box.x + box.width / 2, box.y + box.height / 2);
}

const verbs = async (tab: Tab) => (await tab.savedInputs()).map((input) => input.do);

test("a double tap doesn't pick a level, start a game or fire a shot", async (context) => {
  const tab = await visit(context, "double");
  await doubleTap(tab, "Bubble Pop", ".map .primary");
  await doubleTap(tab, /^Level 1$/, ".briefing .primary");
  assert.equal(await tab.page.locator(".briefing").count(), 1);
  assert.deepEqual((await (await outside(context, "double")).player()).open_sessions, []);
  await doubleTap(tab, "Start", "canvas");
  await tab.page.keyboard.press("Escape");
  await doubleTap(tab, "Resume", "canvas");
  await tab.page.keyboard.press("Escape");
  await tab.tap("Give up", "Give up");
  await tab.passUntil(".result");
  await doubleTap(tab, "Try again", "canvas");
  assert.deepEqual(await verbs(tab), ["start", "quit", "start"]);

  await tapAnyway(tab, "canvas", QUIET_MS);
  assert.deepEqual(await verbs(tab), ["start", "quit", "start", "shoot"]);
});

test("a player who taps every 400 ms gets through with the second tap", async (context) => {
  const tab = await visit(context, "impatient");
  await tab.start("Wind Session", "Starter");
  await tapAnyway(tab, ".wind .primary", 400);
  await tapAnyway(tab, ".wind .primary", 400);
  await tab.page.getByText("Round 2 of 5").waitFor();
  assert.deepEqual(await verbs(tab), ["steady"]);
});

test("a double tap on Push gambles once, and a held Enter winds once", async (context) => {
  const tab = await visit(context, "gambler");
  await tab.start("Wind Session", "Starter");
  await tab.pass(QUIET_MS);
  await tab.page.keyboard.down("Enter");
  await tab.pass(QUIET_MS);
  await tab.page.keyboard.down("Enter");
  await tab.page.keyboard.up("Enter");
  // After a slip the button under the finger is Collect, which must not be pressed either.
  await doubleTap(tab, "Push", ".wind .risky:enabled, .wind > .primary");
  assert.equal(await tab.page.locator("section.wind").count(), 1);
  assert.notEqual(await tab.text(".news"), "Pushing…");
  // After a slip the game has been sent, and only the ledger still has its choices.
  const history = await umpire("ledger", "history", "gambler", "--data", host.ledger);
  assert.equal(history.match(/committed .*/g)?.at(-1), "committed steady, push");
});

test("a player who is still tapping when a song ends doesn't dismiss its receipt for four seconds", async (context) => {
  const tab = await visit(context, "drummer");
  await tab.start("Rhythm Tap", "Morning Munch");
  await tab.pass(COUNT_IN_MS);
  await tab.pass(45_000);
  for (let beat = 0; beat < 5; beat++) await tapAnyway(tab, ".receipt .primary", 750);
  assert.equal(await tab.page.locator(".receipt").count(), 1);
  await tapAnyway(tab, ".receipt .primary", 750);
  await tab.page.locator(".home").waitFor();
});

test("Bubble fires only for the first finger or the left button, pressed on the board", async (context) => {
  const tab = await visit(context, "fingers");
  const { mouse, touchscreen } = tab.page;
  await tab.startBubble();
  await tab.pass(QUIET_MS);
  const [x, y] = await tab.place({ x: 180, y: 300 });
  await mouse.click(x, y, { button: "right" });
  await mouse.move(x, 20);
  await mouse.down();
  await mouse.move(x, y);
  await mouse.up();
  await touchscreen.tap(...(await tab.place({ x: 180, y: 500 })));

  const devtools = await tab.page.context().newCDPSession(tab.page);
  const first = { id: 1, x, y };
  const second = { id: 2, x: x + 60, y };
  await devtools.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [first] });
  await devtools.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [first, second] });
  await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [second] });
  assert.deepEqual(await verbs(tab), ["start"]);
  await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  const shot = (await tab.savedInputs()).at(-1);
  assert.ok(shot?.do === "shoot" && Math.abs(shot.angle) < 10, JSON.stringify(shot));
});

test("Pause takes a tap while a lane is held, and its menu never covers the receipt", async (context) => {
  const tab = await visit(context, "flo");
  await tab.start("Rhythm Tap", "Morning Munch");
  await tab.pass(COUNT_IN_MS / 2);
  await tab.look("count-in");
  await tab.pass(COUNT_IN_MS / 2);
  await tab.pass(300);
  const [x, y] = await tab.place({ x: 315, y: 520 });
  const lane = { id: 1, x, y };
  const devtools = await tab.page.context().newCDPSession(tab.page);
  await devtools.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [lane] });
  await tab.pass(200);
  await devtools.send("Input.dispatchTouchEvent", {
    type: "touchStart",
    touchPoints: [lane, { id: 2, x: 30, y: 26 }],
  });
  await tab.page.locator("dialog").waitFor();
  await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await tab.pass(60_000);
  assert.deepEqual(await tab.savedInputs(), [
    { at: 300, do: "press", lane: 3 },
    { at: 500, do: "release", lane: 3 },
  ]);

  await tab.page.keyboard.press("Escape");
  await tab.page.locator("dialog").waitFor({ state: "detached" });
  await tab.pass(COUNT_IN_MS);
  // The pause comes after the song's end, but before the frame that would have noticed it.
  await tab.page.evaluate(() => {
    const late = performance.now() + 45_000;
    performance.now = () => late;
  });
  await tab.page.keyboard.press("Escape");
  await tab.page.locator("dialog").waitFor();
  await tab.passUntil(".receipt");
  assert.equal(await tab.page.locator("dialog").count(), 0);
});

test("a cost that has changed since it was shown is shown again before it is paid", async (context) => {
  const tab = await visit(context, "stale");
  const other = await outside(context, "stale");
  await tab.tap("Bubble Pop", /^Level 1$/);
  assert.equal((await tab.facts(".briefing")).Cost, "Today's free play");
  for (let play = 0; play < 3; play++) await other.submit(await other.start("bubble"));
  await tab.tap("Start");
  await tab.page.getByText("Your plays or the prices have changed").waitFor();
  assert.deepEqual(await tab.facts(".briefing"), { Cost: "10 energy", Reward: "None: this is practice" });
  assert.equal((await other.player()).energy, 30);
  await tab.look("briefing-changed");
  await tab.tap("Start practice");
  await tab.shoot([]);
  assert.deepEqual([await tab.text(".terms"), (await other.player()).energy], ["Practice", 20]);
});

test("a start that loses the race for the last rewarded play says so before it is played", async (context) => {
  const tab = await visit(context, "racer");
  const other = await outside(context, "racer");
  await tab.page.route("**/v1/sessions", async (route) => {
    for (let play = 0; play < 3; play++) await other.start("bubble");
    await route.continue();
  });
  await tab.tap("Bubble Pop", /^Level 1$/, "Start");
  assert.match(await tab.text(".practice"), /Another device took your last rewarded play/);
  await tab.look("lost-race");
  await tab.tap("Play it as practice");
  await tab.shoot([]);
  assert.equal(await tab.text(".terms"), "Practice");
});

test("unfinished games are each named, and offered before a second is paid for", async (context) => {
  const tab = await visit(context, "two");
  await tab.startBubble();
  await tab.page.goBack();
  await tab.start("Rhythm Tap", "Snack Time");
  await tab.page.keyboard.press("Escape");
  await tab.tap("Leave for now");
  await tab.button(/Resume Rhythm Tap: Snack Time.*Finish by/).waitFor();
  await tab.button(/Resume Bubble Pop Kitchen.*Finish by/).waitFor();
  await tab.page.locator(".wallet").waitFor();
  assert.doesNotMatch(await tab.text(".home"), /another tab/);
  await tab.look("home-unfinished");
  await tab.tap(/^\S+ Bubble Pop Kitchen Match/, /^Level 1$/);
  await tab.button("Start another").waitFor();
  await tab.look("briefing-unfinished");
  await tab.tap("Resume it");
  await tab.page.locator(".play.bubble").waitFor();
  assert.equal((await (await outside(context, "two")).player()).open_sessions.length, 2);
});

test("the browser's Back goes one screen back, and Forward never starts a game again", async (context) => {
  const tab = await visit(context, "back");
  const { page } = tab;
  await tab.tap("Wind Session", "Starter");
  await page.locator(".briefing").waitFor();
  await page.goBack();
  await tab.tap("Starter", "Start");
  await page.locator(".dial").waitFor();
  await page.goBack();
  await tab.button("Resume Wind").waitFor();
  await page.goForward();
  await page.waitForFunction(() => !history.state?.depth, undefined, { polling: 50 });
  await tab.button("Resume Wind").waitFor();
  assert.ok(page.url().startsWith(host.url));
});
