/** What the arcade knows of examples/cards, and what its service charges and pays for it. */

/** Where the rules are in the same project as the page, this is just `typeof cards`. */
export interface CardsRules {
  inputs: { deal: Record<never, never>; guess: { higher: [0, 1] }; bank: Record<never, never> };
  dealer: { deal(): unknown; guess(): unknown };
  save: { wins: number };
  init(start: { setup: Record<never, never> }): { card: number; run: number; lost: boolean; banked: boolean };
  outcome(): { score: number; completed: boolean };
  settle(): { streak: number };
}

export const CARDS_CONFIG = `
[games.cards]
cost = { tickets = 1 }

[[games.cards.rewards]]
per = { score = 10 }
pay = { gems = 1 }
`;
