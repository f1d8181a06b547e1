/** Comets spiral in on a planet for twenty seconds. Aim its beam to burn them, before three get through. */

import { defineGame } from "umpire-web/rules";

const TICK_MS = 50;
const LAST_TICK = 400;
const TICKS_BETWEEN_COMETS = 25;
const SHIELDS = 3;
const SKY_RADIUS = 100;
const PLANET_RADIUS = 10;
const BEAM_WIDTH = 20;
const RELOAD_MS = 200;

class Comet {
  distance = SKY_RADIUS;
  spin = (Math.random() - 0.5) / 20;

  constructor(public bearing: number) {}

  /** It falls and turns faster as it comes closer. */
  fall(): void {
    // biome-ignore lint/style/useExponentiationOperator: this example shows that both ways of writing a power work.
    this.distance -= 0.6 * Math.pow(SKY_RADIUS / this.distance, 0.4);
    this.bearing += this.spin * (SKY_RADIUS / this.distance) ** 0.5 + Math.sin(this.distance / 7) / 50;
  }

  isInBeam(aim: number): boolean {
    const ahead = Math.cos(this.bearing - aim) > 0;
    return ahead && Math.abs(this.distance * Math.sin(this.bearing - aim)) < BEAM_WIDTH / 2;
  }
}

class Sky {
  comets: Comet[] = [];
  /** The eighths of the sky that have not yet sent a comet in this wave. */
  sectors: number[] = [];
  ticks = 0;
  shields = SHIELDS;
  reloadedAt = 0;
  burnt = 0;
  score = 0;

  tick(): void {
    if (this.ticks % TICKS_BETWEEN_COMETS === 0) this.addComet();
    this.ticks += 1;
    for (const comet of this.comets) comet.fall();
    const landed = this.remove((comet) => comet.distance < PLANET_RADIUS);
    this.shields = Math.max(0, this.shields - landed.length);
  }

  fire(at: number, aim: number): void {
    this.reloadedAt = at + RELOAD_MS;
    for (const comet of this.remove((comet) => comet.isInBeam(aim))) {
      this.burnt += 1;
      // A far comet is harder to hit, so it is worth more.
      this.score += Math.round(comet.distance ** 1.5 / 10);
    }
  }

  private addComet(): void {
    if (this.sectors.length === 0) this.sectors = [0, 1, 2, 3, 4, 5, 6, 7].sort(() => Math.random() - 0.5);
    const sector = this.sectors.pop() ?? 0;
    this.comets.push(new Comet(((sector + Math.random()) * Math.PI) / 4));
  }

  private remove(isGone: (comet: Comet) => boolean): Comet[] {
    const gone = this.comets.filter(isGone);
    if (gone.length > 0) this.comets = this.comets.filter((comet) => !gone.includes(comet));
    return gone;
  }
}

export default defineGame({
  name: "comets",
  inputs: { fire: { degrees: [0, 359] } },
  init: () => new Sky(),
  check: (sky, { at }) => (at < sky.reloadedAt ? "the beam is still reloading" : undefined),
  apply: (sky, { at, degrees }) => sky.fire(at, (degrees * Math.PI) / 180),
  tickMs: TICK_MS,
  tick: (sky) => sky.tick(),
  over: (sky) => sky.shields === 0 || sky.ticks === LAST_TICK,
  outcome: (sky) => ({
    score: sky.score,
    completed: sky.shields > 0 && sky.ticks === LAST_TICK,
    burnt: sky.burnt,
    shields: sky.shields,
  }),
  describe: (sky, { degrees }) => `fired at ${degrees} degrees, and has burnt ${sky.burnt} so far`,
  draw: drawSky,
});

function drawSky(sky: Sky): string {
  const comets = sky.comets.map(
    ({ distance, bearing }) =>
      `<circle cx="${distance}" r="4" transform="rotate(${(bearing * 180) / Math.PI})" fill="orange"/>`,
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="-105 -105 210 210" font-family="sans-serif" font-size="10">
    <rect x="-105" y="-105" width="210" height="210" fill="midnightblue"/>
    <circle r="${PLANET_RADIUS}" fill="skyblue"/>
    ${comets.join("")}
    <text x="-100" y="-92" fill="white">Shields: ${sky.shields}</text>
  </svg>`;
}
