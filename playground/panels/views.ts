// Draws numbers as a table, a plot or a picture.

import type { Numbers } from "../run/elements.js";
import { element } from "../ui/dom.js";
import { formatNumber } from "../ui/format.js";

export interface Grid {
  values: Numbers;
  /** Elements in a row, and rows. */
  width: number;
  height: number;
  /** If so, an element is four values. */
  isRgba: boolean;
}

const TABLE_ROWS = 32;
const TABLE_COLUMNS = 4;
const PLOT_POINTS = 1000;
const MAXIMUM_SIDE = 8192;

/** From dark to light, so that order survives in grey. */
const STOPS = [
  [8, 8, 32],
  [72, 24, 112],
  [184, 56, 104],
  [248, 140, 48],
  [252, 248, 180],
];

const PALETTE = new Uint32Array(
  Uint8ClampedArray.from({ length: 4 * 256 }, (_, at) => {
    const place = ((at >> 2) / 256) * (STOPS.length - 1);
    const [low, high] = [0, 1].map((next) => STOPS[Math.floor(place) + next][at & 3] ?? 255);
    return low + (high - low) * (place % 1);
  }).buffer,
);
const NOT_FINITE = 0xff80ff00;

/** Of the finite values. */
function extremes(values: Numbers, from: number, to: number): [number, number] {
  let [least, most] = [Infinity, -Infinity];
  for (let at = from; at < to; at++) {
    const value = Number(values[at]);
    if (value < least && value > -Infinity) least = value;
    if (value > most && value < Infinity) most = value;
  }
  return [least, most];
}

/** Gives the caption. A single row is folded into a square. */
export function drawPicture(canvas: HTMLCanvasElement, grid: Grid): string {
  const count = grid.width * grid.height;
  const isFolded = grid.height === 1 || Math.max(grid.width, grid.height) > MAXIMUM_SIDE;
  const width = isFolded ? Math.ceil(Math.sqrt(count)) : grid.width;
  const image = new ImageData(width, Math.ceil(count / width));
  let caption = "";
  if (grid.isRgba) {
    image.data.set(grid.values as ArrayLike<number>);
  } else {
    const pixels = new Uint32Array(image.data.buffer);
    const [least, most] = extremes(grid.values, 0, count);
    const scale = 255 / (most - least || 1);
    for (let at = 0; at < count; at++)
      pixels[at] = PALETTE[Math.round((Number(grid.values[at]) - least) * scale)] ?? NOT_FINITE;
    if (least <= most)
      caption = `Dark to light: ${formatNumber(least, 3)} to ${formatNumber(most, 3)}.`;
    if (pixels.includes(NOT_FINITE)) caption += " Green is not finite.";
  }
  if (canvas.width !== width || canvas.height !== image.height)
    Object.assign(canvas, { width, height: image.height });
  canvas.classList.toggle("coarse", width < 128);
  canvas.getContext("2d")!.putImageData(image, 0, 0);
  return caption;
}

function shape(tag: string, attributes: Record<string, string>): SVGElement {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

/** Where values outnumber points, each point spans the least and the most of its share. */
export function makePlot({ values, width, isRgba }: Grid, row: number): HTMLElement {
  const count = isRgba ? 4 * width : width;
  const first = row * count;
  const [least, most] = extremes(values, first, first + count);
  const points = Math.min(count, PLOT_POINTS);
  const start = (point: number): number => first + Math.floor((point * count) / points);
  const heightOf = (value: number): number =>
    most > least ? (100 * (most - value)) / (most - least) : 50;
  const line = Array.from({ length: points }, (_, point) =>
    extremes(values, start(point), start(point + 1))
      .filter(Number.isFinite)
      .map((value, side) => `${point + side} ${heightOf(value).toFixed(2)} `)
      .join(""),
  ).join("");
  const svg = shape("svg", { viewBox: `0 0 ${points} 100`, preserveAspectRatio: "none" });
  svg.append(shape("path", { class: "rules", d: `M0 0H${points}M0 50H${points}M0 100H${points}` }));
  if (line) svg.append(shape("polyline", { points: line }));
  const axis = (className: string, marks: number[]): HTMLElement =>
    element("div", { className }, ...marks.map((at) => element("span", {}, formatNumber(at, 3))));
  const levels = least <= most ? [most, (least + most) / 2, least] : [];
  const figure = { className: "plot", role: "img", ariaLabel: `Plot from ${least} to ${most}` };
  return element("div", figure, axis("levels", levels), svg, axis("places", [0, count - 1]));
}

export function makeTable({ values, width, height, isRgba }: Grid, first: number): HTMLElement {
  const end = Math.min(width * height, first + TABLE_ROWS * TABLE_COLUMNS);
  const cell = (at: number): string =>
    isRgba ? [0, 1, 2, 3].map((part) => values[4 * at + part]).join(" ") : formatNumber(values[at]);
  const body = element("tbody");
  for (let start = first; start < end; start += TABLE_COLUMNS) {
    const row = element("tr", {}, element("th", { scope: "row" }, `${start}`));
    for (let at = start; at < Math.min(end, start + TABLE_COLUMNS); at++)
      row.append(element("td", {}, cell(at)));
    body.append(row);
  }
  return element("table", { className: "numbers" }, body);
}
