/** A real service, with one language's conformance game and example published. */

import assert from "node:assert/strict";
import { createHmac, randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Player, Values } from "./commands.js";
import { type Language, MODULES } from "./languages.js";
import { CONFORMANCE, emptyFolder, Program, run, UMPIRE } from "./programs.js";

export class Service {
  private constructor(
    readonly url: string,
    readonly data: string,
    readonly program: Program,
  ) {}

  static async start({ runner, example }: Language, moreConfig = ""): Promise<Service> {
    const folder = emptyFolder();
    const data = join(folder, "ledger");
    const config = join(folder, "umpire.toml");
    const runners = [example.runner, runner].filter(Boolean);
    const parts = [
      readFileSync(join(CONFORMANCE, "umpire.toml"), "utf8"),
      `[[games.${example.game}.rewards]]\nper = { score = 1 }\npay = { coins = 1 }`,
      ...runners.map((command) => `[[runners]]\ncommand = ${JSON.stringify(command)}`),
      moreConfig,
    ];
    writeFileSync(config, parts.join("\n"));
    const options = ["--sandbox", "--data", data, "--config", config, "--listen", "127.0.0.1:0"];
    const program = new Program([UMPIRE, "serve", ...options]);
    const service = new Service(await program.readLine(), data, program);
    try {
      for (const game of ["trial", example.game]) {
        const rules = runner ? ["--runner", game] : [MODULES[game] ?? game];
        await run([UMPIRE, "ledger", "publish", ...rules, "--data", data, "--reason", "a test"]);
      }
    } catch (error) {
      await program.kill();
      throw error;
    }
    return service;
  }

  /** Signs a token as docs/http.md says. With a negative life, it has expired. */
  token(sub: string, lifeSeconds = 3_600, role = "player"): string {
    const [{ id, token_secret }] = JSON.parse(readFileSync(join(this.data, "keys.json"), "utf8")).generations;
    const exp = Math.round(Date.now() / 1_000) + lifeSeconds;
    const parts = [
      { alg: "HS256", kid: String(id) },
      { sub, role, aud: "umpire", exp, jti: randomUUID() },
    ];
    const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
    return `${signed}.${createHmac("sha256", token_secret).update(signed).digest("base64url")}`;
  }

  async grant(player: string, assets: Values): Promise<void> {
    const grant = { assets, request_id: randomUUID(), reason: "a test" };
    await this.#asAdmin(`/v1/players/${encodeURIComponent(player)}/grants`, grant);
  }

  /** The player as the ledger has them, whatever a client says. */
  player(player: string): Promise<Player> {
    return this.#asAdmin(`/v1/players/${encodeURIComponent(player)}`);
  }

  async #asAdmin<Answer>(path: string, body?: object): Promise<Answer> {
    const headers = { Authorization: `Bearer ${this.token("tester", 60, "admin")}` };
    const post = body && { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(this.url + path, { headers, ...post });
    const text = await response.text();
    assert.ok(response.ok, text);
    return JSON.parse(text);
  }
}
