/** The support console on a studio's own game: its pictures, its builds, and forms that are sent twice. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer, request, type Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, type TestContext, test } from "node:test";
import { look, press, serve, shown, signIn } from "./console_agent.js";
import { ROOT, SEED, umpire } from "./programs.js";

const TILES = join(ROOT, "examples/tiles/tiles.module.js");
const folder = await mkdtemp(join(tmpdir(), "umpire-console-"));
const data = join(folder, "data");
await writeFile(
  join(folder, "umpire.toml"),
  `games.tiles.rewards = [{ per.score = 10, pay.coins = 1 }]
  roles.support = { may = ["read", "reports", "accept", "reverse", "grant", "freeze"], per_grant = { coins = 50, energy = 20 } }`,
);
const site = await serve(
  ...["serve", "--data", data, "--config", join(folder, "umpire.toml"), "--sandbox"],
  ...["--listen", "127.0.0.1:0", "--console", "127.0.0.1:0"],
);
after(() => rm(folder, { recursive: true }));
const ledger = (...words: string[]) => umpire("ledger", "--data", data, ...words);
await ledger("publish", TILES, "--reason", "a test");
const tokenOf = async (...who: string[]) => (await umpire("token", "--data", data, ...who)).trim();
const agent = await tokenOf("--staff", "sam", "--role", "support");

/** Plays as a player who began some minutes ago, and gives the session's id. */
async function play(token: string, client: string, replay: object, minutesAgo = 0): Promise<string> {
  const post = async (path: string, body: object, now: number) => {
    const headers = { authorization: `Bearer ${token}`, "umpire-now": `${now - minutesAgo * 60_000}` };
    const answer = await fetch(site.url + path, { method: "POST", headers, body: JSON.stringify(body) });
    assert.equal(answer.status, 200, await answer.clone().text());
    return answer.json();
  };
  const asked = { request_id: crypto.randomUUID(), game: "tiles", seed: SEED, client };
  const start = await post("/v1/sessions", asked, Date.now() - 120_000);
  await post("/v1/replays", { ticket: start.ticket, ...replay }, Date.now());
  return start.session;
}

/** A play whose client counts 100 too many from its 25th input on. */
async function miscounted() {
  const file = join(folder, "play.json");
  await writeFile(file, await umpire("bot", "tiles", "--seed", SEED, "--module", TILES));
  const { steps } = JSON.parse(await umpire("trace", file, "--module", TILES, "--json"));
  const trail = steps.map((step: { at: number; score: number }, index: number) => ({
    at: step.at,
    score: step.score + (index >= 24 ? 100 : 0),
  }));
  const { inputs } = JSON.parse(await readFile(file, "utf8"));
  return { replay: { inputs, claim: { score: trail.at(-1).score, trail } }, score: steps.at(-1).score };
}

async function listen(context: TestContext, server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}

test("an agent follows a ticket's link, steps to what went wrong, and accepts with a double click", async (context) => {
  const { replay, score } = await miscounted();
  const id = await play(await tokenOf("--player", "ada"), "1.0", replay);
  const link = `<!doctype html><a href="${site.console}/session?id=${id}">The play</a>`;
  const tickets = createServer((_, response) => response.setHeader("content-type", "text/html").end(link));
  const page = await signIn(context, site.console, agent);
  await page.goto(`http://localhost:${await listen(context, tickets)}`);
  await press(page, "The play", "link");

  const frame = page.locator(".frames figure:visible");
  assert.match(await frame.innerText(), /The deal/);
  await frame.getByRole("link", { name: "Next" }).click();
  await page.locator("#step-1:visible").waitFor();
  assert.match(await frame.innerText(), /Step 1 of \d+, at \d+ ms, after \d+ ms[\s\S]*slid /);
  await frame.getByRole("link", { name: "Where it went wrong" }).click();
  await page.locator("#step-25:visible").waitFor();
  assert.match(await frame.innerText(), /Here the client began to differ/);
  await frame.locator("img").evaluate((image: HTMLImageElement) => image.decode());
  await look(page, "own-game");

  await page.getByLabel("Reason").fill("the build miscounts");
  await press(page, /^Accept/);
  await look(page, "own-game-preview");
  // A real double click only sometimes sends twice, so each form that is sent is also sent again.
  const sent: Promise<unknown>[] = [];
  await page.route("**/change", async (route) => {
    sent.push(route.fetch({ maxRedirects: 0 }));
    await route.continue();
  });
  await page.getByRole("button", { name: "Confirm" }).dblclick();
  await page.getByRole("status").waitFor();
  await Promise.all(sent);
  const coins = Math.floor(score / 10);
  assert.match(
    await page.getByRole("status").innerText(),
    new RegExp(`is recorded: accepted.*paid ${coins} coins`),
  );
  assert.match(await shown(page), new RegExp(`counted for each 10 of score, came to ${coins} coins in all`));
  const { events } = JSON.parse(await ledger("session", id, "--json"));
  assert.equal(events.filter((event: { kind: string }) => event.kind === "paid").length, 1);
  await look(page, "own-game-accepted");
  await page.unrouteAll();
  await page.reload();
  assert.equal(await page.getByRole("status").count(), 0);

  const headers = { authorization: `Bearer ${await tokenOf("--staff", "shop", "--role", "backend")}` };
  const body = JSON.stringify({ request_id: "hat", reason: "a hat", coins });
  await (await fetch(`${site.url}/v1/players/ada/spends`, { method: "POST", headers, body })).text();
  await page.getByLabel("Reason").fill("a mistake");
  await press(page, "Reverse…");
  assert.match(await shown(page), new RegExp(`leaves a debt of ${coins} coins`));
  await look(page, "debt-preview");
  await press(page, "Confirm");
  assert.match(await page.locator(".verdict h2").innerText(), /and reversed/);
  await page.goBack();
  assert.match(await shown(page), /leaves a debt/);
  await press(page, "Confirm");
  assert.match(await shown(page), /The change is recorded: reversed/);
});

test("a new build that rejects every play is first among forty, and its list misses nothing", async (context) => {
  const honest = { inputs: [], claim: { score: 0 } };
  const forged = { inputs: [], claim: { score: 5 } };
  const players = await Promise.all(
    Array.from({ length: 40 }, (_, index) => tokenOf("--player", `p${index}`)),
  );
  const ofBuild = async (token: string, build: number) => {
    for (let number = 0; number < (build === 39 ? 30 : 32); number++) {
      const isRejected = build === 39 || number < build % 3;
      // Sessions reach the log in another order than that of their times.
      await play(token, `1.${build + 1}`, isRejected ? forged : honest, ((number * 7 + build) % 11) / 100);
    }
  };
  await Promise.all(players.map(ofBuild));
  const page = await signIn(context, site.console, agent);
  await press(page, "Charts", "link");
  const rows = page.locator(".rejections", { hasText: "by build" }).locator("tr");
  assert.match(await rows.first().innerText(), /1\.40\s+30 of 30, 100\.0%/);
  assert.equal(await rows.filter({ hasText: "1.39" }).locator("rect").getAttribute("width"), "6.2");
  const paid = page.locator("section", { hasText: "Payouts by build" }).locator("th");
  assert.deepEqual((await paid.allInnerTexts()).slice(7, 10), ["1.8", "1.9", "1.10"]);
  await look(page, "builds");

  await press(page, "Sessions", "link");
  await page.getByLabel("Build").fill("1.40 ");
  await press(page, "Search");
  assert.match(await shown(page), /Sessions 1 to 30 of 30 /);
  await look(page, "build-sessions");
  await page.getByLabel("Build").fill("");
  await press(page, "Search");
  const seen: string[] = [];
  for (;;) {
    seen.push(...(await page.locator("tbody code").allInnerTexts()));
    if (!(await page.getByRole("link", { name: "Older sessions" }).count())) break;
    await press(page, "Older sessions", "link");
  }
  const listed = (await ledger("sessions", "--limit", "2000", "--json")).trim().split("\n");
  assert.deepEqual(seen.toSorted(), listed.map((line) => JSON.parse(line).session).toSorted());
  assert.match(await shown(page), new RegExp(`to ${seen.length} of ${seen.length} `));
});

test("behind a TLS proxy, signing in leads on to the link, and forms say what the role may do", async (context) => {
  const words = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout - -out -".split(" ");
  const pem = execFileSync("openssl", words, { stdio: ["ignore", "pipe", "ignore"] });
  const proxy = createTlsServer({ key: pem, cert: pem }, (incoming, outgoing) => {
    const headers = { ...incoming.headers, host: new URL(site.console).host };
    const forwarded = request(site.console + incoming.url, { method: incoming.method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    incoming.pipe(forwarded);
  });
  const origin = `https://localhost:${await listen(context, proxy)}`;
  await ledger("grant", "bea", "--coins", "1", "--reason", "welcome");
  const page = await signIn(context, `${origin}/player?id=bea`, agent);
  assert.equal(page.url(), `${origin}/player?id=bea`);
  assert.equal((await page.context().cookies())[0]?.secure, true);

  const form = page.locator("details[open]");
  await page.getByText("Grant", { exact: true }).click();
  assert.match(await form.innerText(), /at most 50 coins, 20 energy in one grant/);
  assert.deepEqual(await form.locator("option").allInnerTexts(), ["coins", "energy"]);
  await look(page, "limits");
  const grant = async (amount: string) => {
    await form.getByLabel("Amount").fill(amount);
    await form.locator("select").selectOption("energy");
    await form.getByLabel("Reason").fill("amends");
    await press(page, "Preview");
  };
  await grant("21");
  await look(page, "refusal");
  await press(page, "Go back", "link");
  await page.getByText("Grant", { exact: true }).click();
  await grant("5");
  await press(page, "Confirm");
  await page.locator("#events a:has(code)").first().click();
  await page.getByRole("heading", { name: /^Grant/ }).waitFor();
  assert.match(await shown(page), /Amounts\s+5 energy/);

  await page.goto(`${origin}/player?id=bea`);
  await page.getByText("Freeze", { exact: true }).click();
  await form.locator("select").selectOption("No end");
  await form.getByLabel("Reason").fill("cheating");
  await press(page, "Preview");
  assert.match(await shown(page), /frozen, with no end/);
});

test("errors are in plain words, and an erased player's page suggests nobody else", async (context) => {
  for (const player of ["carol", "carl"])
    await ledger("grant", player, "--coins", "1", "--reason", "welcome");
  await ledger("erase", "carol", "--reason", "asked");
  const page = await signIn(context, site.console, agent);
  for (const [path, words] of Object.entries({
    "player?id=carol": /has been erased/,
    "?q=carol": /No player is found/,
    "charts?days=soon": /can't be soon: it is a whole number/,
  })) {
    await page.goto(`${site.console}/${path}`);
    assert.match(await shown(page), words);
    assert.doesNotMatch(await shown(page), /carl/);
  }
  assert.match(await shown(await signIn(context, site.console, "a.b.c")), /not a whole staff token/);
});
