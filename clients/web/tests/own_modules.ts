/** The modules that the client's tests play, and what their service pays for them. */

import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { TILES_CONFIG } from "../arcade/tiles/rules.js";
import { PACKAGE } from "./programs.js";

export const TILES = join(PACKAGE, "build/modules/tiles.js");
export const COMETS = join(PACKAGE, "build/modules/comets.js");
export const BALLS = join(PACKAGE, "build/modules/balls.js");
export const SAGA = join(PACKAGE, "build/modules/saga.js");
export const CARDS = join(PACKAGE, "build/modules/cards.js");
export const DICE = process.env.DICE ?? join(PACKAGE, "build/modules/dice.wasm");

const ticketPerPoint = (game: string) => `
[games.${game}]
energy = 2

[[games.${game}.rewards]]
per = { score = 1 }
pay = { tickets = 1 }
`;

const VAULT_PRICES = `
[games.vault.prices]
open = { tickets = 1 }
bribe = { tickets = 1 }
`;

export const OWN_GAMES_CONFIG =
  TILES_CONFIG + VAULT_PRICES + ["tally", "comets", "dice", "pointer", "balls"].map(ticketPerPoint).join("");

/** Builds a game of `own_games/` into `folder`, and gives the module's path. */
export async function buildModule(name: string, folder: string): Promise<string> {
  const { bin } = JSON.parse(await readFile(join(PACKAGE, "package.json"), "utf8"));
  const source = join(PACKAGE, `tests/own_games/${name}.ts`);
  const module = join(folder, `${name}.mjs`);
  await promisify(execFile)(process.execPath, [
    join(PACKAGE, bin["umpire-rules"]),
    "build",
    source,
    "-o",
    module,
  ]);
  return module;
}
