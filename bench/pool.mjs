// Measures the compiler's pool: stalls of the caller's thread, scaling with workers, and memory.

import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createCompiler } from "loomc";
import { examples, readText } from "../tests/support/files.mjs";
import { compileMany, measurePool, tickGaps } from "./compiles.mjs";

const COMPILES = 1000;
const MEMORY_ROUNDS = 10;
const WORKER_COUNTS = [0, 1, 2, 4, 8].filter((count) => count <= availableParallelism());

const sources = examples.map(readText);

function print(label, ...cells) {
  console.log(label.padEnd(22) + cells.map((cell) => cell.padStart(13)).join(""));
}

async function printRows(host, measure) {
  let alone;
  for (const workers of WORKER_COUNTS) {
    const { longest, typical, rate } = await measure(workers);
    if (workers === 1) alone = rate;
    const gain = alone ? `${(rate / alone).toFixed(2)}x` : "-";
    print(
      `${host}, workers: ${workers}`,
      longest.toFixed(1),
      typical.toFixed(1),
      rate.toFixed(0),
      gain,
    );
  }
}

async function measureInPage(values) {
  const { createCompiler } = await import("/dist/web/browser/index.js");
  return (await import("/bench/compiles.mjs")).measurePool(createCompiler, ...values);
}

async function printMemory() {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const compiler = await createCompiler();
  const usages = [];
  for (let round = 0; round < MEMORY_ROUNDS; round++) {
    await compileMany(compiler, sources, COMPILES);
    collect();
    usages.push(process.memoryUsage());
  }
  await compiler.dispose();
  console.log(`\nMiB in Node after each ${COMPILES} of ${MEMORY_ROUNDS * COMPILES} compiles.`);
  for (const [label, key] of Object.entries({ process: "rss", "caller's heap": "heapUsed" })) {
    const cells = usages.map((usage) => (usage[key] / 2 ** 20).toFixed(0).padStart(6));
    console.log(label.padEnd(14) + cells.join(""));
  }
}

async function printPageRows() {
  // Loaded late, because its heap would slow the collections that the other measures see.
  const { closeBrowser, openPage, serve } = await import("../tests/support/browser.mjs");
  try {
    const page = await openPage(`${await serve({ isolated: true })}bench/compiles.mjs`);
    await printRows("Chromium", (workers) =>
      page.evaluate(measureInPage, [workers, sources, COMPILES]),
    );
  } finally {
    await closeBrowser();
  }
}

export async function benchmarkPool() {
  await printMemory();
  console.log(
    `\n${COMPILES} compiles of examples/. Gaps are ms between the ticks of a 1 ms timer.`,
  );
  print("", "longest gap", "99% of gaps", "compiles/s", "to 1 worker");
  const idle = await tickGaps(() => sleep(2000));
  print("Node, idle", idle.longest.toFixed(1), idle.typical.toFixed(1));
  await printRows("Node", (workers) => measurePool(createCompiler, workers, sources, COMPILES));
  await printPageRows();
}
