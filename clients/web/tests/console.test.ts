/** The support console, as an agent uses it in headless Chromium. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { look, press, serve, shown, signIn } from "./console_agent.js";
import { umpire } from "./programs.js";

const MARKUP = `<img src=x onerror=alert(1)>"'&amp;</td>`;

const demo = await serve("demo", "--console");
const asAdmin = (...words: string[]) => umpire("ledger", "--url", demo.url, "--token", demo.admin, ...words);

const folder = await mkdtemp(join(tmpdir(), "umpire-console-"));
const data = join(folder, "empty");
await writeFile(join(folder, "roles.toml"), 'roles.support.may = ["read"]');
const empty = await serve(
  ...["serve", "--data", data, "--config", join(folder, "roles.toml")],
  ...["--listen", "127.0.0.1:0", "--console", "127.0.0.1:0"],
);
after(() => rm(folder, { recursive: true }));
const tokenOf = async (...who: string[]) => (await umpire("token", "--data", data, ...who)).trim();

async function firstSession(...words: string[]): Promise<string> {
  return JSON.parse(await asAdmin(...words, "--limit", "1", "--json")).session;
}

/** Sends a correction as a form of the console's own would, with the page's cookie. */
async function sendForm(page: Page, form: Record<string, string>) {
  const key = await page.locator("[name=form_key]").first().inputValue();
  return page.request.post(new URL("/change", page.url()).href, {
    form: { form_key: key, reason: "a test", confirmed: "1", ...form },
    maxRedirects: 0,
  });
}

test("an agent finds a player, sees why a play was rejected, and accepts it", async (context) => {
  const page = await signIn(context, demo.console, demo.support);
  const [cookie] = await page.context().cookies();
  assert.deepEqual([cookie?.httpOnly, cookie?.sameSite], [true, "Lax"]);
  await page.getByLabel("Part of a player's id").fill("ELPAN");
  await press(page, "Search");
  await look(page, "search");
  await press(page, "PixelPanda", "link");
  assert.match(await shown(page), /Wrote in about a song that paid nothing/);
  await look(page, "player");
  const coins = async () => JSON.parse(await asAdmin("player", "PixelPanda", "--json")).coins;
  const before = await coins();

  await page.locator(".tabs").getByRole("link", { name: "Sessions" }).click();
  await page.locator("tr", { hasText: "rejected, score_mismatch" }).first().locator("a:has(code)").click();
  await page.getByRole("heading", { name: /score_mismatch/ }).waitFor();
  assert.match(await shown(page), /Claimed score/);
  assert.ok((await page.locator("svg").count()) > 0);
  await look(page, "session");
  await page.getByLabel("Reason").fill("1.4.2 miscounts");
  await press(page, /^Accept/);
  assert.match(await shown(page), /Nothing is recorded yet[\s\S]*paid \d+ coins/);
  assert.equal(await coins(), before);
  await look(page, "preview");
  await press(page, "Confirm");
  assert.match(await shown(page), /The change is recorded[\s\S]*by demo-support: 1.4.2 miscounts/);
  assert.ok((await coins()) > before);
});

test("an agent decides a review, and reads the charts", async (context) => {
  const page = await signIn(context, demo.console, demo.support);
  const id = await firstSession("sessions", "--payment", "held");
  await press(page, "Review queue", "link");
  await look(page, "reviews");
  await press(page, id, "link");
  await page.getByLabel("Reason").fill("automated play");
  assert.match(await page.locator(".verdict h2").innerText(), /Verified, and held for review/);
  await look(page, "held");
  await press(page, /^Reject/);
  assert.match(await shown(page), new RegExp(`It corrects ${id}[\\s\\S]*This denies them \\d+`));
  await press(page, "Confirm");
  assert.equal(await firstSession("sessions", "--payment", "denied"), id);
  await press(page, "Review queue", "link");
  assert.doesNotMatch(await shown(page), new RegExp(id));

  await press(page, "Charts", "link");
  await look(page, "charts");
  const row = (build: string) => page.locator(".rejections tr", { hasText: build }).innerText();
  assert.match(await row("1.4.1"), /\b0 of \d+/);
  assert.match(await row("1.4.2"), /\b[1-9]\d* of \d+/);
  await press(page, "1.4.2", "link");
  assert.match(await shown(page), /rejected, score_mismatch/);
  await look(page, "sessions");
});

test("a forged form changes nothing", async (context) => {
  const page = await signIn(context, demo.console, demo.support);
  const id = await firstSession("sessions", "--status", "rejected");
  const form = { action: "accept", id, reason: "forged", confirmed: "1" };
  assert.equal((await sendForm(page, { ...form, form_key: "0".repeat(64) })).status(), 403);

  // Another port of one host is the same site, so the browser does send the cookie. This page even has the form's key.
  const key = await page.locator("[name=form_key]").first().inputValue();
  const inputs = Object.entries({ ...form, form_key: key }).map(
    ([name, value]) => `<input name=${name} value=${value}>`,
  );
  const html = `<!doctype html><form method=post action=${demo.console}/change>${inputs.join("")}<button>Win</button></form>`;
  const other = createServer((_, response) => response.setHeader("content-type", "text/html").end(html));
  await once(other.listen(0, "127.0.0.1"), "listening");
  context.after(() => other.close().closeAllConnections());
  await page.goto(`http://127.0.0.1:${(other.address() as AddressInfo).port}`);
  await press(page, "Win");
  assert.match(await shown(page), /sent from another site/);
  assert.equal(await firstSession("sessions", "--status", "rejected"), id);
});

test("every page of an empty ledger says so, and a player's token gets none", async (context) => {
  const page = await signIn(context, empty.console, await tokenOf("--staff", "ada", "--role", "admin"));
  for (const [path, words] of Object.entries({
    "?q=": /No player is found/,
    sessions: /No session is found/,
    reviews: /Nothing waits/,
    charts: /Nobody played/,
    "player?id=nobody": /there is no player/,
  })) {
    await page.goto(`${empty.console}/${path}`);
    assert.match(await shown(page), words);
    await look(page, `empty-${path.replace(/\?.*/, "")}`);
  }
  assert.match(
    await shown(await signIn(context, empty.console, await tokenOf("--player", "pat"))),
    /not signed in/,
  );
});

test("players' text stays text, and a role without the right or a revoked agent is refused", async (context) => {
  const token = await tokenOf("--player", MARKUP);
  const headers = { authorization: `Bearer ${token}` };
  const post = async (path: string, body: unknown) =>
    (await fetch(empty.url + path, { method: "POST", headers, body: JSON.stringify(body) })).json();
  const start = await post("/v1/sessions", { request_id: "a", game: "bubble", client: MARKUP });
  await post("/v1/replays", { ticket: start.ticket, inputs: [], claim: { score: 5 } });
  const ledger = (...words: string[]) => umpire("ledger", ...words, "--data", data, "--by", MARKUP);
  await ledger("note", MARKUP, MARKUP);
  await ledger("freeze", MARKUP, "--reason", MARKUP);
  const admin = await tokenOf("--staff", MARKUP, "--role", "admin");
  const signal = { name: "steady_timing", explanation: MARKUP, figures: { [MARKUP]: 1 } };
  headers.authorization = `Bearer ${admin}`;
  await post(`/v1/sessions/${start.session}/flags`, { signal, reason: MARKUP });

  const page = await signIn(context, empty.console, admin);
  const id = encodeURIComponent(MARKUP);
  const paths = [`?q=${id}`, `player?id=${id}`, `player?id=${id}&view=sessions`, `player?id=x${id}`];
  for (const path of [...paths, "sessions", "reviews", "charts", `session?id=${start.session}`]) {
    await page.goto(`${empty.console}/${path}`);
    assert.ok((await shown(page)).includes(MARKUP), path);
    await look(page, `markup-${path.replace(/\?.*/, "")}`);
  }
  await page.getByLabel("Reason").fill(MARKUP);
  await press(page, /^Accept/);
  assert.ok((await shown(page)).includes(`words: ${MARKUP}`));
  await look(page, "markup-preview");

  const reader = await signIn(context, empty.console, await tokenOf("--staff", "rae", "--role", "support"));
  await reader.goto(`${empty.console}/session?id=${start.session}`);
  assert.equal(await reader.getByRole("button", { name: /Accept|Approve/ }).count(), 0);
  for (const action of ["accept", "approve"]) {
    const refused = await sendForm(reader, { action, id: start.session });
    assert.equal(refused.status(), 403);
    assert.match(await refused.text(), /roles.support.may/);
  }

  await ledger("staff", "revoke", MARKUP, "--reason", "left");
  await press(page, "Confirm");
  assert.match(await shown(page), /not signed in: the token has been revoked/);
  const session = JSON.parse(await ledger("session", start.session, "--json"));
  assert.deepEqual([session.status, session.review], ["rejected", "waiting"]);
});

test("a player with 5,000 events has a timeline in pages", async (context) => {
  const headers = { authorization: `Bearer ${demo.admin}` };
  const grant = async (number: number) => {
    const body = JSON.stringify({ request_id: `${number}`, reason: `daily gift ${number}`, coins: 1 });
    await (await fetch(`${demo.url}/v1/players/veteran/grants`, { method: "POST", headers, body })).text();
  };
  for (let first = 0; first < 5_000; first += 50) {
    await Promise.all(Array.from({ length: 50 }, (_, index) => grant(first + index)));
  }
  const page = await signIn(context, demo.console, demo.admin);
  await page.goto(`${demo.console}/player?id=veteran`);
  assert.match(await shown(page), /leaving 5000 coins[\s\S]*leaving 4951 coins\s+Older/);
  await press(page, "Older", "link");
  assert.match(await shown(page), /leaving 4950 coins[\s\S]*leaving 4901 coins\s+Newest/);
  await press(page, "Newer", "link");
  await page.getByText("Grant", { exact: true }).click();
  await look(page, "veteran");
  await page.getByLabel("Amount").fill("7");
  await page.locator("details[open]").getByLabel("Reason").fill("amends");
  await press(page, "Preview");
  await look(page, "grant-preview");
  await press(page, "Confirm");
  assert.match(await shown(page), /leaving 5007 coins/);
  await press(page, "Oldest", "link");
  assert.match(await shown(page), /leaving 50 coins[\s\S]*leaving 1 coin\s+Newest/);

  const spend = JSON.stringify({ request_id: "hat", reason: "a hat", coins: 30 });
  await (
    await fetch(`${demo.url}/v1/players/veteran/spends`, { method: "POST", headers, body: spend })
  ).text();
  await press(page, "Money only", "link");
  assert.match(await shown(page), /In all: \+5007 coins, -30 coins/);
  await page.getByLabel("Direction").selectOption("losses");
  await press(page, "Show");
  assert.deepEqual(await page.locator("#events tbody .bad, #events tbody .gain").allInnerTexts(), [
    "-30 coins",
  ]);
  await look(page, "losses");
  await page.getByLabel("Up to").fill("2020-01-01");
  await press(page, "Show");
  assert.match(await shown(page), /Nothing yet/);
});

test("an agent takes the leader off a board", async (context) => {
  const page = await signIn(context, demo.console, demo.admin);
  await press(page, "Boards", "link");
  await look(page, "boards");
  await press(page, /weekly/, "link");
  // The demo's last plays were yesterday, which may be in the week before.
  if (/Nobody is on this board/.test(await shown(page))) await press(page, "Previous period", "link");
  const leader = () => page.locator("tbody tr code").first().innerText();
  const before = await leader();
  await page.getByText("Remove").first().click();
  await look(page, "board");
  const board = page.url();
  await page.locator("details[open]").getByLabel("Reason").fill("a solver");
  await press(page, "Preview");
  assert.match(await shown(page), /taken off 1 board/);
  await press(page, "Confirm");
  await page.goto(board);
  assert.doesNotMatch(await shown(page), new RegExp(before));
});
