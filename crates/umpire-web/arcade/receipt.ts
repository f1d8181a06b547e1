/** What the ledger made of a game. Rewards are only ever read from here, never worked out. */

import type { Receipt } from "umpire-web";
import { GAMES } from "./catalogue.js";
import { button, div, dollars, element, facts, figure, screen, show, stars, title } from "./dom.js";

const MEDALS = { bronze: "🥉", silver: "🥈", gold: "🥇", rainbow: "🌈" };

/** Waits for receipts, however long the network takes, then shows each. */
export async function showReceipts(arriving: Promise<Receipt[]>, score?: number): Promise<void> {
  show(
    "receipt waiting",
    div("hero", "📮"),
    element("h1", "", "Sending your game…"),
    score !== undefined && div("paper", facts({ Score: figure(score) })),
    element(
      "p",
      "note",
      "It is saved on this device, and will be sent as soon as there is a connection, even after a reload.",
    ),
  );
  for (const receipt of await arriving) await showReceipt(receipt);
}

function showReceipt(receipt: Receipt): Promise<void> {
  const { coins, xp, cash_cents, food, unlocks } = receipt.reward;
  const foods = Object.entries(food).map(([name, count]) => `${title(name)} ×${count}`);
  const { icon, heading, rows } = summary(receipt);
  return screen<void>("receipt", (done) => [
    div("hero", icon),
    element("h1", "", heading),
    div(
      "paper",
      element("h2", "", GAMES[receipt.game].name),
      facts({ Score: figure(receipt.outcome.score), ...rows }),
      facts({
        Coins: coins !== 0 && `+${figure(coins)}`,
        XP: xp !== 0 && `+${figure(xp)}`,
        Cash: cash_cents !== 0 && `+${dollars(cash_cents)}`,
        Food: foods.join(", "),
        Unlocked: unlocks.map(title).join(", "),
      }),
      div(`stamp ${receipt.status}`, stamp(receipt)),
      receipt.detail && element("p", "", receipt.detail),
      element("small", "", `Session ${receipt.session}`),
    ),
    button("primary", done, "Continue"),
  ]);
}

function stamp({ status, payment, rewarded }: Receipt): string {
  if (status === "rejected") return "Rejected";
  if (!rewarded) return "Verified · practice";
  return `Verified · ${{ paid: "paid", held: "held for review", reversed: "reversed", none: "no reward" }[payment]}`;
}

function summary({ game, outcome }: Receipt): {
  icon: string;
  heading: string;
  rows: Record<string, string>;
} {
  if (game === "rhythm") {
    const { tier, end, perfect, good, ok, miss, max_combo } = outcome;
    const rows = {
      "Perfect / Good": `${perfect} / ${good}`,
      "OK / Miss": `${ok} / ${miss}`,
      "Best combo": `${max_combo}`,
    };
    return {
      icon: tier ? MEDALS[tier] : GAMES.rhythm.icon,
      heading: tier ? `${title(tier)}!` : `Song ${end}`,
      rows,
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
      heading: `${won} ${won === 1 ? "level" : "levels"} cleared`,
      rows: Object.fromEntries(lines),
    };
  }
  const heading = { complete: "Fully wound!", slipped: "It slipped", abandoned: "Left unwound" }[outcome.end];
  return { icon: "⌚", heading, rows: { Rounds: `${outcome.rounds}` } };
}
