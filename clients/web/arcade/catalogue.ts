/** How things look and are described. Whether one is unlocked is for the ledger to say. */

import type { Pet, Piece, Song, Special } from "umpire-web";
import { BOARDS, isArcadeBoard } from "./boards/names.js";
import type { ArcadeName, ArcadeStarted } from "./games.js";
import { title } from "./wording.js";

export const GAMES: Record<ArcadeName, { icon: string; name: string; about: string }> = {
  rhythm: { icon: "🥁", name: "Rhythm Tap", about: "Tap the notes on the beat" },
  bubble: { icon: "🍎", name: "Bubble Pop Kitchen", about: "Match three and clear the board" },
  wind: { icon: "⌚", name: "Wind Session", about: "Wind steadily, or push your luck" },
  tiles: { icon: "🧩", name: "Tiles", about: "Slide and join the numbers" },
  saga: { icon: "🍬", name: "Saga", about: "Pop your way through 500 levels" },
  cards: { icon: "🃏", name: "Cards", about: "Higher or lower, against a hidden deck" },
};

export const PETS: Record<Pet, { icon: string; ability: string }> = {
  munchlet: { icon: "🐹", ability: "A wider window for OK" },
  grib: { icon: "🐸", ability: "Notes fall 15% slower" },
  plompo: { icon: "🐼", ability: "Holds are worth double" },
  fizz: { icon: "🐰", ability: "25% more points from a combo of 50" },
  ember: { icon: "🦊", ability: "A combo of 15 hits the next 2 seconds for you" },
  chomper: { icon: "🐊", ability: "The first miss keeps the combo" },
  whisp: { icon: "👻", ability: "Three misses are forgiven" },
  luxe: { icon: "🦄", ability: "Triple points from a combo of 100" },
};

export const SONGS: Record<Song, { icon: string; about: string; hard?: true }> = {
  "morning-munch": { icon: "🥞", about: "Easy · 80 BPM" },
  "snack-time": { icon: "🍪", about: "Easy · 100 BPM" },
  "dinner-dance": { icon: "🍝", about: "Medium · 120 BPM" },
  "feast-frenzy": { icon: "🍗", about: "Hard · 140 BPM", hard: true },
};

/** Bubble's pieces. */
export const LOOKS: Record<Piece["kind"], { icon: string; colour: string }> = {
  A: { icon: "🍎", colour: "#e74c3c" },
  P: { icon: "🍕", colour: "#e67e22" },
  S: { icon: "🥗", colour: "#27ae60" },
  B: { icon: "🍔", colour: "#8b4513" },
  G: { icon: "🍇", colour: "#9b59b6" },
  C: { icon: "🧁", colour: "#ff69b4" },
  "*": { icon: "🐥", colour: "#8fd3f4" },
  rainbow: { icon: "🌈", colour: "#e8f6ff" },
  bomb: { icon: "💣", colour: "#9aa3b5" },
  star: { icon: "⭐", colour: "#3b3f8f" },
  fire: { icon: "🔥", colour: "#ffe08a" },
};

/** What each of Bubble's specials does. */
export const SPECIALS: Record<Special, string> = {
  rainbow: "Rainbow matches any food",
  bomb: "Bomb pops all around it",
  star: "Star pops all of the food that it makes the biggest group with",
  fire: "Fire pops the row that it hits",
};

/** A session's game, with its challenge, song or watch. */
export function nameOf({ game, setup, board }: ArcadeStarted): string {
  if (isArcadeBoard(board)) return `${GAMES[game].name}: ${BOARDS[board].name}`;
  const chosen = "song" in setup ? setup.song : "watch" in setup ? setup.watch : undefined;
  return GAMES[game].name + (chosen ? `: ${title(chosen)}` : "");
}
