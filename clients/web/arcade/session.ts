/** The life of a session that has been paid for: resuming it, playing it, and handing it in. */

import type { Account } from "./account.js";
import { playBubble } from "./bubble/play.js";
import { playCards } from "./cards/play.js";
import { nameOf } from "./catalogue.js";
import { button, div, element, paragraph } from "./dom.js";
import type { ArcadeGame, ArcadeStarted, ArcadeUnfinished } from "./games.js";
import { enter } from "./navigation.js";
import { preferences } from "./preferences.js";
import { handIn } from "./receipt.js";
import { playRhythm } from "./rhythm/play.js";
import { playSaga } from "./saga/play.js";
import { SessionStatus } from "./session_status.js";
import { playTiles } from "./tiles/play.js";
import type { View } from "./view.js";
import { playWind } from "./wind/play.js";

/** Leaving, by Back or any other way, keeps the game for later, unless it is over and the client has sent it. */
export async function play(view: View, account: Account, game: ArcadeGame): Promise<void> {
  if (game.stopped) return showStopped(account, game);
  const status = new SessionStatus(account.client, game);
  view.signal.addEventListener("abort", () => account.client.leave(game));
  if (game.name === "rhythm") await playRhythm(view, game, status);
  else if (game.name === "bubble") await playBubble(view, game, status, account.latest?.stars ?? {});
  else if (game.name === "tiles") await playTiles(view, game, status);
  else if (game.name === "saga") await playSaga(view, game, status);
  else if (game.name === "cards") await playCards(view, game, status);
  else await playWind(view, game, status);
  await handIn(view, account, game);
}

export async function resume(
  view: View,
  account: Account,
  { started, progress }: Pick<ArcadeUnfinished, "started" | "progress">,
): Promise<void> {
  if (progress === "another_tab") {
    const words =
      "It is open in another tab. If you play it here, that tab stops, and you keep all that you have won.";
    await notice(view, nameOf(started), words, "Play it here");
  } else if (progress === "elsewhere") {
    const atStake =
      started.game === "wind"
        ? "Here it goes on from its last push."
        : "If you won something on another device, collect it there. If you finish it here, only this play counts.";
    const words = `Its start was cut off, or it began on another device. ${atStake}`;
    await notice(view, nameOf(started), words, "Play it here anyway");
  }
  const options = { signal: view.signal, audioOffsetMs: preferences.audioOffsetMs };
  const game = await view.busy("Resuming…", () => account.client.resume(started.session, options));
  await play(view, account, game);
}

/** Hands in a saved game as it stands. */
export async function collect(view: View, account: Account, { session }: ArcadeStarted): Promise<void> {
  const game = await view.busy("Collecting…", () => account.client.resume(session, { signal: view.signal }));
  await handIn(view, account, game);
}

/** Takes over the screen when the client stops the game that is on it. */
export function showStopped(account: Account, game: ArcadeGame): void {
  enter(async (view) => {
    if (game.stopped === "deadline") {
      return handIn(view, account, game, "This game's time ran out, so your wins were sent for you.");
    }
    if (game.stopped === "log_full") {
      return handIn(view, account, game, "This game has reached its limit of moves, and all of them count.");
    }
    const { started } = new SessionStatus(account.client, game);
    const words = "You resumed it in another tab, so it has stopped here. Nothing that you have won is lost.";
    await notice(view, nameOf(started), words, "Play it here");
    await resume(view, account, { started, progress: "here" });
  });
}

/** Has the browser ask before it closes a page that holds the only copy of a game. */
export function warnIfUnsaved({ client }: Account): void {
  addEventListener("beforeunload", (event) => {
    if (client.unsaved.length > 0) event.preventDefault();
  });
}

/** Waits until the player chooses to go on. Going back is the first choice. */
function notice(view: View, heading: string, words: string, goOn: string): Promise<void> {
  return view.ask<void>("message elsewhere", (done) => [
    div("hero", "📲"),
    element("h1", "", heading),
    paragraph(words),
    button("primary", () => view.back(), "Back"),
    button("", done, goOn),
  ]);
}
