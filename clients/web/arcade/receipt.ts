/** Handing a game in, and what the ledger made of it. */

import type { Player } from "umpire-web";
import type { Account } from "./account.js";
import { boardFlow } from "./boards/board.js";
import { isArcadeBoard } from "./boards/names.js";
import { GAMES } from "./catalogue.js";
import { button, type Child, div, element, facts, fill, paragraph } from "./dom.js";
import type { ArcadeGame, ArcadeReceipt } from "./games.js";
import { replace } from "./navigation.js";
import { standingOf } from "./receipt_standing.js";
import { summaryOf } from "./receipt_summary.js";
import { guardTaps } from "./tap_guard.js";
import type { View } from "./view.js";
import { dollars, figure, readyTime, title } from "./wording.js";

/** A song can end while the player is tapping, and the slowest song's beats are 750 ms apart. */
const QUIET_AFTER_SONG_MS = 1_000;
const LONGEST_DRUMMING_MS = 4_000;

/** Waits for the receipt, however long the network takes. The game is still sent if the player leaves. */
export async function handIn(view: View, account: Account, game: ArcadeGame, reason?: string): Promise<void> {
  view.signal.throwIfAborted();
  const arriving = account.client.submit(game);
  arriving.catch((error: unknown) => view.signal.aborted && account.report(error));
  const saved = !account.client.unsaved.includes(game.started?.session ?? "");
  view.show(
    "message waiting",
    div("hero", "📮"),
    element("h1", "", "Sending your game…"),
    reason && paragraph(reason),
    div("paper", facts({ Score: figure(game.score) })),
    saved
      ? paragraph(
          "It is saved on this device, and will be sent as soon as there is a connection, even after a reload.",
        )
      : div("banner warning", "This device can't save it. Keep this page open until it has been sent."),
    button("", () => view.back(), "Back to the arcade"),
  );
  if (game.name === "rhythm") guardTaps(QUIET_AFTER_SONG_MS, LONGEST_DRUMMING_MS);
  await showReceipt(view, account, await arriving, game, reason);
  const board = game.started?.board;
  if (isArcadeBoard(board)) replace(boardFlow(account, board));
}

export async function showReceipt(
  view: View,
  account: Account,
  receipt: ArcadeReceipt,
  game?: ArcadeGame,
  reason?: string,
): Promise<void> {
  // A player who has left doesn't see it, so it must stay unread.
  view.signal.throwIfAborted();
  const { icon, heading, rows, remark } = summaryOf(receipt, game?.config);
  const standing = standingOf(account, receipt);
  const news = div("changes");
  const dismissed = view.ask<void>("message receipt", (done) => [
    element("h1", "", receipt.status === "rejected" ? "📭 Not paid" : `${icon} ${heading}`),
    reason && paragraph(reason),
    div(
      "paper",
      element("h2", "", GAMES[receipt.game].name),
      facts({ Score: figure(receipt.outcome.score), ...rows }),
      rewardOf(receipt),
      remark && paragraph(remark),
      news,
      div(`stamp ${standing.tone}`, standing.stamp),
      standing.meaning && paragraph(standing.meaning),
      element("small", "", `Session ${receipt.session}`),
    ),
    button("primary", done, "Continue"),
  ]);
  if (receipt.game === "rhythm") guardTaps(QUIET_AFTER_SONG_MS, LONGEST_DRUMMING_MS);
  if (receipt.payment !== "held") account.markRead(receipt.session);
  const before = account.latest;
  account.player().then(
    (after) => fill(news, ...newsOf(receipt, before, after)),
    // The receipt is whole without the news, and the home screen tells of a service that is away.
    () => {},
  );
  await dismissed;
}

function rewardOf({ reward, payment }: ArcadeReceipt): HTMLElement {
  const shown = (amount: string, sign = "+") =>
    payment === "paid" ? sign + amount : `${amount}, ${payment}`;
  const foods = Object.entries(reward.food).map(([name, count]) => `${title(name)} ×${count}`);
  const assets = Object.entries(reward.assets ?? {}).map(([name, amount]) => [
    title(name),
    amount !== 0 && shown(figure(amount)),
  ]);
  return facts({
    ...Object.fromEntries(assets),
    Coins: reward.coins !== 0 && shown(figure(reward.coins)),
    XP: reward.xp !== 0 && shown(figure(reward.xp)),
    Cash: reward.cash_cents !== 0 && shown(dollars(reward.cash_cents)),
    Food: foods.length > 0 && shown(foods.join(", "), ""),
    Unlocked: reward.unlocks.map(title).join(", "),
  });
}

/** What a play changed beyond the wallet. No receipt has it, so it is read from the player. */
function newsOf(
  { game, reward, payment }: ArcadeReceipt,
  before: Player | undefined,
  after: Player,
): Child[] {
  const isPaid = payment === "paid";
  const hasLevelledUp = isPaid && reward.xp > 0 && before && after.level > before.level;
  const buff = game === "wind" && isPaid && after.buff;
  const readyAt = game === "wind" ? after.wind_ready_at : after.games?.[game]?.ready_at;
  return [
    hasLevelledUp && paragraph(`⬆️ You reached level ${after.level}!`),
    buff && paragraph(`📈 Income +${buff.percent - 100}% until ${readyTime(buff.until)}`),
    typeof readyAt === "number" && paragraph(`⏱️ Play again at ${readyTime(readyAt)}`),
  ];
}
