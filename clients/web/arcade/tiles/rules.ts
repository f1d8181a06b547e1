/** What the arcade knows of examples/tiles, and what its service charges and pays for it. */

/** Where the rules are in the same project as the page, this is just `typeof tiles`. */
export interface TilesRules {
  inputs: { slide: { direction: [0, 3] } };
  init(start: { setup: { size?: number } }): { size: number; cells: number[]; moves: number };
  outcome(): { score: number; completed: boolean; best_tile: number; moves: number };
}

export const GOAL = 128;

export const TILES_CONFIG = `
[assets.tickets]

[games.tiles]
energy = 5
rewarded_plays = 3

[[games.tiles.rewards]]
per = { score = 100 }
pay = { tickets = 1 }

[[games.tiles.rewards]]
when = { completed = 1 }
pay = { tickets = 5 }
`;
