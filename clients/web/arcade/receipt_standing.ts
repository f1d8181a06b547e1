/** Whether a receipt was paid, and if not why. */

import type { Account } from "./account.js";
import type { ArcadeReceipt } from "./games.js";
import { title } from "./wording.js";

interface Standing {
  stamp: string;
  tone: "good" | "pending" | "bad";
  meaning?: string;
}

export function standingOf(account: Account, receipt: ArcadeReceipt): Standing {
  const { session, status, reason, payment, rewarded, reward } = receipt;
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
  if (payment === "none" && account.onceHeld.words.includes(session)) {
    return { stamp: "Reward denied", tone: "bad", meaning: "Support reviewed this play, and didn't pay it." };
  }
  if (payment === "none") return { stamp: "No reward", tone: "pending" };
  const { coins, xp, cash_cents, food, assets = {} } = reward;
  if ([coins, xp, cash_cents, ...Object.values(food), ...Object.values(assets)].some(Boolean)) {
    return { stamp: "Verified · paid", tone: "good" };
  }
  const meaning = "You are at the limit of what you can hold, or earn in a day, so it paid nothing.";
  return { stamp: "Limit reached", tone: "pending", meaning };
}
