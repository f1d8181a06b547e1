/** What the arcade knows of examples/saga, and what its service charges and pays for it. */

/** Where the rules are in the same project as the page, this is just `typeof saga`. */
export interface SagaRules {
  inputs: { pop: { cell: [0, 35] }; revive: Record<never, never> };
  online: ["revive"];
  save: { stars: string };
  init(start: { setup: { level?: number; booster?: boolean } }): {
    level: number;
    cells: number[];
    movesLeft: number;
    score: number;
    target: number;
  };
  outcome(): { score: number; completed: boolean; stars: number };
  settle(): { first_clear: boolean };
}

export const SAGA_LEVELS = 500;

export const SAGA_CONFIG = `
[assets.gems]
[assets.booster]

[games.saga.prices]
booster = { booster = 1 }
revive = { gems = 5 }

[[games.saga.rewards]]
when = { first_clear = 1 }
pay = { gems = 2 }

[[games.saga.rewards]]
per = { new_stars = 1 }
pay = { tickets = 1 }
`;
