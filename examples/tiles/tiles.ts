/** Slide the tiles. Two alike that meet become one of twice the value. Make 128 before the board jams. */

import { defineGame, InvalidInput, type Random, type Start } from "umpire-web/rules";

const GOAL = 128;
const DIRECTIONS = ["up", "right", "down", "left"];

export interface State {
  /** How many cells each side of the board has. */
  size: number;
  /** The tiles, row by row from the top left. An empty cell is 0. */
  cells: number[];
  score: number;
  moves: number;
}

export default defineGame({
  name: "tiles",
  // A direction is an index into `DIRECTIONS`.
  inputs: { slide: { direction: [0, 3] } },

  init({ setup }: Start<{ size?: number }>): State {
    const { size = 4 } = setup;
    if (size !== 3 && size !== 4) throw new InvalidInput("the size must be 3 or 4");
    const cells = [2, 2, 4, ...new Array<number>(size * size - 3).fill(0)];
    // Browsers would each shuffle this in their own way. In a module, they all agree.
    cells.sort(() => Math.random() - 0.5);
    return { size, cells, score: 0, moves: 0 };
  },

  // An input that is refused here never reaches `apply`.
  check: (state, { direction }) => (canSlide(state, direction) ? undefined : "nothing can slide that way"),

  apply(state, { direction }, { random }) {
    const { cells, points } = slide(state, direction);
    addTile(cells, random);
    state.cells = cells;
    state.score += points;
    state.moves += 1;
  },

  over: (state) => state.cells.includes(GOAL) || isJammed(state),

  outcome: (state) => ({
    score: state.score,
    completed: state.cells.includes(GOAL),
    best_tile: Math.max(...state.cells),
    moves: state.moves,
  }),

  // These two are optional. They show a replay to staff and testers.
  describe: ({ cells }, { direction }) =>
    `slid ${DIRECTIONS[direction]}, and the best tile is ${Math.max(...cells)}`,
  draw: drawBoard,
});

/** Whether any tile has an empty cell or its like just ahead of it. */
function canSlide({ size, cells }: State, direction: number): boolean {
  const across = [0, 1, 0, -1][direction] ?? 0;
  const down = [-1, 0, 1, 0][direction] ?? 0;
  return cells.some((tile, cell) => {
    const column = (cell % size) + across;
    if (tile === 0 || column < 0 || column === size) return false;
    const ahead = cells[cell + across + down * size];
    return ahead === 0 || ahead === tile;
  });
}

/** The board after a slide, and the value of the tiles that it made. */
function slide({ size, cells: before }: State, direction: number) {
  const cells = before.map(() => 0);
  let points = 0;
  for (let line = 0; line < size; line++) {
    const places = placesOf(size, line, direction);
    const waiting = places.map((cell) => before[cell]).filter((tile) => tile !== 0);
    for (const cell of places) {
      let tile = waiting.shift() ?? 0;
      if (tile === waiting[0]) {
        waiting.shift();
        tile *= 2;
        points += tile;
      }
      cells[cell] = tile;
    }
  }
  return { cells, points };
}

/** The cells of one row or column, starting at the edge that its tiles slide to. */
function placesOf(size: number, line: number, direction: number): number[] {
  const isColumn = direction === 0 || direction === 2;
  const places = Array.from({ length: size }, (_, step) =>
    isColumn ? step * size + line : line * size + step,
  );
  return direction === 1 || direction === 2 ? places.reverse() : places;
}

function addTile(cells: number[], random: Random): void {
  const empty = [...cells.keys()].filter((cell) => cells[cell] === 0);
  cells[random.pick(empty)] = random.chance(10) ? 4 : 2;
}

/** A full board is jammed if no two tiles can meet, either in a column or in a row. */
function isJammed(state: State): boolean {
  return !state.cells.includes(0) && slide(state, 0).points === 0 && slide(state, 1).points === 0;
}

function drawBoard({ size, cells }: State): string {
  const tiles = cells.map(
    (tile, cell) => `<g transform="translate(${10 * (cell % size)} ${10 * Math.floor(cell / size)})">
      <rect x="0.5" y="0.5" width="9" height="9" rx="1" fill="${tile ? "gold" : "lightgray"}"/>
      <text x="5" y="6.5">${tile || ""}</text>
    </g>`,
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${10 * size} ${10 * size}"
    font-family="sans-serif" font-size="4" text-anchor="middle">${tiles.join("")}</svg>`;
}
