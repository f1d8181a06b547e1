/** How each game is played. It is shown before a start, and from the pause menu. */

import type { Config, Special } from "umpire-web";
import { LOOKS, SPECIALS } from "./catalogue.js";
import { div, element } from "./dom.js";
import { config } from "./economy.js";
import type { ArcadeName } from "./games.js";
import { FIRST_CLEAR_GEMS, REVIVE_GEMS } from "./saga/rules.js";
import { GOAL, GOAL_TICKETS, POINTS_PER_TICKET } from "./tiles/rules.js";

type Tip = [icon: string, words: string];

const tips = ({ rhythm, bubble, wind }: Config): Record<ArcadeName, Tip[]> => ({
  rhythm: [
    ["👆", "Tap a lane as its note reaches the ring. On a keyboard, use D F J K or the arrows."],
    ["✌️", "Hold a long note to its end. Tap joined notes together."],
    ["🔥", "Perfect and Good hits build a combo, which multiplies your points. A miss ends it."],
    [
      "🏅",
      `Perfect or Good on 95% of the notes is Rainbow (${rhythm.rainbow?.coins} coins), on 80% Gold (${rhythm.gold?.coins}), ` +
        `and on 60% Silver (${rhythm.silver?.coins}). Less is Bronze (${rhythm.bronze?.coins}).`,
    ],
    ["💨", "A tap with no note is a stray. More strays than notes means Bronze."],
    ["🏁", "Only a song that plays to its end is paid."],
  ],
  bubble: [
    [
      "👆",
      "Drag on the board to aim, and let go to shoot. Let go on the launcher to call it off. Swap loads the next bubble.",
    ],
    ["⌨️", "On a keyboard, ← and → aim, Space shoots and S swaps."],
    ["🍎", "Three of a food pop, and whatever hung from them drops. Chicks never pop: drop them."],
    [
      "⬇️",
      "The ceiling drops after every fifth shot. You lose if a bubble reaches the red line, or your shots run out.",
    ],
    [
      "🏅",
      `A win pays ${bubble.coins[0]} coins. With half of your shots left it is ★★ and ${bubble.coins[1]}, and with 70% ★★★ ` +
        `and ${bubble.coins[2]}. A level's first win pays ${bubble.first_clear[0]} to ${bubble.first_clear[2]} more.`,
    ],
    ["🎟️", "One start gives five attempts, on any open levels. Collect after the fifth, or sooner."],
    ...Object.entries(SPECIALS).map(([kind, does]): Tip => [LOOKS[kind as Special].icon, `${does}.`]),
  ],
  wind: [
    ["⌚", "There are five rounds. Steady adds 1 tension. Push adds 2, but slips 4 times in 10."],
    ["💥", "A slip ends the session. You are still paid for the tension that you had."],
    ["💵", "Each point of tension adds a tenth to your watch's pay."],
    [
      "📈",
      `Collecting also boosts your income for up to ${wind.buff_seconds} seconds: by ${wind.buff_base_percent - 100}%, and ` +
        `${wind.buff_percent_per_tension}% more for each point.`,
    ],
    [
      "⏱️",
      `You can start again ${(wind.buff_seconds + wind.cooldown_seconds) / 60} minutes after this start.`,
    ],
  ],
  tiles: [
    [
      "👆",
      "Swipe the board or tap an arrow, and every tile slides that way. On a keyboard, use the arrows or WASD.",
    ],
    ["➕", "Two alike that meet join: 2 and 2 make 4, and you score 4. Each slide adds a new tile."],
    ["🏁", `Make ${GOAL} to win. If the board is full and nothing can join, the game is over.`],
    ["💡", "Keep your biggest tile in one corner. There is no clock."],
    [
      "🎫",
      `Every ${POINTS_PER_TICKET} points pay a ticket, win or lose. Making ${GOAL} pays ${GOAL_TICKETS} more.`,
    ],
  ],
  saga: [
    ["👆", "Tap a group of two or more alike to pop it. Larger groups score more."],
    ["🏁", "Reach the target before your moves run out, and the next level opens."],
    ["🚀", `A booster gives three more moves. If you run out, ${REVIVE_GEMS} gems buy five more.`],
    ["💎", `A level's first win pays ${FIRST_CLEAR_GEMS} gems, and each new star pays a ticket.`],
  ],
  cards: [
    ["🃏", "Guess whether the next card is higher or lower. Aces are low, and a tie loses."],
    ["💎", "Bank when you like, and each right guess pays a gem. A wrong guess loses them all."],
    ["📡", "Only the service knows the deck, so each card needs a connection."],
  ],
});

export function howToPlay(name: ArcadeName): HTMLElement {
  return element(
    "ul",
    "tips",
    ...tips(config())[name].map(([icon, words]) => element("li", "", div("", icon), div("", words))),
  );
}
