/** The three ways to slide: keys, swipes and buttons. */

import { button, div, labelled } from "../dom.js";

type Slide = (direction: number) => void;

/** The numbers are those that the rules give the directions. */
const UP = 0;
const RIGHT = 1;
const DOWN = 2;
const LEFT = 3;

const ARROWS = [
  { direction: LEFT, name: "left", symbol: "←", keys: ["ArrowLeft", "KeyA"] },
  { direction: UP, name: "up", symbol: "↑", keys: ["ArrowUp", "KeyW"] },
  { direction: DOWN, name: "down", symbol: "↓", keys: ["ArrowDown", "KeyS"] },
  { direction: RIGHT, name: "right", symbol: "→", keys: ["ArrowRight", "KeyD"] },
];

/** A finger that moves less than this has only tapped. */
const SWIPE_PIXELS = 24;

export function arrowButtons(slide: Slide): HTMLElement {
  const buttons = ARROWS.map(({ direction, name, symbol }) =>
    labelled(
      `Slide ${name}`,
      button("", () => slide(direction), symbol),
    ),
  );
  return div("buttons arrows", ...buttons);
}

export function slideByKey(event: KeyboardEvent, slide: Slide): void {
  const arrow = ARROWS.find(({ keys }) => keys.includes(event.code));
  // With a modifier the key is the browser's, as Alt and ← is its Back.
  if (!arrow || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  // A key that is held down would fill the board before the player could see it.
  if (!event.repeat) slide(arrow.direction);
}

export function listenForSwipes(board: HTMLElement, slide: Slide): void {
  let press: PointerEvent | undefined;
  // Otherwise Chromium takes a quick swipe for a fling, and spends the player's next tap on stopping it.
  board.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
  board.addEventListener("pointerdown", (event) => {
    press = event;
    board.setPointerCapture(event.pointerId);
  });
  board.addEventListener("pointerup", (event) => {
    if (event.pointerId !== press?.pointerId) return;
    const across = event.clientX - press.clientX;
    const down = event.clientY - press.clientY;
    press = undefined;
    if (Math.hypot(across, down) < SWIPE_PIXELS) return;
    if (Math.abs(across) > Math.abs(down)) slide(across > 0 ? RIGHT : LEFT);
    else slide(down > 0 ? DOWN : UP);
  });
}
