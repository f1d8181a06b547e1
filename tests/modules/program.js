// A whole runner, written against docs/modules.md. Its game, `sums`, scores what it is given, times POINTS.
const fs = require("node:fs");

const points = Number(process.env.POINTS ?? 1);
const manifest = { interface: 1, name: "sums", inputs: { add: { value: [0, 9] }, fail: { how: [0, 1e9] } } };
// It ignores ticks, so with this it breaks the protocol.
if (process.env.PLAYS_ON) Object.assign(manifest, { tick_us: 20000, plays_on: true });
let score = 0;
let last = 0;
let plays = 0;

const failures = {
  1: () => fs.writeSync(1, "debugging\n"),
  2: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  3: () => {
    fs.writeSync(2, "the level's file is missing");
    process.exit(3);
  },
  // As the kernel does to one runner after another, while a machine is short of memory. The file says how many, or "all".
  4: () => {
    const kills = Number(fs.readFileSync("kills", "utf8"));
    if (kills === 0) return;
    if (kills > 0) fs.writeFileSync("kills", String(kills - 1));
    process.kill(process.pid, "SIGKILL");
  },
};
const texts = {
  announce: () => JSON.stringify({ games: ["sums"], build: process.argv[2] }),
  manifest: () => JSON.stringify(manifest),
  outcome: () => JSON.stringify({ score }),
  state: () => String(score),
  describe: () => `added ${last}`,
  draw: () => `<svg xmlns="http://www.w3.org/2000/svg"><text y="20">${score}</text></svg>`,
};

function play(numbers, answer) {
  for (let next = 0; next < numbers.length; next += 5) {
    last = numbers[next + 4];
    if (numbers[next + 2] === 1) failures[last]?.();
    else score += last * points + ({ plays, process: process.pid }[process.env.FICKLE] ?? 0);
    answer.inputs++;
  }
}

require("node:readline").createInterface(process.stdin).on("line", (line) => {
  const answer = { steps: 0, inputs: 0, ticks: 0, over: false, texts: [] };
  for (const step of JSON.parse(line)) {
    if (typeof step === "string") answer.texts.push(texts[step]?.() ?? "null");
    if (step.create) [score, plays] = [0, plays + 1];
    if (step.play) play(step.play, answer);
    answer.steps++;
  }
  fs.writeSync(1, `${JSON.stringify(answer)}\n`);
});
