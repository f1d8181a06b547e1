/**
 * Keeps the tap that opened a screen from also acting on it.
 *
 * A new screen takes no clicks for a moment, so a double tap doesn't get through.
 */

/** The longest gap that systems count as a double click. */
const QUIET_MS = 500;

let timer: number | undefined;
let quietMs = QUIET_MS;
let endsBy = 0;
/** Whether the latest press began too early to count, however long it is then held. */
let pressIsEarly = false;

/** Each tap begins the moment again, but it never lasts over `longestMs`, so a player who keeps tapping gets through. */
export function guardTaps(ms = QUIET_MS, longestMs = ms): void {
  const screen = document.querySelector("section");
  quietMs = ms;
  endsBy = performance.now() + longestMs;
  pressIsEarly = true;
  screen?.setAttribute("aria-disabled", "true");
  clearTimeout(timer);
  timer = window.setTimeout(
    () => {
      timer = undefined;
      screen?.removeAttribute("aria-disabled");
    },
    Math.min(ms, longestMs),
  );
}

/** For controls that act on a press, and so can't rely on its click being dropped. */
export function isGuarded(): boolean {
  return timer !== undefined;
}

function onPress(): void {
  if (isGuarded()) guardTaps(quietMs, endsBy - performance.now());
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
