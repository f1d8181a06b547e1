/** How each game is played. It is shown before a start, and from the pause menu. */

import type { Config, Special } from "umpire-web";
import { LOOKS, SPECIALS } from "./catalogue.js";
import { div, element } from "./dom.js";
import type { ArcadeName } from "./games.js";
import { payHelp } from "./pay_help.js";
import { GOAL } from "./tiles/rules.js";

type Tip = [icon: string, words: string];

const TIPS: Record<ArcadeName, Tip[]> = {
  rhythm: [
    ["👆", "Tap a lane as its note reaches the ring. On a keyboard, use D F J K or the arrows."],
    ["✌️", "Hold a long note to its end. Tap joined notes together."],
    ["🔥", "Perfect and Good hits build a combo, which multiplies your points. A miss ends it."],
    ["🏅", "Perfect or Good on 95% of the notes is Rainbow, on 80% Gold, and on 60% Silver. Less is Bronze."],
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
    ["🔢", "Three score 30, four 50, five 80 and more 120. Each bubble that drops adds 10."],
    ["✖️", "A bounce off a wall scores half as much again. Each pop in a row before it adds a quarter."],
    ["🏁", "Meet the level's goal to win. An empty board always wins, even short of a target."],
    ["🏅", "A win is ★. With half of your shots left it is ★★, and with 70% ★★★."],
    ["🎟️", "One start gives five attempts, on any open levels. Collect after the fifth, or sooner."],
    ...Object.entries(SPECIALS).map(([kind, does]): Tip => [LOOKS[kind as Special].icon, `${does}.`]),
  ],
  wind: [
    ["⌚", "There are five rounds. Steady adds 1 tension. Push adds 2, but slips 4 times in 10."],
    ["💥", "A slip ends the session. You are still paid for the tension that you had."],
    ["💵", "Each point of tension adds a tenth to your watch's pay."],
  ],
  tiles: [
    [
      "👆",
      "Swipe the board or tap an arrow, and every tile slides that way. On a keyboard, use the arrows or WASD.",
    ],
    ["➕", "Two alike that meet join: 2 and 2 make 4, and you score 4. Each slide adds a new tile."],
    ["🏁", `Make ${GOAL} to win. If the board is full and nothing can join, the game is over.`],
    ["💡", "Keep your biggest tile in one corner. There is no clock."],
  ],
  saga: [
    ["👆", "Tap a group of two or more alike to pop it. Larger groups score more."],
    ["🏁", "Reach the target before your moves run out, and the next level opens."],
    ["🚀", "A booster gives three more moves. If you run out, you can buy five more."],
  ],
  cards: [
    ["🃏", "Guess whether the next card is higher or lower. Aces are low, and a tie loses."],
    ["🏦", "Bank when you like, and each right guess scores 10 points. A wrong guess loses them all."],
    ["📡", "Only the service knows the deck, so each card needs a connection."],
  ],
};

/** Without the config that a play is paid by, it promises nothing. */
export function howToPlay(name: ArcadeName, paysBy: Config | undefined): HTMLElement {
  const pay = paysBy ? payHelp(name, paysBy).map((words): Tip => ["💰", words]) : [];
  const tips = [...TIPS[name], ...pay];
  return element(
    "ul",
    "tips",
    ...tips.map(([icon, words]) => element("li", "", div("", icon), div("", words))),
  );
}
