/** Speaks the runner protocol of docs/modules.md to a program. */

import type { TestContext } from "node:test";
import { type CommandLine, Program } from "./programs.js";

export const KEY = [1, 2, 3, 4, 5, 6, 7, 0xffff_ffff];

export interface Answer {
  steps: number;
  inputs: number;
  ticks: number;
  over: boolean;
  texts: string[];
  refusal?: string;
  fault?: string;
}

/** Starts a runner as the service does, with no environment, and gives a function that sends it steps. */
export function startRunner(
  context: TestContext,
  command: CommandLine,
): (...steps: unknown[]) => Promise<Answer> {
  const program = new Program(command, { env: {} });
  context.after(() => program.kill());
  return (...steps) => program.exchange(steps);
}

/** The steps that begin a play. */
export function deal(game: string, key = KEY, setup = {}): unknown[] {
  return [{ create: [game, key] }, { init: [JSON.stringify(setup), null] }];
}
