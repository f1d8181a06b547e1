/** How a game went, as its receipt tells it. */

import type { Config } from "umpire-web";
import { GAMES } from "./catalogue.js";
import type { ArcadeReceipt } from "./games.js";
import { counted, figure, stars, title } from "./wording.js";

const MEDALS = { bronze: "🥉", silver: "🥈", gold: "🥇", rainbow: "🌈" };

interface Summary {
  icon: string;
  heading: string;
  rows: Record<string, string>;
  remark?: string | false;
}

/** `config` is the session's own, if this device has it. */
export function summaryOf({ game, outcome, reward }: ArcadeReceipt, config: Config | undefined): Summary {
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
    const wins = outcome.attempts.filter(({ end }) => end === "won");
    const levels = new Set(wins.map(({ level }) => level)).size;
    const cleared = `${counted(levels, "level")} cleared`;
    // A receipt has only the total, so the bonus is what the wins leave unexplained, unless reward rules add to it.
    const prices = config?.games.bubble?.rewards?.length ? undefined : config?.bubble.coins;
    const bonus = prices ? wins.reduce((left, win) => left - (prices[win.stars - 1] ?? 0), reward.coins) : 0;
    return {
      icon: levels ? "🎉" : "🍎",
      heading: wins.length > levels ? `${cleared}, in ${wins.length} wins` : cleared,
      rows: Object.fromEntries(lines),
      remark: bonus > 0 && `The coins include ${figure(bonus)} for clearing a level for the first time.`,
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
    const { completed, first_clear } = outcome;
    return {
      icon: completed ? "🎉" : GAMES.saga.icon,
      heading: first_clear ? "First clear!" : completed ? "Level cleared!" : "Level not cleared",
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
