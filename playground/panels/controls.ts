// The controls beside the result: config values, the entry and its arguments.

import type { Entry } from "loomc";
import { type Domain, type Setting, landmarks, powersOfTwo } from "../config.js";
import type { Editor } from "../editor/editor.js";
import { parametersOf } from "../run/inputs.js";
import { type Setup, definitionOf, redefine } from "../run/setup.js";
import type { Store } from "../state/state.js";
import { type Child, byId, dropdown, element, fill, setOptions } from "../ui/dom.js";

/** A slider with more positions than this cannot be aimed. */
const MAXIMUM_POSITIONS = 4096;

/** The value at each position, for sliders that do not move in even steps. */
const sliderStops = new WeakMap<HTMLInputElement, number[]>();

/** Rebuilds a part only if `key` has changed, so that a control in use keeps its focus. */
function rebuild(id: string, key: unknown, make: () => Child[]): void {
  const root = byId(id);
  if (root.dataset.key !== JSON.stringify(key)) fill(root, ...make());
  root.dataset.key = JSON.stringify(key);
}

function row(name: string, title: string, ...controls: Child[]): HTMLElement {
  const words = name.split(/(?<=[._]|^work)/).flatMap((word) => [word, element("wbr")]);
  const label = element("span", { title }, ...words);
  return element("div", { className: "control" }, label, ...controls);
}

function checkbox(name: string, onChange: (checked: boolean) => void): HTMLInputElement {
  const box = element("input", { type: "checkbox", name, ariaLabel: name });
  box.onchange = () => onChange(box.checked);
  return box;
}

function makeSlider(name: string, domain: Domain): HTMLInputElement {
  const { least, most, step } = domain;
  const slider = element("input", { type: "range", name, ariaLabel: name });
  const stride = step || 10 ** Math.floor(Math.log10(most - least) - 2);
  if ((most - least) / stride <= MAXIMUM_POSITIONS)
    return Object.assign(slider, { min: `${least}`, max: `${most}`, step: `${stride}` });
  const stops = landmarks(domain);
  sliderStops.set(slider, stops);
  return Object.assign(slider, { max: `${stops.length - 1}` });
}

function configControls({ symbol, domain }: Setting, set: (value?: string) => void): Child[] {
  const { name, type } = symbol;
  if (type === "i1") return [checkbox(name, (checked) => set(`${checked}`))];
  if (domain.isPowerOfTwo) {
    const list = Object.assign(dropdown(name, set), { name });
    setOptions(list, powersOfTwo(domain).map(String), "");
    return [list];
  }
  const field = element("input", { name, ariaLabel: name, spellcheck: false });
  field.onchange = () => set(field.value.trim() || undefined);
  if (!(domain.most > domain.least && Number.isFinite(domain.most - domain.least))) return [field];
  const slider = makeSlider(name, domain);
  slider.oninput = () =>
    set((field.value = `${sliderStops.get(slider)?.[slider.valueAsNumber] ?? slider.value}`));
  return [field, slider];
}

function showValues(id: string, values: Map<string, string>): void {
  for (const input of byId(id).querySelectorAll<HTMLInputElement>("[name]")) {
    const value = values.get(input.name) ?? "";
    const stops = sliderStops.get(input);
    if (input.type === "checkbox") input.checked = value === "true";
    else if (input !== document.activeElement)
      input.value = stops ? `${stops.findLastIndex((stop) => stop <= Number(value))}` : value;
    // A field that is emptied keeps the focus, and is to show what it has gone back to.
    if (input.type === "text") input.placeholder = value;
    if (stops) input.ariaValueText = value;
  }
}

export function showConfig(store: Store, settings: Setting[], namesTargets: boolean): void {
  const control = (setting: Setting): HTMLElement => {
    const { name, type, where } = setting.symbol;
    const set = (value?: string): void => {
      const others = Object.entries(store.state.config).filter(([key]) => key !== name);
      const all = value === undefined ? others : [...others, [name, value] as const];
      store.update({ config: Object.fromEntries(all) });
    };
    return row(name, [type, ...where].join(", "), ...configControls(setting, set));
  };
  const retarget = checkbox("retarget", (checked) => store.update({ retarget: checked }));
  const key = [namesTargets, settings.map(({ symbol, domain }) => [symbol, domain])];
  rebuild("config", key, () => [
    (settings.length > 0 || namesTargets) && element("h2", {}, "Config"),
    namesTargets && row("retarget", "Set aside the targets that the source names", retarget),
    ...settings.map(control),
  ]);
  const values = new Map(settings.map(({ symbol, value }) => [symbol.name, value]));
  showValues("config", values.set("retarget", `${store.state.retarget}`));
}

export function clearArguments(): void {
  rebuild("arguments", null, () => []);
}

/** A field changes its argument's //> line in the source. */
export function showArguments(
  store: Store,
  editor: Editor,
  setup: Setup,
  entries: Entry[],
  entry: Entry,
): void {
  const parameters = parametersOf(entry);
  const names = entries.map(({ name }) => name);
  rebuild("arguments", [names, parameters], () => {
    const list = dropdown("Entry", (name) => store.update({ entry: name }));
    setOptions(Object.assign(list, { name: "@entry" }), names, entry.name);
    const rows = parameters.map(({ name, type, label = type }) => {
      const field = element("input", { name, ariaLabel: `Argument ${name}`, spellcheck: false });
      field.onchange = () => editor.replace(redefine(store.state.source, name, field.value));
      return row(name, label, field);
    });
    return [element("h2", {}, "Arguments"), names.length > 1 && row("entry", "", list), ...rows];
  });
  const values = new Map(parameters.map((each) => [each.name, definitionOf(setup, each).text]));
  showValues("arguments", values.set("@entry", entry.name));
}
