/** Screens, dialogs and buttons. Strings become text nodes, so nobody's name is ever read as HTML. */

export type Child = Node | string | false | null | undefined;
export type Done<Result> = (result: Result) => void;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = className;
  fill(made, ...children);
  return made;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

export function div(className: string, ...children: Child[]): HTMLElement {
  return element("div", className, ...children);
}

/** With no action, the button is disabled. */
export function button(
  className: string,
  action: (() => void) | false,
  ...children: Child[]
): HTMLButtonElement {
  const made = element("button", className, ...children);
  made.disabled = !action;
  if (action) made.addEventListener("click", () => action());
  return made;
}

/** Names a control that shows only a symbol. */
export function labelled<Control extends HTMLElement>(label: string, control: Control): Control {
  control.setAttribute("aria-label", label);
  return control;
}

/** Labelled figures, one a line. */
export function facts(rows: Record<string, string | false>): HTMLElement {
  const lines = Object.entries(rows).filter(([, value]) => value);
  return element(
    "dl",
    "facts",
    ...lines.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]),
  );
}

export function titleBar(title: string, back: () => void): HTMLElement {
  return element("header", "bar", labelled("Back", button("round", back, "←")), element("h1", "", title));
}

/** Replaces the screen. */
export function show(name: string, ...children: Child[]): void {
  const screen = element("section", name, ...children);
  document.querySelector("main")?.replaceChildren(screen);
  screen.querySelector<HTMLElement>(".primary:enabled")?.focus({ preventScroll: true });
}

/** Shows a screen until one of its controls calls `done`. */
export function screen<Result>(name: string, build: (done: Done<Result>) => Child[]): Promise<Result> {
  return new Promise((done) => show(name, ...build(done)));
}

/** Lays a dialog over the screen until one of its buttons is chosen. The first that is enabled has the focus. */
export function dialog<Choice extends string>(
  title: string,
  body: Child[],
  choices: Record<Choice, boolean>,
  onEscape?: NoInfer<Choice>,
): Promise<Choice> {
  return new Promise((done) => {
    const offered = (Object.keys(choices) as Choice[]).filter((choice) => choices[choice]);
    const buttons = offered.map((choice, index) =>
      button(index === 0 ? "primary" : "", () => box.close(choice), choice),
    );
    const box = element("dialog", "", element("h2", "", title), ...body, div("buttons", ...buttons));
    box.addEventListener("close", () => {
      // Escape closes it with no value.
      const choice = (box.returnValue as Choice) || onEscape;
      if (!choice) return box.showModal();
      box.remove();
      done(choice);
    });
    document.body.append(box);
    box.showModal();
  });
}

export const figure = (value: number): string => value.toLocaleString("en");
export const dollars = (cents: number): string =>
  (cents / 100).toLocaleString("en", { style: "currency", currency: "USD" });
export const stars = (count: number): string => "★".repeat(count) + "☆".repeat(3 - count);

/** `snack-time` as `Snack Time`. */
export function title(name: string): string {
  return name.replace(/[-_]/g, " ").replace(/\b\w/g, (letter) => letter.toUpperCase());
}
