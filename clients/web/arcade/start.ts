/** From a game's card to its start: the choices, then the rules and the cost, and only then the charge. */

import type { GameName, Player, StartOptions } from "umpire-web";
import type { Account } from "./account.js";
import { BUBBLE_LEVELS } from "./bubble/play.js";
import { GAMES, nameOf, PETS } from "./catalogue.js";
import { button, div, element, facts, paragraph } from "./dom.js";
import { config, termsOf } from "./economy.js";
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
  start: (options: StartOptions) => Promise<ArcadeGame>;
}

export async function choose(
  view: View,
  account: Account,
  name: ArcadeName,
  player: ArcadePlayer,
): Promise<void> {
  if (name === "tiles" || name === "cards") {
    // It has nothing to choose, so its briefing is its first screen.
    const start = (options: StartOptions) => account.client.start(name, {}, options) as Promise<ArcadeGame>;
    return confirm(view, account, { name, heading: GAMES[name].name, start });
  }
  const order = await takeOrder(view, account, name, player);
  open((next) => confirm(next, account, order));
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
  const { client } = account;
  const seed = new URLSearchParams(location.search).get("seed");
  const options = { signal: view.signal, audioOffsetMs: preferences.audioOffsetMs, ...(seed && { seed }) };
  const offerTo = (player: Player) =>
    JSON.stringify([termsOf(order.name, player), config().id, player.open_sessions]);

  for (let changed = false; ; changed = true) {
    const { player, unfinished } = await view.busy("Checking the cost…", async () => {
      const player = await account.player();
      return { player, unfinished: await client.unfinished(player) };
    });
    const offered = offerTo(player);
    const shown = config();
    const sameGame = unfinished.filter(({ started }) => started.game === order.name);
    const instead = await briefing(view, order, player, sameGame, changed);
    if (instead) return enter((next) => resume(next, account, instead));

    // "Try again" repeats the request, so it can't be charged twice.
    const requestId = crypto.getRandomValues(new Uint32Array(4)).join("-");
    let hasAsked = false;
    const game = await view.busy("Starting…", async () => {
      const present = await account.player();
      // A new session after a lost answer is that start's, and repeating the request gets it back.
      const wasCharged = hasAsked && present.open_sessions.some((id) => !player.open_sessions.includes(id));
      // The briefing may have been open for hours, so the player is asked again if its terms no longer hold.
      if (!wasCharged && offerTo(present) !== offered) return undefined;
      hasAsked = true;
      return order.start({ ...options, requestId, config: shown });
    });
    if (!game) continue;
    const lostReward = termsOf(order.name, player).rewarded && !game.started?.rewarded;
    return enter((next) => (lostReward ? offerPractice(next, account, game) : play(next, account, game)));
  }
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
function briefing(
  view: View,
  order: Order,
  player: Player,
  unfinished: ArcadeUnfinished[],
  changed: boolean,
) {
  const { cost, rewarded, reward, blocked } = termsOf(order.name, player);
  const label = unfinished.length > 0 ? "Start another" : rewarded ? "Start" : "Start practice";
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
    howToPlay(order.name, rewarded ? config() : undefined),
    element(
      "footer",
      "",
      facts({ Cost: cost, Reward: rewarded ? reward : "None: this is practice" }),
      button(unfinished.length > 0 ? "" : "primary", !blocked && (() => done(undefined)), blocked ?? label),
    ),
  ]);
}
