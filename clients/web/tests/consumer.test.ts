/** The consumer in docs/backend.md, run as it is written, through kills of the service and of itself. */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { ROOT, until } from "./programs.js";
import { kill, startService } from "./service.js";

const PLAYERS = ["ada", "ben", "cyd", "dot"];
const [, source = ""] =
  /```js\n(.*?)\n```/s.exec(await readFile(join(ROOT, "docs/backend.md"), "utf8")) ?? [];

test("the manual's consumer ends with every wallet, held and reversed rewards included", async (context) => {
  const config = "[[games.bubble.rewards]]\npay = { coins = 3 }\n[day]\nrewarded_plays = 99\nfree_plays = 99";
  const service = await startService({ "umpire.toml": config }, "--shards", "3");
  await writeFile(join(service.folder, "consumer.mjs"), source);
  const env = {
    UMPIRE_URL: service.url,
    UMPIRE_TOKEN: await service.run("token", "--staff=shop", "--role=backend"),
  };
  const consume = () =>
    spawn(process.execPath, ["consumer.mjs"], { cwd: service.folder, env, stdio: "ignore" });
  let consumer = consume();
  context.after(() => kill(consumer));

  const ledger = (...words: string[]) => service.run("ledger", ...words, "--reason", "a test");
  const post = async (token: string, path: string, body: object) => {
    const headers = { Authorization: `Bearer ${token}`, Connection: "close" };
    const response = await fetch(service.url + path, { method: "POST", headers, body: JSON.stringify(body) });
    assert.equal(response.status, 200);
    return response.json();
  };
  for (let round = 0; round < 4; round++) {
    for (const [index, player] of PLAYERS.entries()) {
      const fate = ["paid", "approved", "denied", "reversed"][(index + round) % 4];
      const token = await service.run("token", "--player", player);
      const { session, ticket } = await post(token, "/v1/sessions", {
        request_id: `${round}`,
        game: "bubble",
      });
      const isHeld = fate === "approved" || fate === "denied";
      if (isHeld) await ledger("freeze", player);
      assert.equal(
        (await post(token, "/v1/replays", { ticket, inputs: [] })).payment,
        isHeld ? "held" : "paid",
      );
      if (index === round) await service.restart();
      if (isHeld) await ledger("unfreeze", player);
      if (isHeld) await ledger("review", fate === "approved" ? "approve" : "reject", session);
      if (fate === "reversed") await ledger("reverse", session);
      const purchase = {
        request_id: `${round}`,
        reason: "a test",
        take: { energy: 1 },
        give: { coins: 10 + index },
      };
      await post(env.UMPIRE_TOKEN, `/v1/players/${player}/transactions`, purchase);
      if (index % 2 === round % 2) {
        await kill(consumer);
        consumer = consume();
      }
    }
  }

  const wallets: Record<string, number> = {};
  for (const player of PLAYERS)
    wallets[player] = JSON.parse(await service.run("ledger", "player", player, "--json")).coins;
  assert.deepEqual(wallets, { ada: 46, ben: 50, cyd: 54, dot: 58 });
  const saved = async () =>
    JSON.parse(await readFile(join(service.folder, "state.json"), "utf8").catch(() => "{}"));
  await until(async () => isDeepStrictEqual(Object.fromEntries((await saved()).coins ?? []), wallets));
});

test("the manual's consumer tries again when a balancer answers in its own JSON", async (context) => {
  const service = await startService({ "umpire.toml": "", "consumer.mjs": source });
  await service.run("ledger", "grant", "ada", "--coins=5", "--reason=a test");
  let requests = 0;
  const balancer = createServer(async (request, response) => {
    requests += 1;
    if (requests === 1) return response.writeHead(504).end('{"message": "Endpoint request timed out"}');
    const headers = { Authorization: String(request.headers.authorization) };
    const answer = await fetch(service.url + request.url, { headers }).catch(() => undefined);
    return response.writeHead(answer?.status ?? 502).end(await answer?.text());
  }).listen(0, "127.0.0.1");
  await once(balancer, "listening");
  const env = {
    UMPIRE_URL: `http://127.0.0.1:${(balancer.address() as AddressInfo).port}`,
    UMPIRE_TOKEN: await service.run("token", "--staff=shop", "--role=backend"),
  };
  const consumer = spawn(process.execPath, ["consumer.mjs"], { cwd: service.folder, env, stdio: "ignore" });
  context.after(async () => {
    await kill(consumer);
    balancer.close().closeAllConnections();
  });
  const saved = () => readFile(join(service.folder, "state.json"), "utf8").catch(() => "");
  await until(async () => consumer.exitCode !== null || (await saved()).includes('[["ada",5]]'));
  assert.equal(consumer.exitCode, null);
});
