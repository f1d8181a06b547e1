/** Handing a game in, and what the ledger made of it. */

import type { Account } from "./account.js";
import { GAMES } from "./catalogue.js";
import { button, div, element, facts, paragraph } from "./dom.js";
import type { ArcadeGame, ArcadeReceipt } from "./games.js";
import { guardTaps } from "./tap_guard.js";
import type { View } from "./view.js";
import { counted, dollars, figure, stars, title } from "./wording.js";

const MEDALS = { bronze: "🥉", silver: "🥈", gold: "🥇", rainbow: "🌈" };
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
  await showReceipt(view, account, await arriving, reason);
}

export async function showReceipt(
  view: View,
  account: Account,
  receipt: ArcadeReceipt,
  reason?: string,
): Promise<void> {
  const { icon, heading, rows, remark } = summaryOf(receipt);
  const standing = standingOf(receipt);
  const dismissed = view.ask<void>("message receipt", (done) => [
    element("h1", "", receipt.status === "rejected" ? "📭 Not paid" : `${icon} ${heading}`),
    reason && paragraph(reason),
    div(
      "paper",
      element("h2", "", GAMES[receipt.game].name),
      facts({ Score: figure(receipt.outcome.score), ...rows }),
      remark && paragraph(remark),
      rewardOf(receipt),
      div(`stamp ${standing.tone}`, standing.stamp),
      standing.meaning && paragraph(standing.meaning),
      element("small", "", `Session ${receipt.session}`),
    ),
    button("primary", done, "Continue"),
  ]);
  if (receipt.game === "rhythm") guardTaps(QUIET_AFTER_SONG_MS, LONGEST_DRUMMING_MS);
  if (receipt.payment !== "held") account.markRead(receipt.session);
  await dismissed;
}

function rewardOf({ reward, payment }: ArcadeReceipt): HTMLElement {
  const shown = (amount: string, sign = "+") =>
    payment === "paid" ? sign + amount : `${amount}, ${payment}`;
  const foods = Object.entries(reward.food).map(([name, count]) => `${title(name)} ×${count}`);
  const assets = Object.entries(reward.assets ?? {}).map(([name, amount]) => [
    title(name),
    shown(figure(amount)),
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

interface Standing {
  stamp: string;
  tone: "good" | "pending" | "bad";
  meaning?: string;
}

export function standingOf({ status, reason, payment, rewarded }: ArcadeReceipt): Standing {
  const support = "Give support the session below, and they can still accept it.";
  if (status === "rejected" && reason === "expired") {
    return {
      stamp: "Arrived too late",
      tone: "bad",
      meaning: `It reached us after its deadline, and is on record. ${support}`,
    };
  }
  if (status === "rejected" && reason === "rules_fault") {
    return {
      stamp: "Our mistake",
      tone: "pending",
      meaning:
        "The game broke, through no fault of yours. Your play is on record, and support will look at it.",
    };
  }
  if (status === "rejected") {
    return {
      stamp: "Rejected",
      tone: "bad",
      meaning: `It didn't pass our checks (${title(reason ?? "unknown")}). ${support}`,
    };
  }
  if (payment === "held") {
    return {
      stamp: "Held for review",
      tone: "pending",
      meaning: "It isn't in your wallet yet. It will be, if support approves it.",
    };
  }
  if (payment === "reversed")
    return { stamp: "Reversed", tone: "bad", meaning: "Support took this reward back." };
  if (!rewarded) return { stamp: "Verified · practice", tone: "good" };
  return { stamp: payment === "paid" ? "Verified · paid" : "Verified · no reward", tone: "good" };
}

interface Summary {
  icon: string;
  heading: string;
  rows: Record<string, string>;
  remark?: string | false;
}

function summaryOf({ game, outcome }: ArcadeReceipt): Summary {
  if (game === "rhythm") {
    const { tier, end, perfect, good, ok, miss, stray, max_combo } = outcome;
    const notes = perfect + good + ok + miss;
    return {
      icon: tier ? MEDALS[tier] : GAMES.rhythm.icon,
      heading: tier ? `${title(tier)}!` : `Song ${end}`,
      rows: {
        "Perfect / Good": `${perfect} / ${good}`,
        "OK / Miss": `${ok} / ${miss}`,
        Strays: figure(stray),
        "Best combo": `${max_combo}`,
      },
      remark:
        tier !== null &&
        stray > notes &&
        `Taps with no note are strays. More than this song's ${notes} notes means Bronze.`,
    };
  }
  if (game === "bubble") {
    const lines = outcome.attempts.map(({ level, end, stars: count }, index) => [
      `${index + 1}. Level ${level}`,
      end === "won" ? stars(count) : title(end),
    ]);
    const won = outcome.attempts.filter(({ end }) => end === "won").length;
    return {
      icon: won ? "🎉" : "🍎",
      heading: `${counted(won, "level")} cleared`,
      rows: Object.fromEntries(lines),
    };
  }
  if (game === "tiles") {
    return {
      icon: outcome.completed ? "🎉" : GAMES.tiles.icon,
      heading: outcome.completed ? "Puzzle solved!" : "Puzzle ended",
      // The rules of a game with a fault may have given no facts but the score.
      rows: { "Best tile": figure(outcome.best_tile ?? 0), Moves: figure(outcome.moves ?? 0) },
    };
  }
  if (game === "saga") {
    const { completed } = outcome;
    return {
      icon: completed ? "🎉" : GAMES.saga.icon,
      heading: completed ? "Level cleared!" : "Level not cleared",
      rows: { Stars: stars(outcome.stars ?? 0) },
    };
  }
  if (game === "cards") {
    const heading = outcome.completed ? "Banked!" : "Nothing banked";
    return { icon: GAMES.cards.icon, heading, rows: { "Wins in a row": figure(outcome.streak ?? 0) } };
  }
  const heading = { complete: "Fully wound!", slipped: "It slipped", abandoned: "Left unwound" }[outcome.end];
  return { icon: "⌚", heading, rows: { Rounds: `${outcome.rounds}` } };
}
