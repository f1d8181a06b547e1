import { paragraph } from "./dom.js";
import type { ArcadeName } from "./games.js";
import { howToPlay } from "./help.js";
import type { SessionStatus } from "./session_status.js";
import type { View } from "./view.js";

export interface Quitting {
  label: string;
  /** What the player would lose. */
  warning: string;
}

/** Asks until the player has decided. Quitting takes a second answer, because it can't be undone. */
export async function pauseMenu(
  view: View,
  name: ArcadeName,
  status: SessionStatus,
  quitting: Quitting,
): Promise<"resume" | "quit" | "leave"> {
  for (;;) {
    const choice = await view.dialog(
      "Paused",
      [status.describe()],
      ["Resume", "How to play", "Leave for now", quitting.label],
    );
    if (choice === "Resume") return "resume";
    if (choice === "Leave for now") return "leave";
    if (choice === "How to play") {
      await view.dialog(choice, [howToPlay(name, status.paysBy)], ["OK"]);
      continue;
    }
    const sure = await view.dialog(
      `${quitting.label}?`,
      [paragraph(quitting.warning)],
      ["Keep playing", quitting.label],
    );
    return sure === quitting.label ? "quit" : "resume";
  }
}
