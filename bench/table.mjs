// Prints a row of times and ratios for each kernel.
// @ts-check

import { hasYardstick } from "./yardstick.mjs";

/** @typedef {Record<string, number>} Row */
/** @typedef {(name: string) => boolean} IsWanted */

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number} of
 * @property {boolean} [isRatio]
 * @property {boolean} [needsYardstick]
 */

const MEAN = "geometric mean";

/** @param {Column} column @param {number} value */
function show({ isRatio }, value) {
  return !value ? "-" : isRatio ? `${value.toFixed(2)}x` : value.toFixed(3);
}

/** @param {number[]} values */
function geometricMean(values) {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/**
 * Prints a label and cells, which have these widths.
 * @type {(widths: [number, number], label: string, cells: string[]) => void}
 */
export const printRow = ([labelWidth, cellWidth], label, cells) =>
  console.log(label.padEnd(labelWidth) + cells.map((cell) => cell.padStart(cellWidth)).join(""));

/**
 * @param {string} title
 * @param {Column[]} allColumns
 * @param {string[]} names
 * @param {(name: string) => Row | Promise<Row>} measure
 */
export async function printTable(title, allColumns, names, measure) {
  if (names.length === 0) return;
  console.log(`\n${title}`);
  const columns = allColumns.filter((column) => hasYardstick || !column.needsYardstick);
  const width = Math.max(...[MEAN, ...names].map((name) => name.length));
  /** @param {string} label @param {(column: Column) => string} cellOf */
  const print = (label, cellOf) => printRow([width, 10], label, columns.map(cellOf));
  print("", (column) => column.title);
  /** @type {Row[]} */
  const rows = [];
  for (const name of names) {
    try {
      const row = await measure(name);
      rows.push(row);
      print(name, (column) => show(column, column.of(row)));
    } catch (error) {
      console.log(`${name} failed: ${error instanceof Error ? error.message : error}`);
      process.exitCode = 1;
    }
  }
  print(MEAN, (column) =>
    column.isRatio ? show(column, geometricMean(rows.map(column.of).filter(Boolean))) : "",
  );
}
