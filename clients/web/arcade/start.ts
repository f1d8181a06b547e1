/** From a game's card to its start: the choices, then the rules and the cost, and only then the charge. */

import type { Board, Config, GameName, StartOptions } from "umpire-web";
import type { Account } from "./account.js";
import { BOARDS, type BoardName } from "./boards/names.js";
import { BUBBLE_LEVELS } from "./bubble/play.js";
import { GAMES, nameOf, PETS } from "./catalogue.js";
import { button, div, element, facts, paragraph } from "./dom.js";
import { config, type Terms, termsOf } from "./economy.js";
import type { ArcadeGame, ArcadeName, ArcadePlayer, ArcadeUnfinished } from "./games.js";
import { howToPlay } from "./help.js";
import { levelMap } from "./level_map.js";
import { enter, open } from "./navigation.js";
import { preferences } from "./preferences.js";
import { chooseSong } from "./rhythm/choose.js";
import { chooseLevel } from "./saga/choose.js";
import { play, resume } from "./session.js";
import type { View } from "./view.js";
import { chooseWatch } from "./wind/choose.js";
import { title } from "./wording.js";

/** What the player has chosen, and the call that pays for it. */
interface Order {
  name: ArcadeName;
  heading: string;
  /** The challenge that it enters. */
  board?: BoardName | undefined;
  start: (options: StartOptions) => Promise<ArcadeGame>;
}

/** What a start would mean at one moment. */
interface Offer {
  terms: Terms;
  config: Config;
  challenge: Board | undefined;
  /** The same game's. */
  unfinished: ArcadeUnfinished[];
}

export async function choose(
  view: View,
  account: Account,
  name: ArcadeName,
  player: ArcadePlayer,
): Promise<void> {
  if (name === "tiles" || name === "cards") return startPlain(view, account, name);
  const order = await takeOrder(view, account, name, player);
  open((next) => confirm(next, account, order));
}

/** For a game with nothing to choose, whose briefing is its first screen. */
export function startPlain(
  view: View,
  account: Account,
  name: "tiles" | "cards",
  board?: BoardName,
): Promise<void> {
  const start = (options: StartOptions) => account.client.start(name, {}, options) as Promise<ArcadeGame>;
  return confirm(view, account, { name, heading: (board ? BOARDS[board] : GAMES[name]).name, board, start });
}

async function takeOrder(
  view: View,
  { client }: Account,
  name: GameName | "saga",
  player: ArcadePlayer,
): Promise<Order> {
  if (name === "saga") {
    const setup = await chooseLevel(view, player);
    const heading = `Level ${setup.level}${setup.booster ? " with a booster" : ""}`;
    return { name, heading, start: (options) => client.start(name, setup, options) };
  }
  if (name === "rhythm") {
    const setup = await chooseSong(view, player);
    const heading = `${title(setup.song)} with ${PETS[setup.pet].icon}`;
    return { name, heading, start: (options) => client.start(name, setup, options) };
  }
  if (name === "wind") {
    const watch = await chooseWatch(view, player);
    return {
      name,
      heading: `Wind the ${title(watch)}`,
      start: (options) => client.start(name, { watch }, options),
    };
  }
  const level = await levelMap(view, BUBBLE_LEVELS, player.open_level, player.stars);
  const start = async (options: StartOptions) => {
    const game = await client.start(name, {}, options);
    game.start(level);
    return game;
  };
  return { name, heading: `Level ${level}`, start };
}

async function confirm(view: View, account: Account, order: Order): Promise<void> {
  const { board } = order;
  const seed = new URLSearchParams(location.search).get("seed");
  const deal = board ? { board } : seed && { seed };
  const options = { signal: view.signal, audioOffsetMs: preferences.audioOffsetMs, ...deal };

  for (let changed = false; ; changed = true) {
    const offer = await view.busy("Checking the cost…", () => offerOf(account, order));
    const instead = await briefing(view, order, offer, changed);
    if (instead) return enter((next) => resume(next, account, instead));

    // "Try again" repeats the request, so it can't be charged twice.
    const requestId = crypto.getRandomValues(new Uint32Array(4)).join("-");
    let hasAsked = false;
    const game = await view.busy("Starting…", async () => {
      const present = await offerOf(account, order);
      // A new session after a lost answer is that start's, and repeating the request gets it back.
      const wasCharged = hasAsked && present.unfinished.length > offer.unfinished.length;
      // The briefing may have been open for hours, so the player is asked again if its terms no longer hold.
      if (!wasCharged && summaryOf(present) !== summaryOf(offer)) return undefined;
      hasAsked = true;
      return order.start({ ...options, requestId, config: offer.config });
    });
    if (!game) continue;
    const lostReward = offer.terms.rewarded && !game.started?.rewarded;
    return enter((next) => (lostReward ? offerPractice(next, account, game) : play(next, account, game)));
  }
}

async function offerOf(account: Account, { name, board }: Order): Promise<Offer> {
  const { client } = account;
  const [player, boards] = await Promise.all([account.player(), board ? client.boards() : []]);
  const challenge = boards.find((listed) => listed.name === board);
  const prices = { terms: termsOf(name, player, challenge), config: config(), challenge };
  const unfinished = await client.unfinished(player);
  return { ...prices, unfinished: unfinished.filter(({ started }) => started.game === name) };
}

function summaryOf({ terms, config: { id }, challenge, unfinished }: Offer): string {
  return JSON.stringify([terms, id, challenge, unfinished.map(({ started }) => started.session)]);
}

/** Another device can take the last rewarded play between the check of the terms and the start. */
async function offerPractice(view: View, account: Account, game: ArcadeGame): Promise<void> {
  view.signal.addEventListener("abort", () => account.client.leave(game));
  await view.ask<void>("message practice", (done) => [
    div("hero", "📲"),
    element("h1", "", "This one is practice"),
    paragraph(
      "Another device took your last rewarded play just as this one started. You were charged for it, but it earns nothing.",
    ),
    button("primary", done, "Play it as practice"),
    button("", () => view.back(), "Back"),
  ]);
  await play(view, account, game);
}

/** Gives the unfinished session to resume, or undefined to pay for a new one. */
function briefing(view: View, order: Order, offer: Offer, changed: boolean) {
  const { challenge, unfinished } = offer;
  const { cost, rewarded, reward, blocked } = offer.terms;
  const practice = challenge ? "None, but it counts for your rank" : "None: this is practice";
  const label = unfinished.length > 0 ? "Start another" : rewarded || challenge ? "Start" : "Start practice";
  return view.ask<ArcadeUnfinished | undefined>("briefing", (done) => [
    view.titleBar(order.heading),
    changed && div("banner warning", "Your plays or the prices have changed. Check them again."),
    ...unfinished.map((session) =>
      div(
        "banner",
        `You have already paid for ${nameOf(session.started)}, and it isn't finished.`,
        button("primary", () => done(session), "Resume it"),
      ),
    ),
    element("h2", "", `How to play ${GAMES[order.name].name}`),
    howToPlay(order.name, rewarded ? offer.config : undefined),
    element(
      "footer",
      "",
      facts({
        Cost: cost,
        Reward: rewarded ? reward : practice,
        "Attempts left": typeof challenge?.attempts_left === "number" && `${challenge.attempts_left}`,
      }),
      button(unfinished.length > 0 ? "" : "primary", !blocked && (() => done(undefined)), blocked ?? label),
    ),
  ]);
}
