// Shows each device's time and results side by side, and the largest difference between them.

import { type Numbers, distance } from "../run/elements.js";
import type { Outcome } from "../run/instance.js";
import type { Frame, Reading } from "../run/runner.js";
import { DEVICES } from "../state/state.js";
import { byId, element, fill } from "../ui/dom.js";
import { formatNumber, formatTime } from "../ui/format.js";

/** Figures that change with every frame cannot be read. */
const REFRESH_MILLISECONDS = 400;

let shownAt = 0;

function valuesOf({ buffers, results }: Outcome): Map<string, Numbers> {
  const numbers = results.flat().map((value) => (typeof value === "boolean" ? +value : value));
  return new Map([...buffers, ["the result", numbers]]);
}

function describeDifference({ inputs }: Frame, first: Outcome, second: Outcome): [string, string] {
  const others = valuesOf(second);
  let [largest, place] = [0, "all values agree"];
  for (const [name, values] of valuesOf(first)) {
    const other = others.get(name)!;
    const channels = inputs.find((input) => input.name === name)?.type === "rgba" ? 4 : 1;
    for (let at = 0; at < values.length; at++) {
      const gap = distance(values[at], other[at]);
      if (gap > largest) [largest, place] = [gap, `at ${name}[${Math.floor(at / channels)}]`];
    }
  }
  return [formatNumber(largest, 3), place];
}

function card(id: string, title: string, figure: string, ...notes: string[]): HTMLElement {
  const lines = notes.map((note) => element("span", { className: "note", title: note }, note));
  const parts = [element("h2", {}, title), element("b", {}, figure), ...lines];
  return element("div", { id, className: "card" }, ...parts);
}

function deviceCard(reading: Reading): HTMLElement {
  const [id, title] = [`time-${reading.kind}`, DEVICES[reading.kind]];
  if ("error" in reading) return card(id, title, "failed");
  const { threads, device } = reading.runtime;
  const { milliseconds, results } = reading.outcome;
  const info = device?.adapterInfo;
  const hardware = device
    ? info?.description || info?.architecture || info?.vendor || "GPU"
    : `${threads} ${threads === 1 ? "thread" : "threads"}`;
  const returned = results.length > 0 ? [`returns ${results.join(", ")}`] : [];
  return card(id, title, formatTime(milliseconds), hardware, ...returned);
}

export function showTimes(frame: Frame): void {
  const { number, readings } = frame;
  const errors = readings.flatMap((reading) => ("error" in reading ? reading.error : []));
  const outcomes = readings.flatMap((reading) => ("outcome" in reading ? reading.outcome : []));
  const isDue = number <= 1 || performance.now() - shownAt > REFRESH_MILLISECONDS;
  if (!isDue && errors.length === 0) return;
  shownAt = performance.now();
  const [first, second] = outcomes;
  fill(
    byId("times"),
    ...readings.map(deviceCard),
    second && card("difference", "Largest difference", ...describeDifference(frame, first, second)),
    // With no outcome at all, the error takes the buffer's place.
    first && errors.length > 0 && element("pre", { className: "error" }, errors[0]),
  );
}
