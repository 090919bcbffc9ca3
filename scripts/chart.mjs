// Draws docs/performance.svg from the table of shaders in docs/performance.md.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { main, readText, root } from "./steps.mjs";

const PEERS = { JavaScript: "#d9a520", lavapipe: "#3b82c4" };
const [LEFT, TOP, ROW, DECADE] = [120, 48, 20, 190];
const TICKS = [0.3, 1, 3, 10, 30, 100, 300];

/** @param {number} ratio */
const xOf = (ratio) => (LEFT + DECADE * Math.log10(ratio / TICKS[0])).toFixed(1);
/** @param {number | string} x @param {number} y @param {string} words */
const text = (x, y, words, more = "") => `<text x="${x}" y="${y}" ${more}>${words}</text>`;

/**
 * Each shader with how many times as long each peer takes as our two threads.
 * @param {string} page
 */
function readRows(page) {
  /** @param {string} line */
  const cellsOf = (line) => line.split("|").map((cell) => cell.trim().replaceAll("`", ""));
  const table = page.slice(page.indexOf("| Shader |")).split("\n\n")[0];
  const [titles, , ...rows] = table.split("\n").map(cellsOf);
  /** @param {string[]} cells @param {string} title */
  const time = (cells, title) => Number(cells[titles.indexOf(title)]);
  return rows.map((cells) => ({
    name: cells[1],
    ratios: Object.keys(PEERS).map((peer) => time(cells, peer) / time(cells, "2 threads")),
  }));
}

/** @param {string} page */
function drawChart(page) {
  const rows = readRows(page);
  const colors = Object.values(PEERS);
  const bottom = TOP + ROW * rows.length;
  const legend = Object.keys(PEERS).map((peer, i) =>
    text(LEFT + 330 + 110 * i, 20, `● ${peer}`, `fill="${colors[i]}"`),
  );
  const ticks = TICKS.flatMap((tick) => [
    `<path d="M${xOf(tick)} ${TOP - 10}V${bottom}" stroke="#888" opacity="${tick === 1 ? 1 : 0.25}"/>`,
    text(xOf(tick), bottom + 16, `${tick}×`, 'text-anchor="middle"'),
  ]);
  const dots = rows.flatMap(({ name, ratios }, row) => [
    text(LEFT - 8, TOP + ROW * row + 4, name, 'text-anchor="end"'),
    ...ratios.map(
      (ratio, i) =>
        `<circle cx="${xOf(ratio)}" cy="${TOP + ROW * row}" r="5" fill="${colors[i]}"/>`,
    ),
  ]);
  const size = `width="${LEFT + 3 * DECADE + 30}" height="${bottom + 26}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13" fill="#777">`,
    text(LEFT, 20, "How many times as fast loomc is, on two cores, as"),
    ...legend,
    ...ticks,
    ...dots,
    "</svg>\n",
  ].join("\n");
}

await main(import.meta.url, () => {
  const page = readText("docs/performance.md");
  writeFileSync(join(root, "docs/performance.svg"), drawChart(page));
});
