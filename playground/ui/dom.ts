// Builds elements. Strings only ever become text nodes, so nothing that a user gives is markup.

export type Child = Node | string | false | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = Object.assign(document.createElement(tag), properties);
  fill(node, ...children);
  return node;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

export function byId<Type extends HTMLElement = HTMLElement>(id: string): Type {
  return document.getElementById(id) as Type;
}

/** Each option is its value, or a value and a label. */
export function setOptions(
  select: HTMLSelectElement,
  options: readonly (string | readonly [string, string])[],
  chosen: string,
): void {
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  const key = JSON.stringify(pairs);
  // Replacing the options would close a list that is open.
  if (select.dataset.options !== key)
    fill(select, ...pairs.map(([value, label]) => element("option", { value }, label)));
  select.dataset.options = key;
  if (select.value !== chosen) select.value = chosen;
}

export function dropdown(label: string, onChoose: (value: string) => void): HTMLSelectElement {
  const select = element("select", { ariaLabel: label, onchange: () => onChoose(select.value) });
  return select;
}

export function download(name: string, contents: Uint8Array | string): void {
  const href = URL.createObjectURL(new Blob([contents as BlobPart]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Resolves with the position of the button that closed it. Escape counts as the first. */
export function ask(title: string, body: Child[], buttons: string[]): Promise<number> {
  const row = buttons.map((label, at) => element("button", { value: `${at}` }, label));
  const dialog = element(
    "dialog",
    { ariaLabel: title },
    element("h2", {}, title),
    ...body,
    element("form", { method: "dialog" }, ...row),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(Number(dialog.returnValue));
    };
  });
}

export function notify(message: string): void {
  const notice = byId("notice");
  const dismiss = element("button", { onclick: () => (notice.hidden = true) }, "Dismiss");
  fill(notice, element("span", {}, message), dismiss);
  notice.hidden = false;
}
