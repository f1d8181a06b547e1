/** Finds and loads the rules that a session is played by: the engine, and for a studio's own game its module. */

import type { PublishedGame, StartedGame } from "./api.js";
import { type Signals, unlessCancelled } from "./cancellation.js";
import { isBuiltIn } from "./deal.js";
import { loadEngine, rulesVersion } from "./engine.js";
import { hasCode, messageOf, UmpireError } from "./error.js";
import { type Http, TRIES } from "./http.js";
import { isModuleFile, type LoadedModule, loadModule, type ModuleSource } from "./module_source.js";

/** One version of a game, and the hash of its module. */
export type ModuleVersion = Pick<PublishedGame, "game" | "rules" | "module">;

export interface RulesOptions {
  /**
   * Gives a version's module, for a page that may not load code from data, or that must resume offline. If it gives
   * undefined, the module is fetched from the service as usual.
   */
  modules?: (version: ModuleVersion) => ModuleSource | undefined | Promise<ModuleSource | undefined>;
}

export class RulesLoader {
  readonly #http: Http;
  readonly #options: RulesOptions;
  /** By game and version. What has been published never changes. */
  readonly #loaded = new Map<string, LoadedModule>();

  constructor(http: Http, options: RulesOptions) {
    this.#http = http;
    this.#options = options;
  }

  async published(signals: Signals): Promise<PublishedGame[]> {
    try {
      return (await this.#http.send<{ items: PublishedGame[] }>(signals, "/v1/games")).items;
    } catch (error) {
      // An older service has no such route, and no such games.
      if (hasCode(error, "not_found")) return [];
      throw error;
    }
  }

  /** Loads all that a new session will need, and gives the rules version to start it with. */
  async prepare(game: string, rules: number | undefined, signals: Signals): Promise<number> {
    const builtInRules = await unlessCancelled(rulesVersion(), signals);
    if (isBuiltIn(game)) return builtInRules;
    const published = await this.published(signals);
    // The service takes other spellings of a built-in game's name, and its refusal of any other lists what it has.
    if (!published.some((version) => version.game === game)) return builtInRules;
    const version = findVersion(published, game, rules);
    await this.#load(version, signals);
    return version.rules;
  }

  /** Loads all that a session needs, and gives its module if it has one. Knowing the `hash` saves a request. */
  async forSession(
    { game, rules }: Pick<StartedGame, "game" | "rules">,
    hash: string | undefined,
    signals: Signals,
  ): Promise<LoadedModule | undefined> {
    await unlessCancelled(loadEngine(), signals);
    if (isBuiltIn(game)) return undefined;
    const module =
      hash ??
      this.#loaded.get(keyOf(game, rules))?.hash ??
      findVersion(await this.published(signals), game, rules).module;
    return this.#load({ game, rules, module }, signals);
  }

  async #load(version: ModuleVersion, signals: Signals): Promise<LoadedModule> {
    const { game, rules, module: hash } = version;
    const earlier = this.#loaded.get(keyOf(game, rules));
    if (earlier?.hash === hash) return earlier;
    const download = () => this.#http.download(signals, `/v1/modules/${hash}`, isModuleFile);
    const supplied = await unlessCancelled(this.#supplied(version), signals);
    const source = supplied ?? (await this.#http.retry(signals, TRIES, download));
    const loaded = { ...(await unlessCancelled(loadModule(source), signals)), hash };
    const { name } = loaded.manifest;
    if (name !== game) {
      throw new UmpireError("malformed", `the module that was given for ${game} is that of ${name}`);
    }
    this.#loaded.set(keyOf(game, rules), loaded);
    return loaded;
  }

  async #supplied(version: ModuleVersion): Promise<ModuleSource | undefined> {
    try {
      return await this.#options.modules?.(version);
    } catch (cause) {
      // It has most likely lost the network, so a deadline's rescue should try again.
      throw new UmpireError("unreachable", `the \`modules\` function failed: ${messageOf(cause)}`, 0, {
        cause,
      });
    }
  }
}

function keyOf(game: string, rules: number): string {
  return `${game} ${rules}`;
}

/** Without `rules`, the newest. */
function findVersion(published: PublishedGame[], game: string, rules: number | undefined): PublishedGame {
  const versions = published.filter((version) => version.game === game);
  const found = rules === undefined ? versions.at(-1) : versions.find((version) => version.rules === rules);
  if (!found)
    throw new UmpireError("unsupported_rules", `version ${rules} of ${game} has not been published`);
  return found;
}
