/** How things look and are described. Whether one is unlocked is for the ledger to say. */

import type { GameName, Pet, Song } from "umpire-web";

export const GAMES: Record<GameName, { icon: string; name: string; about: string }> = {
  rhythm: { icon: "🥁", name: "Rhythm Tap", about: "Tap the notes on the beat" },
  bubble: { icon: "🍎", name: "Bubble Pop Kitchen", about: "Match three and clear the board" },
  wind: { icon: "⌚", name: "Wind Session", about: "Wind steadily, or push your luck" },
};

/** The hints follow the service's default config. */
export const PETS: Record<Pet, { icon: string; ability: string; hint: string }> = {
  munchlet: { icon: "🐹", ability: "A wider window for OK", hint: "Locked" },
  grib: { icon: "🐸", ability: "Notes fall 15% slower", hint: "Locked" },
  plompo: { icon: "🐼", ability: "Holds are worth double", hint: "Locked" },
  fizz: { icon: "🐰", ability: "25% more points in fever", hint: "Level 10" },
  ember: { icon: "🦊", ability: "A combo of 15 hits the next 2 seconds", hint: "10 games" },
  chomper: { icon: "🐊", ability: "The first miss keeps the combo", hint: "Level 20" },
  whisp: { icon: "👻", ability: "Three misses are forgiven", hint: "Level 25" },
  luxe: { icon: "🦄", ability: "The combo multiplier reaches 3×", hint: "Level 30" },
};

export const SONGS: Record<Song, { icon: string; about: string; hint: string; hard?: true }> = {
  "morning-munch": { icon: "🥞", about: "Easy · 80 BPM", hint: "Level 5" },
  "snack-time": { icon: "🍪", about: "Easy · 100 BPM", hint: "Level 5" },
  "dinner-dance": { icon: "🍝", about: "Medium · 120 BPM", hint: "Level 7" },
  "feast-frenzy": { icon: "🍗", about: "Hard · 140 BPM", hint: "Level 10", hard: true },
};

export const WATCHES = ["starter", "classic", "chronograph", "tourbillon"];
