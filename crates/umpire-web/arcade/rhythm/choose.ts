/** The choice of pet and song. */

import type { Pet, Player, Setups, Song } from "umpire-web";
import { PETS, SONGS } from "../catalogue.js";
import { button, div, element, figure, screen, title, titleBar } from "../dom.js";

export const preferences = {
  pet: "munchlet" as Pet,
  healthBar: false,
  audioOffsetMs: Number(localStorage.getItem("audio offset")) || 0,
};

export function chooseSong(player: Player): Promise<Setups["rhythm"] | undefined> {
  return screen("choose", (done) => [
    titleBar("Rhythm Tap", () => done(undefined)),
    ...petPicker(player),
    ...(Object.keys(SONGS) as Song[]).map((song) => {
      const { icon, about, hint, hard = false } = SONGS[song];
      const open = player.songs.includes(song);
      const best = player.best_scores[song];
      const play = () => done({ song, pet: preferences.pet, health_bar: hard && preferences.healthBar });
      const words = div("words", element("b", "", title(song)), div("", about));
      const tag = div("tag", open ? (best ? `Best ${figure(best)}` : "Play") : `🔒 ${hint}`);
      return button("card slim", open && play, div("icon", icon), words, tag);
    }),
    healthBarSwitch(),
    offsetSlider(),
  ]);
}

function petPicker(player: Player): HTMLElement[] {
  const ability = element("p", "note");
  const pets = Object.keys(PETS) as Pet[];
  const pick = (pet: Pet) => {
    preferences.pet = pet;
    ability.textContent = PETS[pet].ability;
    for (const [index, tile] of tiles.entries()) tile.ariaPressed = String(pets[index] === pet);
  };
  const tiles = pets.map((pet) => {
    const open = player.pets.includes(pet);
    const label = element("small", "", open ? title(pet) : `🔒 ${PETS[pet].hint}`);
    return button("pet", open && (() => pick(pet)), div("icon", PETS[pet].icon), label);
  });
  pick(preferences.pet);
  return [div("pets", ...tiles), ability];
}

function healthBarSwitch(): HTMLElement {
  const box = Object.assign(element("input", ""), { type: "checkbox", checked: preferences.healthBar });
  box.addEventListener("change", () => {
    preferences.healthBar = box.checked;
  });
  return element("label", "", "Health bar on hard songs", box);
}

function offsetSlider(): HTMLElement {
  const shown = element("span", "");
  const slider = Object.assign(element("input", ""), { type: "range", min: -300, max: 300, step: 5 });
  slider.valueAsNumber = preferences.audioOffsetMs;
  const read = () => {
    preferences.audioOffsetMs = slider.valueAsNumber;
    localStorage.setItem("audio offset", slider.value);
    shown.textContent = `Audio offset ${slider.value} ms`;
  };
  slider.addEventListener("input", read);
  read();
  return element("label", "", shown, slider);
}
