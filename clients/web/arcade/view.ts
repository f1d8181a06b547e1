/** The screen, as one flow has it. Once the player has gone elsewhere, drawing throws, and that ends the flow. */

import { UmpireError } from "umpire-web";
import { button, type Child, div, element, fill, labelled, paragraph } from "./dom.js";
import { explain, isWorthRetrying } from "./failure.js";
import { guardTaps } from "./tap_guard.js";

export type Done<Result> = (result: Result) => void;

const SLOW_MS = 3_000;

export class View {
  /** Aborted when the player leaves. Pass it to whatever should stop then. */
  readonly signal: AbortSignal;
  /** Undefined on the home screen. */
  readonly #back: (() => void) | undefined;
  #screen = element("section", "");

  constructor(signal: AbortSignal, back: (() => void) | undefined) {
    this.signal = signal;
    this.#back = back;
  }

  back(): void {
    this.#back?.();
  }

  titleBar(title: string): HTMLElement {
    const back = this.#back && labelled("Back", button("round", this.#back, "←"));
    return element("header", "bar", back, element("h1", "", title));
  }

  /** A way out of a wait, which appears if the wait goes on. By default it leads back, or reloads the first screen. */
  ifSlow(label: string, action = this.#back ?? (() => location.reload())): HTMLElement {
    const notice = div("banner slow", "This is taking longer than usual.", button("", action, label));
    notice.hidden = true;
    setTimeout(() => {
      notice.hidden = false;
    }, SLOW_MS);
    return notice;
  }

  /** Replaces the screen, and any dialog over it. */
  show(name: string, ...children: Child[]): void {
    this.signal.throwIfAborted();
    this.#screen = Object.assign(element("section", name, ...children), { role: "group", tabIndex: -1 });
    document.querySelector("main")?.replaceChildren(this.#screen);
    scrollTo(0, 0);
    (this.#screen.querySelector<HTMLElement>(".primary:enabled") ?? this.#screen).focus({
      preventScroll: true,
    });
    guardTaps();
  }

  /** Brings the screen up to date. The focus stays on the control with the same id. */
  redraw(...children: Child[]): void {
    this.signal.throwIfAborted();
    const fresh = element("section", "", ...children);
    // Replacing a button in the middle of a press would lose the click.
    if (fresh.innerHTML === this.#screen.innerHTML) return;
    const focused = document.activeElement?.id;
    fill(this.#screen, ...children);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  /** Shows a screen until one of its controls calls `done`. */
  ask<Result>(name: string, build: (done: Done<Result>) => Child[]): Promise<Result> {
    return new Promise((done) => this.show(name, ...build(done)));
  }

  /** Lays a dialog over the screen until a button is chosen. The first button is the safe one, and Escape chooses it. */
  dialog<Choice extends string>(
    title: string,
    body: Child[],
    choices: [Choice, ...Choice[]],
  ): Promise<Choice> {
    return new Promise((done) => {
      this.signal.throwIfAborted();
      const buttons = choices.map((choice, index) =>
        button(index === 0 ? "primary" : "", () => choose(choice), choice),
      );
      const box = element("dialog", "", element("h2", "", title), ...body, div("buttons", ...buttons));
      const choose = (choice: Choice) => {
        box.close();
        box.remove();
        guardTaps();
        done(choice);
      };
      box.addEventListener("close", () => {
        if (box.isConnected) choose(choices[0]);
      });
      this.#screen.append(box);
      box.showModal();
      // The focus goes to the first button, which in a long dialog is far down.
      box.scrollTop = 0;
      guardTaps();
    });
  }

  /** Says what is going on until `work` is done. If it fails in a way that may pass, the player can try it again. */
  async busy<Result>(doing: string, work: () => Promise<Result>): Promise<Result> {
    for (;;) {
      this.show(
        "message busy",
        div("hero", "⏳"),
        Object.assign(element("h1", "", doing), { role: "status" }),
        this.ifSlow(this.#back ? "Cancel" : "Reload"),
      );
      try {
        const result = await work();
        this.signal.throwIfAborted();
        return result;
      } catch (error) {
        if (!isWorthRetrying(error)) throw error;
        await new Promise<void>((retry) => this.#showFailure(error, retry));
      }
    }
  }

  /** Shows an error that has ended the flow. */
  fail(error: unknown): void {
    if (!(error instanceof UmpireError)) reportError(error);
    this.#showFailure(error, this.#back ? undefined : () => location.reload());
  }

  #showFailure(error: unknown, retry?: () => void): void {
    const { advice, detail } = explain(error);
    this.show(
      "message failure",
      div("hero", "🚧"),
      element("h1", "", "That didn't work"),
      Object.assign(paragraph(advice), { role: "alert" }),
      detail && element("p", "note detail", detail),
      retry && button("primary", retry, "Try again"),
      this.#back && button(retry ? "" : "primary", this.#back, "Back"),
    );
  }
}
