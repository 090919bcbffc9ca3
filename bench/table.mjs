// Prints a row of times and ratios for each kernel.

import { hasYardstick } from "./yardstick.mjs";

const MEAN = "geometric mean";

function show({ isRatio }, value) {
  return !value ? "-" : isRatio ? `${value.toFixed(2)}x` : value.toFixed(3);
}

function geometricMean(values) {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/** A column is `{ title, of(row), isRatio, isOutside }`, and `measure(name)` gives a row. */
export async function printTable(title, allColumns, names, measure) {
  if (names.length === 0) return;
  console.log(`\n${title}`);
  const columns = allColumns.filter((column) => hasYardstick || !column.isOutside);
  const width = Math.max(...[MEAN, ...names].map((name) => name.length));
  const print = (label, cellOf) =>
    console.log(
      label.padEnd(width) + columns.map((column) => cellOf(column).padStart(10)).join(""),
    );
  print("", (column) => column.title);
  const rows = [];
  for (const name of names) {
    try {
      const row = await measure(name);
      rows.push(row);
      print(name, (column) => show(column, column.of(row)));
    } catch (error) {
      console.log(`${name} failed: ${error.message}`);
      process.exitCode = 1;
    }
  }
  print(MEAN, (column) =>
    column.isRatio ? show(column, geometricMean(rows.map(column.of).filter(Boolean))) : "",
  );
}
