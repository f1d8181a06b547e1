/** What a module tells a host about its game. */

import type { Definition } from "./instance.js";

export function manifestText(game: Definition): string {
  const dealt = dealersVerbs(game.dealer);
  const unlessEmpty = (names: readonly string[] = []) => (names.length > 0 ? [...new Set(names)] : undefined);
  const ofSecondInterface = {
    save: game.save,
    reads: unlessEmpty(game.reads),
    online: unlessEmpty([...(game.online ?? []), ...dealt]),
    dealer: unlessEmpty(dealt),
    settles: game.settle && true,
  };
  return JSON.stringify({
    // Older hosts can still play a game that needs nothing more.
    interface: Object.values(ofSecondInterface).some(Boolean) ? 2 : 1,
    name: game.name,
    inputs: game.inputs,
    tick_us: game.tickMs && Math.floor(game.tickMs * 1000),
    plays_on: game.tick && game.over && true,
    portable: true,
    ...ofSecondInterface,
  });
}

export function dealersVerbs(dealer: object = {}): string[] {
  return Object.keys(dealer).filter((key) => key !== "init");
}
