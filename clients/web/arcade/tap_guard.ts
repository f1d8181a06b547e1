/**
 * Keeps the tap that opened a screen from also acting on it.
 *
 * A new screen takes no clicks until there has been a quiet moment. Each tap in that moment begins it again, so neither
 * a double tap nor a player who is still drumming gets through.
 */

/** The longest gap that systems count as a double click. */
const QUIET_MS = 500;

let timer: number | undefined;
let quietMs = QUIET_MS;
/** Whether the latest press began too early to count, however long it is then held. */
let pressIsEarly = false;

export function guardTaps(ms = QUIET_MS): void {
  const screen = document.querySelector("section");
  quietMs = ms;
  pressIsEarly = true;
  screen?.setAttribute("aria-disabled", "true");
  clearTimeout(timer);
  timer = window.setTimeout(() => {
    timer = undefined;
    screen?.removeAttribute("aria-disabled");
  }, ms);
}

/** For controls that act on a press, and so can't rely on its click being dropped. */
export function isGuarded(): boolean {
  return timer !== undefined;
}

function onPress(): void {
  if (isGuarded()) guardTaps(quietMs);
  else pressIsEarly = false;
}

function onKey(event: KeyboardEvent): void {
  if (event.key !== "Enter" && event.key !== " ") return;
  // A key that is held down would otherwise press the first button of each screen in turn.
  if (event.repeat || isGuarded()) event.preventDefault();
  if (!event.repeat) onPress();
}

function onClick(event: MouseEvent): void {
  // A click with no `detail` comes from a key or a screen reader, and had no press of a pointer before it.
  if (!isGuarded() && !(pressIsEarly && event.detail > 0)) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("pointerdown", onPress, { capture: true });
addEventListener("keydown", onKey, { capture: true });
addEventListener("click", onClick, { capture: true });
