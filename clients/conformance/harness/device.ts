/** One player's device: a client in a process of its own, with a folder that outlasts it. */

import { readdirSync } from "node:fs";
import type { Commands, Failure, Receipt, Standing, Values } from "./commands.js";
import type { Language, Script } from "./languages.js";
import { Network } from "./network.js";
import { emptyFolder, Program } from "./programs.js";
import type { Service } from "./service.js";

export class Device {
  readonly network: Network;
  readonly folder = emptyFolder();
  /** What the client's token function gives, in turn, in each run. */
  tokens: string[];
  #url: Promise<string>;
  #program: Program;

  constructor(
    readonly language: Language,
    service: Service,
    readonly player: string,
  ) {
    this.network = new Network(service.url);
    this.tokens = [service.token(player), service.token(player)];
    this.#url = this.network.listen();
    this.#program = new Program(language.driver);
  }

  /** The files that the client has stored. */
  get files(): string[] {
    const entries = readdirSync(this.folder, { recursive: true, withFileTypes: true });
    return entries.filter((entry) => entry.isFile()).map((entry) => `${entry.parentPath}/${entry.name}`);
  }

  /** Makes the client, and gives the receipts of what an earlier run left in the outbox. */
  async open(): Promise<Receipt[]> {
    const { player, tokens, folder } = this;
    return (await this.call("open", { url: await this.#url, player, tokens, folder })).items;
  }

  /** Kills the process, which may be in the middle of a call, and begins another with no client yet. */
  async crash(unanswered?: Promise<unknown>): Promise<void> {
    await Promise.allSettled([unanswered, this.#program.kill()]);
    this.#program = new Program(this.language.driver);
  }

  async close(): Promise<void> {
    await this.#program.kill();
    this.network.close();
  }

  /** Throws an error with the client's `code` if the command fails. */
  async call<Name extends keyof Commands>(
    name: Name,
    fields: Commands[Name][0] = {},
  ): Promise<Commands[Name][1]> {
    const answer = await this.#program.exchange<Commands[Name][1] | Failure>({ do: name, ...fields });
    if ("error" in answer) throw Object.assign(new Error(answer.detail), { code: answer.error });
    return answer;
  }

  input(verb: string, values: Values = {}): Promise<Standing> {
    return this.call("input", { verb, values });
  }

  ask(verb: string, values: Values = {}): Promise<Standing> {
    return this.call("ask", { verb, values });
  }

  /** Starts the script's game, and plays its inputs. */
  async play({ game, inputs }: Script): Promise<Standing> {
    let standing = await this.call("start", { game });
    for (const [verb, values] of inputs) standing = await this.input(verb, values);
    return standing;
  }
}
