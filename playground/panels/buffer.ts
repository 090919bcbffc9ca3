// Shows one buffer of the latest frame, in the view that the user or the source has chosen.

import { distance } from "../run/elements.js";
import type { BufferInput } from "../run/inputs.js";
import type { Frame } from "../run/runner.js";
import { DEVICES, type Store, VIEWS, type View } from "../state/state.js";
import { Choice } from "../ui/choice.js";
import { byId, dropdown, element, fill, setOptions } from "../ui/dom.js";
import { type Grid, drawPicture, makePlot, makeTable } from "./views.js";

function largest(a: ArrayLike<number>, pixel: number): number {
  return Math.max(a[4 * pixel], a[4 * pixel + 1], a[4 * pixel + 2], a[4 * pixel + 3]);
}

export class BufferPanel {
  readonly #name = dropdown("Buffer", (buffer) => this.store.update({ buffer, view: "" }));
  readonly #origin = dropdown("Values from", () => this.#draw());
  readonly #views = new Choice("radio", "View", VIEWS, (view) => this.store.update({ view }));
  readonly #place = element("input", { type: "number", min: "0", value: "0" });
  readonly #placeName = element("span");
  readonly #placeLabel = element("label", { className: "note" }, this.#placeName, this.#place);
  readonly #caption = element("span", { className: "note grow" });
  readonly #bar = element("div", { className: "bar", hidden: true });
  readonly #foot = element("div", { className: "bar foot", hidden: true });
  readonly #canvas = element("canvas", { role: "img", ariaLabel: "The buffer as a picture" });
  readonly #stage = element("div", { id: "stage", tabIndex: 0 });
  #frame?: Frame;

  constructor(readonly store: Store) {
    fill(this.#bar, this.#name, this.#views.root);
    fill(this.#foot, this.#origin, this.#caption, this.#placeLabel);
    fill(byId("buffer"), this.#bar, this.#stage, this.#foot);
    this.#place.oninput = () => this.#draw();
    store.watch(["buffer", "view"], () => {
      this.#place.value = "0";
      this.#draw();
    });
    store.watch(["pane"], () => this.#draw());
  }

  show(frame: Frame): void {
    this.#frame = frame;
    this.#draw();
  }

  showMessage(text: string, className = "note"): void {
    this.#frame = undefined;
    this.#bar.hidden = this.#foot.hidden = true;
    fill(this.#stage, element("pre", { className }, text));
  }

  #draw(): void {
    if (!this.#frame || this.store.state.pane !== "result") return;
    const { inputs, readings } = this.#frame;
    const input =
      inputs.find(({ name }) => name === this.store.state.buffer) ??
      inputs.findLast(({ view }) => view) ??
      inputs.at(-1);
    const grid = input && this.#gridOf(this.#frame, input);
    if (!grid) {
      const errors = new Set(readings.flatMap((each) => ("error" in each ? each.error : [])));
      if (errors.size > 0) this.showMessage([...errors].join("\n"), "error");
      else this.showMessage("This entry has no buffers.");
      return;
    }
    const labels = inputs.map(({ name, type, shape }): [string, string] => [
      name,
      `${name}: ${type}[${shape.join(", ")}]`,
    ]);
    setOptions(this.#name, labels, input.name);
    this.#bar.hidden = false;
    this.#present(grid, this.store.state.view || input.view || (grid.isRgba ? "picture" : "table"));
  }

  #gridOf({ readings }: Frame, { name, type, shape }: BufferInput): Grid | undefined {
    const good = readings.filter((reading) => "outcome" in reading);
    if (good.length === 0) return undefined;
    const origins = good.map(({ kind }) => DEVICES[kind]);
    if (good.length > 1) origins.push("Difference");
    const chosen = Math.max(origins.indexOf(this.#origin.value), 0);
    setOptions(this.#origin, origins, origins[chosen]);
    this.#origin.hidden = good.length === 1;
    const all = good.map(({ outcome }) => outcome.buffers.get(name)!);
    const width = shape.at(-1)!;
    const height = shape.reduce((product, extent) => product * extent) / width;
    const isRgba = type === "rgba";
    if (all[chosen]) return { values: all[chosen], width, height, isRgba };
    const gaps = new Float64Array(all[0].length).map((_, at) => distance(all[0][at], all[1][at]));
    const values = isRgba ? new Uint8Array(width * height).map((_, at) => largest(gaps, at)) : gaps;
    return { values, width, height, isRgba: false };
  }

  #present(grid: Grid, view: View): void {
    const places = { picture: 1, plot: grid.height, table: grid.width * grid.height }[view];
    const place = Math.min(Math.max(Math.floor(this.#place.valueAsNumber) || 0, 0), places - 1);
    this.#views.show(view);
    this.#place.max = `${places - 1}`;
    this.#placeName.textContent = view === "plot" ? "Row" : "From";
    this.#placeLabel.hidden = places === 1;
    this.#caption.textContent = view === "picture" ? drawPicture(this.#canvas, grid) : "";
    this.#foot.hidden = this.#origin.hidden && places === 1 && !this.#caption.textContent;
    if (view !== "picture")
      fill(this.#stage, (view === "plot" ? makePlot : makeTable)(grid, place));
    else if (!this.#canvas.isConnected) fill(this.#stage, this.#canvas);
  }
}
