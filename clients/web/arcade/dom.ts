/** Elements and buttons. Strings become text nodes, so nobody's name is ever read as HTML. */

export type Child = Node | string | false | null | undefined;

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

export function paragraph(...children: Child[]): HTMLElement {
  return element("p", "", ...children);
}

export function note(...children: Child[]): HTMLElement {
  return element("p", "note", ...children);
}

/** Gives a control an id, by which it keeps the focus when its screen is redrawn. */
export function identified<Control extends HTMLElement>(id: string, control: Control): Control {
  control.id = id;
  return control;
}
