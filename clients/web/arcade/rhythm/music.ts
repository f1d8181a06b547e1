/** A backing track made from the chart: drums and bass on the beat, and a melody note for each falling one. */

import type { RhythmGame } from "umpire-web";
import { audio, tone } from "../sound.js";

/** C, G, A minor and F, a bar each, with a pitch for each lane. */
const CHORDS = [
  [60, 64, 67, 72],
  [59, 62, 67, 71],
  [60, 64, 69, 72],
  [60, 65, 69, 72],
];
const ROOTS = [48, 43, 45, 41];
const LOOK_AHEAD_MS = 150;

/** Gives a function to call each frame, which schedules what is about to be due. */
export function music(game: RhythmGame): () => void {
  const { bpm, length, notes } = game.chart;
  const timeOf = (halfBeat: number) => Math.floor((halfBeat * 30_000) / bpm);
  // Waking the sound card takes a moment, which is better spent in the count-in.
  audio();
  let halfBeat = 0;
  /** The audio clock's time when the song began. */
  let zero = -Infinity;

  return () => {
    if (game.paused) return;
    // Sound goes by `elapsed`, and the game runs behind that by the audio offset.
    const elapsed = game.elapsed();
    // The audio clock moves in steps, so follow it only after a pause or a real drift.
    const measured = audio().currentTime - elapsed / 1_000;
    if (Math.abs(measured - zero) > 0.03) zero = measured;

    for (; timeOf(halfBeat) < Math.min(length, elapsed + LOOK_AHEAD_MS); halfBeat++) {
      const due = timeOf(halfBeat);
      if (due < elapsed - 30) continue;
      const at = Math.max(audio().currentTime, zero + due / 1_000);
      const bar = Math.floor(halfBeat / 8) % 4;
      if (halfBeat % 2 === 0) {
        tone(50, { slide: -24, volume: 0.5, seconds: 0.16 }, at);
        tone(ROOTS[bar] ?? 48, { wave: "triangle", volume: 0.25, seconds: 50 / bpm }, at);
      } else {
        tone(122, { wave: "square", volume: 0.015, seconds: 0.03 }, at);
      }
      const note = notes.find((candidate) => candidate.at === due);
      for (const lane of note?.lanes ?? []) {
        const seconds = 0.35 + ((note?.beats.at(-1) ?? due) - due) / 1_000;
        tone((CHORDS[bar]?.[lane] ?? 60) + 12, { wave: "triangle", volume: 0.16, seconds }, at);
      }
    }
  };
}
