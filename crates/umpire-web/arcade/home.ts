/** The wallet, and the choice of game. */

import type { GameName, Player } from "umpire-web";
import { GAMES } from "./catalogue.js";
import { button, div, dollars, element, figure, screen, title } from "./dom.js";

export type HomeChoice = { start: GameName } | { resume: string } | { refresh: true };

export async function home(player: Player, interrupted: string[]): Promise<HomeChoice> {
  const changes = [player.wind_ready_at, player.next_energy_at, player.buff?.until, player.day_resets_at];
  const nextChange = Math.min(...changes.map((instant) => instant ?? Infinity));
  const unfinished = interrupted.at(-1);
  const pantry = Object.entries(player.food).filter(([, count]) => count !== 0);
  let timer: number | undefined;

  const choice = await screen<HomeChoice>("home", (done) => {
    // The floor keeps a device whose clock is ahead from asking without end.
    timer = window.setTimeout(done, Math.max(5_000, nextChange - Date.now()), { refresh: true });
    return [
      element("h1", "logo", "Umpire Arcade"),
      element("p", "note", `${player.player} · Level ${player.level} · ${figure(player.xp)} XP`),
      div(
        "wallet",
        tile("coins", "🪙", figure(player.coins), "coins"),
        tile("cash", "💵", dollars(player.cash_cents), "cash"),
        tile("energy", "🔋", figure(player.energy), "energy"),
        tile("plays", "🎟️", figure(player.rewarded_plays_left), "plays left"),
      ),
      player.buff &&
        div("banner", `Wind-up: income at ${player.buff.percent}% until ${clock(player.buff.until)}`),
      unfinished && button("primary", () => done({ resume: unfinished }), "Resume your unfinished game"),
      ...(Object.keys(GAMES) as GameName[]).map((name) => {
        const { icon, name: heading, about } = GAMES[name];
        const lock = lockOn(name, player);
        const words = div(
          "words",
          element("b", "", heading),
          div("", about),
          div("tag", lock ?? cost(name, player)),
        );
        return button(`card ${name}`, !lock && (() => done({ start: name })), div("icon", icon), words);
      }),
      pantry.length > 0 &&
        element(
          "p",
          "note",
          `Pantry: ${pantry.map(([food, count]) => `${title(food)} ×${count}`).join(", ")}`,
        ),
      player.next_energy_at !== null &&
        element("p", "note", `More energy at ${clock(player.next_energy_at)}`),
    ];
  });
  clearTimeout(timer);
  return choice;
}

function tile(name: string, icon: string, amount: string, label: string): HTMLElement {
  return div(name, div("icon", icon), element("b", "", amount), element("small", "", label));
}

function lockOn(name: GameName, player: Player): string | undefined {
  if (player.frozen) return "🔒 This account is frozen";
  if (name === "rhythm" && player.songs.length === 0) return "🔒 Level 5";
  if (name === "wind" && player.wind_ready_at !== null) return `Ready at ${clock(player.wind_ready_at)}`;
  return undefined;
}

function cost(name: GameName, player: Player): string {
  if (name === "wind") return "No energy needed";
  return (
    (player.free_play ? "Free play" : "10 energy") +
    (player.rewarded_plays_left > 0 ? "" : " · practice, no reward")
  );
}

function clock(instant: number): string {
  return new Date(instant).toLocaleTimeString([], { timeStyle: "short" });
}
