/** Pop groups of one colour. Reach each level's target before the moves run out, or buy five more. */

import { defineGame, InvalidInput, type Random, type Start } from "umpire-web/rules";

const LEVELS = 500;
const SIZE = 6;
const COLOURS = 4;
const MOVES = 15;
const BOOSTER_MOVES = 3;
const REVIVE_MOVES = 5;
const FILLS = ["crimson", "gold", "mediumseagreen", "royalblue"];

export interface State {
  level: number;
  /** The colours, from 0 to 3, row by row from the top left. */
  cells: number[];
  movesLeft: number;
  score: number;
  target: number;
  revives: number;
}

export default defineGame({
  name: "saga",
  inputs: { pop: { cell: [0, 35] }, revive: {} },
  online: ["revive"],
  // A digit for each level cleared, so that all of them take 500 bytes.
  save: { stars: "" },

  init({
    setup,
    player,
    charge,
    random,
  }: Start<{ level?: number; booster?: boolean }, { stars: string }>): State {
    const { level = 1, booster = false } = setup;
    if (!Number.isInteger(level) || level < 1 || level > LEVELS) {
      throw new InvalidInput(`the level must be from 1 to ${LEVELS}`);
    }
    if (level > player.save.stars.length + 1) throw new InvalidInput("that level is locked");
    if (booster) charge("booster");
    const cells = Array.from({ length: SIZE * SIZE }, () => random.below(COLOURS));
    ensureGroup(cells);
    const movesLeft = booster ? MOVES + BOOSTER_MOVES : MOVES;
    return { level, cells, movesLeft, score: 0, target: 300 + 2 * level, revives: 0 };
  },

  check(state, input) {
    if (input.do === "revive") return state.movesLeft > 0 ? "there are moves left" : undefined;
    if (state.movesLeft === 0) return "there are no moves left";
    return groupAt(state.cells, input.cell).size < 2 ? "a group needs two cells" : undefined;
  },

  apply(state, input, { random }) {
    if (input.do === "revive") {
      state.movesLeft += REVIVE_MOVES;
      state.revives += 1;
      return;
    }
    const group = groupAt(state.cells, input.cell);
    remove(state.cells, group, random);
    ensureGroup(state.cells);
    state.score += 10 * group.size;
    state.movesLeft -= 1;
  },

  // Running out of moves doesn't end the game, because the player may still buy more.
  over: isCleared,

  outcome: (state) => ({ score: state.score, completed: isCleared(state), stars: starsOf(state) }),

  settle(save, { outcome, setup: { level = 1 }, rewarded }) {
    const best = Number(save.stars[level - 1] ?? 0);
    // Support may have set the save back since the start, and a digit must not land in another level's place.
    const isOpen = level <= save.stars.length + 1;
    // Practice stores nothing, so that its first clear and its stars can still be paid for later.
    if (!rewarded || !isOpen || outcome.stars <= best) return { first_clear: false, new_stars: 0 };
    save.stars = save.stars.slice(0, level - 1) + outcome.stars + save.stars.slice(level);
    return { first_clear: best === 0, new_stars: outcome.stars - best };
  },

  describe(state, input) {
    if (input.do === "revive") return `bought ${REVIVE_MOVES} more moves`;
    const place = `row ${1 + Math.floor(input.cell / SIZE)}, column ${1 + (input.cell % SIZE)}`;
    return `popped ${place}, and has ${state.score} of ${state.target} points`;
  },

  draw: drawBoard,
});

function isCleared(state: State): boolean {
  return state.score >= state.target;
}

function starsOf(state: State): number {
  if (!isCleared(state)) return 0;
  if (state.revives > 0) return 1;
  return state.movesLeft >= 5 ? 3 : 2;
}

/** A cell, and all of its colour that are joined to it. */
function groupAt(cells: number[], first: number): Set<number> {
  const group = new Set([first]);
  // This loop also reaches the cells that it adds.
  for (const cell of group) {
    const neighbours = [cell - SIZE, cell + SIZE];
    if (cell % SIZE > 0) neighbours.push(cell - 1);
    if (cell % SIZE < SIZE - 1) neighbours.push(cell + 1);
    for (const next of neighbours) if (cells[next] === cells[first]) group.add(next);
  }
  return group;
}

/** The cells above the group fall, and new ones come in at the top. */
function remove(cells: number[], group: Set<number>, random: Random): void {
  // Going from the top, no cell of the group moves before its turn.
  for (const popped of [...group].sort((first, second) => first - second)) {
    for (let cell = popped; cell >= 0; cell -= SIZE)
      cells[cell] = cells[cell - SIZE] ?? random.below(COLOURS);
  }
}

/** A board with nothing to pop would strand the player, so it gets a pair in its corner. */
function ensureGroup(cells: number[]): void {
  if (!cells.some((_, cell) => groupAt(cells, cell).size > 1)) cells.copyWithin(0, 1, 2);
}

function drawBoard({ level, cells, movesLeft }: State): string {
  const discs = cells.map(
    (colour, cell) =>
      `<circle cx="${5 + 10 * (cell % SIZE)}" cy="${5 + 10 * Math.floor(cell / SIZE)}" r="4" fill="${FILLS[colour]}"/>`,
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 60 68" font-family="sans-serif" font-size="4">
    <rect width="60" height="68" fill="whitesmoke"/>
    ${discs.join("")}
    <text x="30" y="65" text-anchor="middle">Level ${level}. Moves left: ${movesLeft}</text>
  </svg>`;
}
