/**
 * Balls drop into a tray for three minutes. Steer a paddle with the pointer, and knock them out over the rim.
 *
 * planck reads the clock to time itself, so build this with `--allow planck`.
 */

import { type Body, Chain, Circle, MouseJoint, type Vec2Value, World } from "planck";
import { defineGame, type Random } from "umpire-web/rules";

const TICKS_PER_SECOND = 60;
const LAST_TICK = 180 * TICKS_PER_SECOND;
const TICKS_BETWEEN_BALLS = 20;
const MOST_BALLS = 50;
const MS_BETWEEN_SHAKES = 5_000;

/** The pointer is in pixels. The rest is in metres, also from the top left. */
const PIXELS_PER_METRE = 50;
const WIDTH = 16;
const HEIGHT = 12;
const BALL_RADIUS = 0.3;
const PADDLE_RADIUS = 0.8;
const TRAY = [
  { x: 1, y: 8 },
  { x: 4, y: 11.5 },
  { x: 12, y: 11.5 },
  { x: 15, y: 8 },
];

class Table {
  // The engine's objects are private, which keeps them out of the state's hash. The positions stand for them there.
  readonly #world = new World({ gravity: { x: 0, y: 10 } });
  readonly #grip: MouseJoint;
  #bodies: Body[] = [];

  readonly paddle: Vec2Value;
  balls: Vec2Value[] = [];
  ticks = 0;
  nextShakeAt = 0;
  score = 0;

  constructor() {
    const tray = this.#world.createBody();
    tray.createFixture(new Chain(TRAY));
    const paddle = this.#addDisc({ x: 2, y: 2 }, PADDLE_RADIUS);
    this.paddle = paddle.getPosition();
    this.#grip = new MouseJoint({ maxForce: 500 * paddle.getMass() }, tray, paddle, this.paddle);
    this.#world.createJoint(this.#grip);
  }

  steer(x: number, y: number): void {
    this.#grip.setTarget({ x: x / PIXELS_PER_METRE, y: y / PIXELS_PER_METRE });
  }

  shake(at: number, random: Random): void {
    this.nextShakeAt = at + MS_BETWEEN_SHAKES;
    for (const body of this.#bodies) body.setLinearVelocity({ x: random.below(7) - 3, y: -8 });
  }

  tick(random: Random): void {
    if (this.ticks % TICKS_BETWEEN_BALLS === 0 && this.#bodies.length < MOST_BALLS) {
      const x = WIDTH / 2 + (random.below(401) - 200) / 100;
      this.#bodies.push(this.#addDisc({ x, y: 0 }, BALL_RADIUS));
    }
    this.#world.step(1 / TICKS_PER_SECOND);
    this.ticks += 1;
    for (const fallen of this.#bodies.filter((body) => body.getPosition().y > HEIGHT)) {
      this.#world.destroyBody(fallen);
      this.#bodies = this.#bodies.filter((body) => body !== fallen);
      this.score += 1;
    }
    this.balls = this.#bodies.map((body) => body.getPosition());
  }

  #addDisc(position: Vec2Value, radius: number): Body {
    const body = this.#world.createDynamicBody({ position, angularDamping: 1 });
    body.createFixture(new Circle(radius), { density: 1, restitution: 0.3 });
    return body;
  }
}

export default defineGame({
  name: "balls",
  inputs: {
    move: { x: [0, WIDTH * PIXELS_PER_METRE], y: [0, HEIGHT * PIXELS_PER_METRE] },
    shake: {},
  },
  init: () => new Table(),
  check: (table, input) =>
    input.do === "shake" && input.at < table.nextShakeAt ? "the tray was shaken too recently" : undefined,
  apply(table, input, { random }) {
    if (input.do === "move") table.steer(input.x, input.y);
    else table.shake(input.at, random);
  },
  tickMs: 1000 / TICKS_PER_SECOND,
  tick: (table, { random }) => table.tick(random),
  over: (table) => table.ticks === LAST_TICK,
  outcome: (table) => ({ score: table.score, completed: table.ticks === LAST_TICK }),
  describe: (_, input) => (input.do === "move" ? `steered to ${input.x}, ${input.y}` : "shook the tray"),
  draw: drawTable,
});

function drawTable({ balls, paddle }: Table): string {
  const discs = balls.map(({ x, y }) => `<circle cx="${x}" cy="${y}" r="${BALL_RADIUS}" fill="orange"/>`);
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}">
    <rect width="${WIDTH}" height="${HEIGHT}" fill="midnightblue"/>
    <polyline points="${TRAY.map(({ x, y }) => `${x},${y}`).join(" ")}" fill="none" stroke="white" stroke-width="0.1"/>
    <circle cx="${paddle.x}" cy="${paddle.y}" r="${PADDLE_RADIUS}" fill="skyblue"/>
    ${discs.join("")}
  </svg>`;
}
