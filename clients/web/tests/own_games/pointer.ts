/** A game that follows a pointer, and plays on for an hour unless it is quit. Its setup may make its state large. */

import { defineGame, type Start } from "umpire-web/rules";

export default defineGame({
  name: "pointer",
  inputs: { move: { x: [0, 999], y: [0, 999] } },
  init: ({ setup }: Start<{ padding?: number }>) => ({
    padding: "-".repeat(setup.padding ?? 0),
    moves: 0,
    path: 0,
    ticks: 0,
  }),
  check: (_, { x, y }) => (x === 999 && y === 999 ? "that corner is closed" : undefined),
  apply(state, { at, x, y }) {
    state.moves += 1;
    state.path = (31 * state.path + at + 1_000 * x + y) % 1_000_003;
  },
  tickMs: 100,
  tick(state) {
    state.ticks += 1;
  },
  over: (state) => state.ticks === 36_000,
  outcome: ({ moves, path, ticks }) => ({ score: moves, path, ticks }),
});
