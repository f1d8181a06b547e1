/** A canvas of 360 by 560 units, with its frame loop, pause and effects. */

import type { Game, Point } from "umpire-web";
import { button, type Child, div, element, labelled } from "./dom.js";
import { pauseMenu, type Quitting } from "./pause_menu.js";
import type { SessionStatus } from "./session_status.js";
import type { View } from "./view.js";
import { figure } from "./wording.js";

export const WIDTH = 360;
export const HEIGHT = 560;

/** Draws an effect that is `progress` of the way through, from 0 to 1. */
type Effect = (progress: number) => void;

export interface StageOptions {
  /** The count-in comes before the start, and after each pause. */
  countInMs?: number;
  quitting: () => Quitting;
}

export class Stage {
  readonly canvas = element("canvas", "");
  readonly pen = this.canvas.getContext("2d") as CanvasRenderingContext2D;
  readonly #score = element("b", "score");
  readonly #tag = element("small", "terms");
  readonly #view: View;
  readonly #game: Game;
  readonly #status: SessionStatus;
  readonly #options: StageOptions;
  readonly #leaving = new AbortController();
  #effects: { from: number; ms: number; draw: Effect }[] = [];
  #quit = false;
  /** When the count-in ends, while there is one. */
  #playAt: number | undefined;

  constructor(view: View, game: Game, status: SessionStatus, options: StageOptions) {
    this.#view = view;
    this.#game = game;
    this.#status = status;
    this.#options = options;
    view.signal.addEventListener("abort", () => this.#leaving.abort(), { signal: this.#leaving.signal });
    this.on("blur", () => void this.#pause());
    this.on("pagehide", () => void this.#pause());
    this.on("contextmenu", (event) => event.preventDefault());
    this.on("keydown", (event) => {
      if (event.key !== "Escape" || this.#resting) return;
      // Otherwise the same key closes the dialog that it opened.
      event.preventDefault();
      void this.#pause();
    });
  }

  set score(score: number) {
    this.#score.textContent = figure(score);
  }

  /** Puts the stage on the screen, with the game's own controls below it. */
  show(heading: string, ...controls: Child[]): void {
    const pause = labelled(
      "Pause",
      button("round", () => void this.#pause(), "❚❚"),
    );
    // A browser makes no click of a finger's tap while another finger is down.
    pause.addEventListener("pointerdown", () => void this.#pause());
    const header = element(
      "header",
      "bar",
      pause,
      div("words", element("h1", "", heading), this.#tag),
      this.#score,
    );
    this.#view.show(`play ${this.#game.name}`, header, div("board", this.canvas), ...controls);
  }

  /** Listens for as long as the stage runs. */
  on<Name extends keyof WindowEventMap>(name: Name, listener: (event: WindowEventMap[Name]) => void): void {
    addEventListener(name, listener, { signal: this.#leaving.signal });
  }

  /** Plays, calling `frame` until it returns false. Tells whether it got there without the player quitting. */
  async run(frame: (time: number) => boolean): Promise<boolean> {
    this.#play();
    try {
      for (let going = true; going && !this.#quit; ) {
        const now = await new Promise<number>(requestAnimationFrame);
        this.#view.signal.throwIfAborted();
        going = this.#step(now, frame);
      }
    } finally {
      this.#leaving.abort();
    }
    return !this.#quit;
  }

  /** Where a pointer is, in the canvas's units. */
  locate(event: PointerEvent): Point {
    const { left, top, width } = this.canvas.getBoundingClientRect();
    return { x: ((event.clientX - left) * WIDTH) / width, y: ((event.clientY - top) * WIDTH) / width };
  }

  /** Adds an effect that fades out. It runs on game time, so it stops in a pause. */
  effect(ms: number, draw: Effect, from = this.#game.time): void {
    this.#effects.push({ from, ms, draw });
  }

  burst({ x, y }: Point, colour: string, sparks: number): void {
    const turn = Math.random();
    this.effect(450, (progress) => {
      for (let spark = 0; spark < sparks; spark++) {
        const angle = turn + (2 * Math.PI * spark) / sparks;
        const reach = 14 + (spark % 2 ? 30 : 46) * Math.sqrt(progress);
        this.disc(
          { x: x + reach * Math.cos(angle), y: y + reach * Math.sin(angle) },
          5 - 4 * progress,
          colour,
        );
      }
    });
  }

  disc({ x, y }: Point, radius: number, fill: string): void {
    this.pen.fillStyle = fill;
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
    this.pen.fill();
  }

  box(x: number, y: number, width: number, height: number, fill: string | CanvasGradient, radius = 0): void {
    this.pen.fillStyle = fill;
    this.pen.beginPath();
    this.pen.roundRect(x, y, width, height, radius);
    this.pen.fill();
  }

  text(words: string, { x, y }: Point, size: number, fill = "#fff"): void {
    Object.assign(this.pen, {
      font: `800 ${size}px system-ui, sans-serif`,
      textAlign: "center",
      textBaseline: "middle",
      fillStyle: fill,
    });
    this.pen.fillText(words, x, y);
  }

  #step(now: number, frame: (time: number) => boolean): boolean {
    if (this.#playAt !== undefined && now >= this.#playAt) {
      this.#playAt = undefined;
      this.#game.play(now);
    }
    this.#game.advance(now);
    const time = this.#game.time;
    this.#clear();
    const going = frame(time);
    this.#tag.textContent = this.#status.tag;
    this.#effects = this.#effects.filter(({ from, ms }) => time < from + ms);
    for (const { from, ms, draw } of this.#effects) {
      this.pen.globalAlpha = Math.min(1, 2 - (2 * (time - from)) / ms);
      if (time >= from) draw((time - from) / ms);
    }
    this.pen.globalAlpha = 1;
    if (this.#playAt !== undefined) {
      const count = Math.min(3, Math.ceil((3 * (this.#playAt - now)) / (this.#options.countInMs ?? 1)));
      this.text(`${count}`, { x: WIDTH / 2, y: 300 }, 96);
    }
    return going;
  }

  /** Also gives the canvas one pixel for each of the screen's, which a zoom or a turn of the phone changes. */
  #clear(): void {
    const width = Math.round(this.canvas.clientWidth * devicePixelRatio);
    if (width !== this.canvas.width) Object.assign(this.canvas, { width, height: (width * HEIGHT) / WIDTH });
    this.pen.setTransform(width / WIDTH, 0, 0, width / WIDTH, 0, 0);
    this.pen.clearRect(0, 0, WIDTH, HEIGHT);
  }

  get #resting(): boolean {
    return this.#game.paused && this.#playAt === undefined;
  }

  #play(): void {
    const { countInMs } = this.#options;
    if (countInMs) this.#playAt = performance.now() + countInMs;
    else this.#game.play();
  }

  async #pause(): Promise<void> {
    if (this.#resting || this.#leaving.signal.aborted) return;
    this.#playAt = undefined;
    this.#game.pause();
    // The menu gives the focus back when it closes, and on the pause button Space would pause rather than shoot.
    this.canvas.closest("section")?.focus({ preventScroll: true });
    const choice = await pauseMenu(this.#view, this.#game.name, this.#status, this.#options.quitting());
    if (choice === "resume") this.#play();
    else if (choice === "quit") this.#quit = true;
    else this.#view.back();
  }
}
