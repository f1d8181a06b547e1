/** Which flow has the screen. Each has an entry in the browser's history, so the browser's Back is the arcade's. */

import { View } from "./view.js";

/** A run of screens. When it returns, the player goes back. */
export type Flow = (view: View) => Promise<void>;

/** The flows, by their depth in the history. Going back passes over a depth that has none. */
const flows = new Map<number, Flow>();
let home: Flow;
let running = new AbortController();

function depth(): number {
  return history.state?.depth ?? 0;
}

/** Shows the first flow. A reload keeps the history's entries, so it may begin at any depth. */
export function begin(first: Flow): void {
  home = first;
  flows.set(0, home).set(depth(), home);
  addEventListener("popstate", arrive);
  arrive();
}

/** Opens a flow, from which Back returns to the present one. */
export function open(flow: Flow): void {
  history.pushState({ depth: depth() + 1 }, "");
  replace(flow);
}

/** Puts a flow in the place of the present one. */
export function replace(flow: Flow): void {
  flows.set(depth(), flow);
  arrive();
}

/** Opens a flow that runs once, such as a game. Back leads home from it, and Forward never returns to it. */
export function enter(flow: Flow): void {
  if (flows.get(depth()) === home) history.pushState({ depth: depth() + 1 }, "");
  for (const [at, earlier] of flows) {
    if (earlier !== home || at >= depth()) flows.delete(at);
  }
  run(flow);
}

function arrive(): void {
  const flow = flows.get(depth());
  running.abort();
  if (flow) run(flow);
  else history.back();
}

function run(flow: Flow): void {
  running.abort();
  const own = new AbortController();
  running = own;
  const back = () => {
    // The browser goes back a moment later, and a second call in that moment would go back twice.
    if (own.signal.aborted) return;
    own.abort();
    history.back();
  };
  const view = new View(own.signal, flow === home ? undefined : back);
  flow(view).then(back, (error: unknown) => {
    if (!own.signal.aborted) view.fail(error);
  });
}
