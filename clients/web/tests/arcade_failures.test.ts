/** The arcade when the network, the service or the login fails. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { COUNT_IN_MS } from "./tab.js";
import { tokenSigner } from "./tokens.js";
import { host, newDevice, openTab, outside, visit } from "./visit.js";

test("a slow start says so, and Back stops it", async (context) => {
  const tab = await visit(context, "slow");
  const { page } = tab;
  await page.route("**/v1/sessions", () => {});
  await Promise.all([page.waitForRequest("**/v1/sessions"), tab.tap("Bubble Pop", /^Level 1$/, "Start")]);
  assert.match(await tab.text(".busy"), /Starting/);
  await tab.passUntil(tab.button("Cancel"), 1_000);
  await tab.look("busy");
  const [cancelled] = await Promise.all([page.waitForEvent("requestfailed"), page.goBack()]);
  assert.match(cancelled.url(), /\/v1\/sessions$/);
  await page.locator(".map").waitFor();
});

test("a start whose answers are all lost is played on the next try, and not charged again", async (context) => {
  const tab = await visit(context, "lost");
  await tab.page.route("**/v1/sessions", (route) => route.fetch().then(() => route.abort()));
  await tab.tap("Bubble Pop", /^Level 1$/, "Start");
  await tab.passUntil(".failure");
  await tab.look("failure");
  await tab.page.unrouteAll({ behavior: "wait" });
  await tab.tap("Try again");
  await tab.page.locator(".play.bubble").waitFor();
  const { energy, open_sessions } = await (await outside(context, "lost")).player();
  assert.deepEqual([energy, open_sessions.length], [50, 1]);
});

test("a hung push offers a way out, and resuming shows its answer", async (context) => {
  const tab = await visit(context, "hung");
  await tab.start("Wind Session", "Starter");
  const arrived = new Promise((resolve) =>
    tab.page.route("**/moves", (route) => route.fetch().then(resolve), { times: 1 }),
  );
  await tab.tap("Push");
  await arrived;
  assert.equal(await tab.text(".news"), "Pushing…");
  await tab.passUntil(".slow", 1_000);
  await tab.look("wind-pushing");
  await tab.tap("Leave for now", "Resume Wind");
  assert.match(await tab.text(".news"), /held|slipped/);
});

test("a home screen that hangs offers another try, which doesn't wait for the first", async (context) => {
  const device = await newDevice(context);
  await device.route("**/v1/me", () => {}, { times: 1 });
  const tab = await openTab(device, "waiter");
  await tab.page.getByText("Loading…").waitFor();
  await tab.pass(3_000);
  await tab.look("home-slow");
  await tab.tap("Try again");
  await tab.page.locator(".wallet").waitFor();
});

test("a reload in mid-song resumes with the service unreachable", async (context) => {
  const tab = await visit(context, "tunnel");
  await tab.start("Rhythm Tap", "Morning Munch");
  await tab.pass(COUNT_IN_MS);
  await tab.pass(20_000);
  await tab.page.route("**/v1/**", (route) => route.abort());
  await tab.page.reload();
  await tab.passUntil(tab.button("Try again"));
  await tab.look("home-offline");
  await tab.tap("Resume Rhythm Tap: Morning Munch");
  await tab.page.locator("canvas").waitFor();
  await tab.pass(COUNT_IN_MS);
  assert.equal(await tab.page.locator("progress").getAttribute("value"), "20000");
  await tab.pass(25_000);
  await tab.page.locator(".waiting").waitFor();
  await tab.page.unrouteAll();
  await tab.passUntil(".receipt", 500);
  assert.equal((await tab.facts(".receipt")).Coins, "+3");
});

test("an expired token is renewed, and the game that met it is paid", async (context) => {
  const tab = await visit(context, "expired");
  await tab.windSteadily();
  const expired = `Bearer ${(await tokenSigner(host.ledger))("expired", -60)}`;
  // From here the page's first token reaches the service as one that has run out, until the page logs in again.
  let renewed = false;
  tab.page.on("request", (request) => {
    renewed ||= request.url().includes("/login");
  });
  await tab.page.route("**/v1/**", (route) =>
    route.continue(renewed ? {} : { headers: { ...route.request().headers(), authorization: expired } }),
  );
  const [refusal] = await Promise.all([
    tab.page.waitForResponse((response) => response.status() === 401),
    tab.tap("Steady", "Collect"),
  ]);
  assert.match((await refusal.json()).detail, /expired/);
  await tab.passUntil(".receipt");
  assert.equal((await tab.facts(".receipt")).Cash, "+$15.00");
});

test("a failed login says so, and can be tried again", async (context) => {
  const device = await newDevice(context);
  await device.route("**/login*", (route) => route.abort(), { times: 1 });
  const tab = await openTab(device, "unlucky");
  assert.match(await tab.text(".failure"), /login can't be reached/);
  await tab.look("login-failed");
  await tab.tap("Try again");
  await tab.page.locator(".wallet").waitFor();

  const refused = await openTab(device, "x".repeat(129));
  assert.match(await refused.text(".failure"), /can't be logged in/);
});
