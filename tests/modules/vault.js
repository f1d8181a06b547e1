// umpire-rules 1
// A level takes that many steps, and there are three moves. A door hides the prize.

const SAVE = { cleared: 0, wins: 0, stats: { plays: 0 } };

export default function (key) {
  const state = { left: 0, moves: 3, doors: 0, won: false, lost: false };
  const charges = [];
  return {
    manifest: () =>
      JSON.stringify({
        interface: 2,
        name: "vault",
        inputs: { step: {}, revive: {}, open: { door: [0, 3] }, hint: {} },
        save: SAVE,
        reads: ["sword"],
        online: ["revive", "hint", "open"],
        dealer: ["open"],
        settles: true,
      }),
    init(text, given) {
      const { level = 1, booster, wish } = JSON.parse(text);
      const { player } = given ? JSON.parse(given) : { player: { save: SAVE, assets: { sword: 0 } } };
      if (level > player.save.cleared + 1) return "locked";
      if (booster) charges.push("booster");
      if (wish) charges.push("wish");
      state.left = level;
      state.moves += (booster ? 3 : 0) + player.assets.sword;
      return false;
    },
    started: () => JSON.stringify({ charges, knows: true }),
    apply(_at, verb, _values, reply) {
      if (verb === 0 && state.moves === 0) return "no moves";
      if (verb === 0) Object.assign(state, { moves: state.moves - 1, left: state.left - 1 });
      if (verb === 0 && state.left < -1) throw new Error("past the end");
      if (verb === 1) state.moves += 5;
      if (verb === 2) state[JSON.parse(reply).won ? "won" : "lost"] = true;
      return false;
    },
    tick: () => false,
    outcome: () => JSON.stringify({ score: Number(state.won), completed: state.left <= 0, lost: state.lost }),
    state: () => JSON.stringify(state),
    deal(request) {
      const { inputs, from } = JSON.parse(request);
      const prize = 1 + (key[0] % 3);
      if (inputs.some(({ door }) => door === 0)) throw new Error(`the prize is behind door ${prize}`);
      return JSON.stringify(inputs.map(({ door }) => ({ won: door === prize })).slice(from));
    },
    settle(request) {
      const { save, outcome, setup, rewarded } = JSON.parse(request);
      const { level = 1, junk, broken, note, forgets } = setup;
      if (broken) throw new Error("settle is broken");
      const first_clear = rewarded && outcome.completed && level > save.cleared;
      if (first_clear) save.cleared = level;
      save.wins = outcome.lost ? 0 : save.wins + (rewarded ? outcome.score : 0);
      save.stats.plays += 1;
      if (forgets) delete save.stats.plays;
      if (junk || note) save.junk = note ?? "x".repeat(junk);
      return JSON.stringify({ save, facts: { first_clear } });
    },
  };
}
