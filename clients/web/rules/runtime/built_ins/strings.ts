/** A module's own methods of strings. */

import { spelled } from "../number_text.js";

const LONE_SURROGATES = /[\ud800-\udfff]/gu;

export function concat(this: string, ...values: unknown[]): string {
  return values.reduce((text: string, value) => `${text}${spelled(value)}`, `${this}`);
}

export function isWellFormed(this: string): boolean {
  return this.search(LONE_SURROGATES) < 0;
}

export function toWellFormed(this: string): string {
  return this.replace(LONE_SURROGATES, "\ufffd");
}
