/** The parts of a game that only the service runs. Each gets a fresh instance, whose chance is from the hidden seed. */

import type { Dealer } from "../index.js";
import { random } from "./chance.js";
import type { Definition } from "./instance.js";
import { checkFacts, describe } from "./outcome.js";
import { mistakeInSave } from "./save.js";

export function settleText(game: Definition, request: string): string {
  const { save, outcome, setup, day, rewarded } = JSON.parse(request);
  const facts: unknown = game.settle?.(save, { outcome, setup, day, rewarded, random }) ?? {};
  if (typeof facts !== "object" || Array.isArray(facts)) {
    throw new TypeError(`settle must return an object of facts, or nothing, but returned ${describe(facts)}`);
  }
  checkFacts({ ...facts });
  const mistake = mistakeInSave(save);
  if (mistake) throw new TypeError(mistake);
  return JSON.stringify({ save, facts });
}

export function dealText(dealer: Dealer, request: string): string {
  const { setup, inputs, from } = JSON.parse(request);
  const secret = dealer.init ? dealer.init({ setup, random }) : {};
  const replies: string[] = [];
  for (const [index, input] of inputs.entries()) {
    if (!dealer[input.do]) throw new RangeError(`the dealer has no verb "${input.do}"`);
    const reply = dealer[input.do]?.(secret, input, { random });
    // A reply may be part of the secret, which a later input can change, so it is written at once.
    if (index >= from) replies.push(JSON.stringify(reply) ?? "null");
  }
  return `[${replies.join(",")}]`;
}
