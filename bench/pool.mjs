// Measures the compiler's pool: stalls of the caller's thread, scaling with workers, and memory.
// @ts-check

import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createCompiler } from "loomc";
import { examples, readText } from "../tests/support/files.mjs";
import { compileMany, measurePool, tickGaps } from "./compiles.mjs";
import { printRow } from "./table.mjs";

const COMPILES = 1000;
const MEMORY_ROUNDS = 10;
const WORKER_COUNTS = [0, 1, 2, 4, 8].filter((count) => count <= availableParallelism());

const sources = examples.map(readText);

/** @param {string} label @param {...string} cells */
const print = (label, ...cells) => printRow([22, 13], label, cells);

/** @param {string} host @param {(workers: number) => ReturnType<typeof measurePool>} measure */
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

/** @param {unknown[]} values */
async function measureInPage(values) {
  const paths = ["dist/web/browser/index.js", "bench/compiles.mjs"];
  const [{ createCompiler }, { measurePool }] = await Promise.all(
    paths.map((path) => import(`/${path}`)),
  );
  return measurePool(createCompiler, ...values);
}

async function printMemory() {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const compiler = await createCompiler();
  /** @type {NodeJS.MemoryUsage[]} */
  const usages = [];
  for (let round = 0; round < MEMORY_ROUNDS; round++) {
    await compileMany(compiler, sources, COMPILES);
    collect();
    usages.push(process.memoryUsage());
  }
  await compiler.dispose();
  console.log(`\nMiB in Node after each ${COMPILES} of ${MEMORY_ROUNDS * COMPILES} compiles.`);
  /** @param {"rss" | "heapUsed"} key */
  const cellsOf = (key) => usages.map((usage) => (usage[key] / 2 ** 20).toFixed(0));
  printRow([14, 6], "process", cellsOf("rss"));
  printRow([14, 6], "caller's heap", cellsOf("heapUsed"));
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
