// umpire-rules 1
// A module whose score is the sum of its throws, so that a client knows it without an engine.
export default function () {
  const state = { score: 0 };
  return {
    manifest: () => JSON.stringify({ interface: 1, name: "darts", inputs: { throw: { spot: [0, 20] } } }),
    init: () => false,
    apply(_at, _verb, [spot]) {
      state.score += spot;
      return false;
    },
    tick: () => false,
    outcome: () => JSON.stringify(state),
    state: () => JSON.stringify(state),
  };
}
