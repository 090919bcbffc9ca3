// Measures how long the compiler takes to refuse input past each limit, and in how much memory.

import assert from "node:assert/strict";
import { CASES } from "../tests/limits/cases.mjs";
import { watchedCompiler } from "../tests/support/watched.mjs";
import { printTable } from "./table.mjs";

const COLUMNS = [
  { title: "time", of: (row) => row.time },
  { title: "MiB", of: (row) => row.peak },
];

/** In a new instance, since growing its memory is part of the cost. */
async function measure(wanted) {
  const { action, code, targets, above } = CASES.find(({ name }) => name === wanted);
  const { source, ...options } = above().options;
  const { compiler, peakMib } = await watchedCompiler();
  const start = performance.now();
  const { diagnostics } = await compiler[action](source, { ...options, target: targets[0] });
  const row = { time: performance.now() - start, peak: peakMib() };
  assert.equal(diagnostics[0].code, code);
  await compiler.dispose();
  return row;
}

export async function benchmarkLimits() {
  const names = CASES.map(({ name }) => name);
  await printTable("One refusal of input past each limit.", COLUMNS, names, measure);
}
