// umpire-rules 1
// Each draw is an online input, and scores the card that the dealer replies with. The save counts the settled sessions.

export default function (key) {
  let score = 0;
  return {
    manifest: () =>
      JSON.stringify({
        interface: 2,
        name: "draws",
        inputs: { draw: {} },
        save: { plays: 0 },
        online: ["draw"],
        dealer: ["draw"],
        settles: true,
      }),
    init: () => false,
    started: () => JSON.stringify({ charges: [], knows: true }),
    apply(_at, _verb, _values, reply) {
      score += JSON.parse(reply);
      return false;
    },
    tick: () => false,
    outcome: () => JSON.stringify({ score }),
    state: () => String(score),
    deal(request) {
      const { inputs, from } = JSON.parse(request);
      return JSON.stringify(inputs.map((_, index) => key[index] % 100).slice(from));
    },
    settle: (request) => JSON.stringify({ save: { plays: JSON.parse(request).save.plays + 1 }, facts: {} }),
  };
}
