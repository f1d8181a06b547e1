import { defineGame } from "umpire-web/rules";
import tally from "./tally.js";

export default defineGame({
  ...tally,
  name: "revised",
  outcome: (state) => ({ score: state.total, version: 1 }),
});
