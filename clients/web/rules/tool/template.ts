/** The files that `umpire-rules new` starts a studio with. */

import { readFile } from "node:fs/promises";

/** The sliding-tile puzzle of examples/tiles, which the package's build copies here, under another name. */
export async function starterGame(name: string): Promise<string> {
  const source = await readFile(new URL("tiles.ts.txt", import.meta.url), "utf8");
  return source.replace('name: "tiles"', `name: "${name}"`);
}

/** What a start of that game costs, and what it pays. */
export function starterConfig(name: string): string {
  return `[assets.tickets]
daily_cap = 200

[games.${name}]
energy = 5

[[games.${name}.rewards]]
per = { score = 10 }
pay = { tickets = 1 }

[[games.${name}.rewards]]
when = { completed = 1 }
pay = { coins = 25 }
`;
}
