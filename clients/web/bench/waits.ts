/** `node waits.js URL PLAYER TOKEN` uses the npm client as a game would, and prints the milliseconds of each call. */

import { Client } from "umpire-web";

const TURNS = 5;
const [url = "", player = "", token = ""] = process.argv.slice(2);
const client = new Client<{ tiles: unknown }>({ url, player, token });
const times: Record<string, number[]> = {};

async function timed<T>(name: string, call: () => Promise<T>): Promise<T> {
  const began = performance.now();
  const result = await call();
  times[name] = [...(times[name] ?? []), performance.now() - began];
  return result;
}

for (let turn = 0; turn < TURNS; turn++) {
  const game = await timed("start", () => client.start("tiles", {}));
  for (const direction of [0, 1, 2, 3]) game.input({ do: "slide", direction });
  const receipt = await timed("submit", () => client.submit(game));
  if (receipt.status !== "verified") throw new Error(`the play was ${receipt.status}`);
  await timed("player", () => client.player());
  const { items } = await timed("board", () => client.board("ever"));
  await timed("watch", () => client.watch("ever", items[turn]?.session ?? ""));
}
client.close();
console.log(JSON.stringify(times));
