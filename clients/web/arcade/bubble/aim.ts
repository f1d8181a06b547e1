/** Bubble's controls. A shot can't be taken back, so only a deliberate gesture fires one. */

import type { BubbleGame } from "umpire-web";
import type { Stage } from "../stage.js";
import { isGuarded } from "../tap_guard.js";
import { LAUNCHER } from "./draw.js";

/** Letting go this near the launcher calls the shot off. */
const LAUNCHER_REACH = 34;
const FLATTEST = 800;

/** Drag to aim and let go to shoot; or aim with the arrows, shoot with Space and swap with S. */
export function listen(
  stage: Stage,
  game: BubbleGame,
  shoot: (angle: number, now: number) => void,
): { angle: number } {
  const launcher = { angle: 0 };
  /** The pointer whose press began on the board. */
  let aiming: number | undefined;

  /** Turns the launcher to a pointer, and tells whether letting go there would shoot. */
  const aim = (event: PointerEvent) => {
    const { x, y } = stage.locate(event);
    const across = x - LAUNCHER.x;
    const up = LAUNCHER.y - y;
    if (up < 0 || Math.hypot(across, up) < LAUNCHER_REACH) return false;
    launcher.angle = (Math.atan2(across, up) * 1_800) / Math.PI;
    return true;
  };
  stage.canvas.addEventListener("pointerdown", (event) => {
    // On a Mac, a click with Control is a right click.
    if (!event.isPrimary || event.button !== 0 || event.ctrlKey || isGuarded()) return;
    aiming = event.pointerId;
    stage.canvas.setPointerCapture(aiming);
    aim(event);
  });
  stage.canvas.addEventListener("pointermove", (event) => {
    if (event.isPrimary) aim(event);
  });
  stage.canvas.addEventListener("pointerup", (event) => {
    if (event.pointerId === aiming && aim(event)) shoot(launcher.angle, event.timeStamp);
  });
  // This follows both a release and a press that the browser has cancelled.
  stage.canvas.addEventListener("lostpointercapture", (event) => {
    if (event.pointerId === aiming) aiming = undefined;
  });

  stage.on("keydown", (event) => {
    if (game.paused) return;
    if (/^(Arrow|Space)/.test(event.code)) event.preventDefault();
    const turn = { ArrowLeft: -1, ArrowRight: 1 }[event.code];
    if (turn)
      launcher.angle = Math.max(
        -FLATTEST,
        Math.min(FLATTEST, launcher.angle + turn * (event.shiftKey ? 2 : 20)),
      );
    if (event.repeat || isGuarded()) return;
    if (event.code === "Space" || event.code === "ArrowUp") shoot(launcher.angle, event.timeStamp);
    if (event.code === "KeyS" || event.code === "ArrowDown") game.swap(event.timeStamp);
  });
  return launcher;
}
