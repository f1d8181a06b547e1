/** A module's replay as a compact submission. docs/formats.md gives the form. */

import { bytes, int, list, optional, text, uint } from "./bincode.js";
import { DenseLog } from "./dense_log.js";
import type { Claim, TrailPoint } from "./replay.js";
import type { Submission } from "./store.js";

const FORMAT_VERSION = 1;

export function compactModuleSubmission({ ticket, inputs, claim }: Submission): Uint8Array {
  const header = [...new TextEncoder().encode("UMPS"), FORMAT_VERSION];
  const log = new DenseLog(inputs).bytes;
  return Uint8Array.from(header.concat(text(ticket), bytes(log), optional(claim, claimBytes)));
}

function claimBytes({ score, trail }: Claim): number[] {
  return int(score).concat(optional(trail, (points) => list(points, pointBytes)));
}

function pointBytes({ at, score, hash }: TrailPoint): number[] {
  return [...uint(at), ...int(score), ...optional(hash, hashBytes)];
}

function hashBytes(hash: string): number[] {
  return (hash.match(/../g) ?? []).map((digits) => Number.parseInt(digits, 16));
}
