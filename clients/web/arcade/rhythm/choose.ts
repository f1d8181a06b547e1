/** The choice of pet and song. */

import type { Pet, Player, Setups, Song } from "umpire-web";
import { PETS, SONGS } from "../catalogue.js";
import { button, div, element } from "../dom.js";
import { config } from "../economy.js";
import { preferences } from "../preferences.js";
import type { View } from "../view.js";
import { figure, title } from "../wording.js";

export function chooseSong(view: View, player: Player): Promise<Setups["rhythm"]> {
  return view.ask("choose", (done) => [
    view.titleBar("Rhythm Tap"),
    ...petPicker(player),
    ...(Object.keys(SONGS) as Song[]).map((song) => {
      const { icon, about, hard = false } = SONGS[song];
      const open = player.songs.includes(song);
      const best = player.best_scores[song];
      const play = () => done({ song, pet: preferences.pet, health_bar: hard && preferences.healthBar });
      const tag = open
        ? best !== undefined && `Best ${figure(best)}`
        : `🔒 Level ${config().unlocks.songs[song]}`;
      const words = div(
        "words",
        element("b", "", title(song)),
        element("small", "", about),
        tag && div("tag", tag),
      );
      return button("card", open && play, div("icon", icon), words);
    }),
    healthBarSwitch(),
    offsetSlider(),
  ]);
}

/** Tapping a locked pet tells what it does and what it takes, and leaves the choice as it was. */
function petPicker(player: Player): HTMLElement[] {
  const about = Object.assign(element("p", "note ability"), { role: "status" });
  const pets = Object.keys(PETS) as Pet[];
  const pick = (pet: Pet) => {
    const owned = player.pets.includes(pet);
    if (owned) preferences.pet = pet;
    about.textContent = `${title(pet)}: ${PETS[pet].ability}.${owned ? "" : ` 🔒 ${unlockOf(pet)}.`}`;
    for (const [index, tile] of tiles.entries()) tile.ariaPressed = String(pets[index] === preferences.pet);
  };
  const tiles = pets.map((pet) => {
    const className = player.pets.includes(pet) ? "pet" : "pet locked";
    return button(className, () => pick(pet), div("icon", PETS[pet].icon), element("small", "", title(pet)));
  });
  pick(preferences.pet);
  return [div("pets", ...tiles), about];
}

function unlockOf(pet: Pet): string {
  const { pets, ember_completions } = config().unlocks;
  return pet === "ember" ? `Finish ${ember_completions} games` : `Reach level ${pets[pet]}`;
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
  const label = () => {
    shown.textContent = `Sound delay ${slider.value} ms`;
  };
  slider.addEventListener("input", () => {
    preferences.audioOffsetMs = slider.valueAsNumber;
    label();
  });
  label();
  return element("label", "", shown, slider);
}
