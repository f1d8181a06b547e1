/**
 * What a studio would build instead of Umpire: Node on every core, and one durable PostgreSQL statement for each reward.
 *
 * `node server.js MODULE` prints its address, and serves until its standard input ends. It checks no login, keeps no
 * caps and stops no runaway, all of which is in its favour.
 */

import cluster from "node:cluster";
import { createHmac, randomBytes, randomUUID, timingSafeEqual } from "node:crypto";
import { createServer } from "node:http";
import { availableParallelism } from "node:os";
import pg from "pg";
import { outcomeOf } from "./rules.js";

/** The unique session pays each play once. */
const PAY = `
  with recorded as (
    insert into reward (session, player, coins, xp, replay) values ($1, $2, $3, 0, $4)
    on conflict (session) do nothing
    returning player, coins
  )
  update wallet set coins = wallet.coins + recorded.coins from recorded where wallet.player = recorded.player`;

const secret = process.env.SECRET ?? randomBytes(32).toString("hex");
const database = new pg.Pool({ max: 16 });

function signature(text: string): Buffer {
  return createHmac("sha256", secret).update(text).digest();
}

function start(body: Buffer): string {
  const { player, key } = JSON.parse(body.toString());
  const terms = JSON.stringify([randomUUID(), player, key]);
  return `${terms}.${signature(terms).toString("base64")}`;
}

async function settle(body: Buffer): Promise<string> {
  const { ticket, inputs, score } = JSON.parse(body.toString());
  const [terms, signed] = ticket.split(".");
  if (!timingSafeEqual(signature(terms), Buffer.from(signed, "base64"))) throw new Error("forged");
  const [session, player, key] = JSON.parse(terms);
  const outcome = outcomeOf(key, inputs);
  if (outcome?.score !== score) throw new Error("rejected");
  const paid = Math.floor(score / 10);
  await database.query({ name: "pay", text: PAY, values: [session, player, paid, body] });
  return JSON.stringify({ session, outcome, paid });
}

if (cluster.isPrimary) {
  let starting = availableParallelism();
  for (let count = 0; count < starting; count++) cluster.fork({ SECRET: secret });
  cluster.on("listening", (_, { port }) => {
    if (--starting === 0) console.log(`127.0.0.1:${port}`);
  });
  process.stdin.resume().on("end", () => process.exit());
} else {
  const server = createServer((request, response) => {
    const chunks: Buffer[] = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", () => {
      const body = Buffer.concat(chunks);
      const answering = request.url === "/start" ? Promise.resolve(start(body)) : settle(body);
      const send = (status: number, text: string) =>
        response.writeHead(status, { "content-length": Buffer.byteLength(text) }).end(text);
      answering.then(
        (text) => send(200, text),
        (error) => send(400, String(error)),
      );
    });
  });
  server.listen(0, "127.0.0.1");
}
