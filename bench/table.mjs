// Prints a row of times and ratios for each kernel.

import { hasYardstick } from "./yardstick.mjs";

function show({ isRatio }, value) {
  return !value ? "-" : isRatio ? `${value.toFixed(2)}x` : value.toFixed(3);
}

function geometricMean(values) {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/** A column is `{ title, of(row), isRatio, isOutside }`, and `measure(name)` gives a row. */
export async function printTable(allColumns, names, measure) {
  const columns = allColumns.filter((column) => hasYardstick || !column.isOutside);
  const print = (label, cellOf) =>
    console.log(label.padEnd(14) + columns.map((column) => cellOf(column).padStart(10)).join(""));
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
  print("geometric mean", (column) =>
    column.isRatio ? show(column, geometricMean(rows.map(column.of).filter(Boolean))) : "",
  );
}
