/** The arcade: log in, then choose, play and submit, over and over. */

import { type AnyGame, Client, type GameName, type Player, type StartOptions, UmpireError } from "umpire-web";
import { levelMap } from "./bubble/map.js";
import { playBubble } from "./bubble/play.js";
import { dialog, element } from "./dom.js";
import { home } from "./home.js";
import type { Login } from "./host.js";
import { showReceipts } from "./receipt.js";
import { chooseSong, preferences } from "./rhythm/choose.js";
import { playRhythm } from "./rhythm/play.js";
import { chooseWatch, playWind } from "./wind.js";

// In your game, this is your own login, and it signs the player's token.
const query = new URLSearchParams(location.search);
const response = await fetch(`/login${location.search}`);
if (!response.ok) await dialog("Can't log in", [element("p", "", await response.text())], {});
const login: Login = await response.json();

const client = new Client({
  url: login.url,
  player: login.player,
  token: login.token,
  build: "arcade",
  ...(login.sandbox && { sandboxNow: Date.now }),
});

function options(): StartOptions {
  const seed = query.get("seed");
  return { audioOffsetMs: preferences.audioOffsetMs, ...(seed && { seed }) };
}

async function start(name: GameName, player: Player): Promise<void> {
  if (name === "rhythm") {
    const setup = await chooseSong(player);
    if (setup) await play(await client.start("rhythm", setup, options()), player);
  } else if (name === "bubble") {
    const level = await levelMap(player.open_level, player.stars);
    if (!level) return;
    const game = await client.start("bubble", {}, options());
    game.start(level);
    await play(game, player);
  } else {
    const watch = await chooseWatch(player);
    if (watch) await play(await client.start("wind", { watch }), player);
  }
}

async function play(game: AnyGame, player: Player): Promise<void> {
  if (game.name === "rhythm") await playRhythm(game);
  else if (game.name === "bubble") await playBubble(game, player.stars);
  else await playWind(game);
  await showReceipts(Promise.all([client.submit(game)]), game.score);
}

async function turn(): Promise<void> {
  const player = await client.player();
  const choice = await home(player, client.interrupted(player));
  if ("start" in choice) await start(choice.start, player);
  if ("resume" in choice) await play(await client.resume(choice.resume, options()), player);
}

async function explain(error: unknown): Promise<void> {
  if (!(error instanceof UmpireError)) throw error;
  await dialog("That didn't work", [element("p", "", error.message)], { OK: true }, "OK");
}

// What an earlier page left behind comes first, so that the wallet on show includes it.
if (client.outbox.sessions.length > 0) await showReceipts(client.outbox.flush()).catch(explain);
for (;;) await turn().catch(explain);
