/** The game that `umpire-rules new` starts a studio with. */
export function template(name: string): string {
  return `import { defineGame, InvalidInput } from "umpire-web/rules";

const BOXES = 9;
const TURNS = 5;

// Open five of nine boxes, and keep the points that are in them.
export default defineGame({
  name: "${name}",

  // Each verb, and the range of each of its arguments. An input is like {"at": 1203, "do": "open", "box": 2}.
  inputs: { open: { box: [0, BOXES - 1] } },

  init: () => ({ opened: [] as number[], score: 0 }),

  apply(state, input, { random }) {
    if (state.opened.includes(input.box)) throw new InvalidInput("that box is already open");
    state.opened.push(input.box);
    state.score += random.pick([10, 20, 50, 100]);
  },

  over: (state) => state.opened.length === TURNS,

  // The facts that rewards can depend on: whole numbers and booleans, with a score.
  outcome: (state) => ({ score: state.score, completed: state.opened.length === TURNS }),
});
`;
}
