// A row of tabs or of exclusive buttons. It is one stop for Tab, and the arrow keys move within it.

import { element } from "./dom.js";

export class Choice<Key extends string> {
  readonly root: HTMLElement;
  readonly buttons = {} as Record<Key, HTMLButtonElement>;
  readonly #mark: string;

  constructor(
    role: "tab" | "radio",
    label: string,
    options: Record<Key, string>,
    onChoose: (key: Key) => void,
  ) {
    this.#mark = role === "tab" ? "aria-selected" : "aria-checked";
    for (const key of Object.keys(options) as Key[])
      this.buttons[key] = element("button", { role, onclick: () => onChoose(key) }, options[key]);
    const group = { role: role === "tab" ? "tablist" : "radiogroup", ariaLabel: label };
    this.root = element("div", group, ...Object.values<HTMLButtonElement>(this.buttons));
    this.root.onkeydown = (event) => this.#move(event);
  }

  show(chosen: Key): void {
    for (const [key, button] of Object.entries<HTMLButtonElement>(this.buttons)) {
      button.setAttribute(this.#mark, `${key === chosen}`);
      button.tabIndex = key === chosen ? 0 : -1;
    }
  }

  #move(event: KeyboardEvent): void {
    const all = Object.values<HTMLButtonElement>(this.buttons).filter(({ disabled }) => !disabled);
    const at = all.indexOf(event.target as HTMLButtonElement);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    const next = all.at(to % all.length)!;
    next.focus();
    next.click();
  }
}
