// Measures of many compiles, which run alike in Node and in a page.
// @ts-check

/** @import { Compiler, createCompiler as create } from "loomc" */

let serial = 0;

/**
 * Takes the sources in turn. Each job differs from all before it, so none is in a cache.
 * @param {Compiler} compiler
 * @param {string[]} sources
 * @param {number} count
 */
export async function compileMany(compiler, sources, count) {
  const jobs = Array.from({ length: count }, (_, i) => ({
    source: sources[i % sources.length],
    filename: `${serial++}.loom`,
  }));
  const failure = (await compiler.compileBatch(jobs)).find(({ ok }) => !ok);
  if (failure)
    throw "error" in failure ? failure.error : new Error(failure.diagnostics[0].rendered);
}

/**
 * Milliseconds between the ticks of a 1 ms timer while `work` runs: the most, and the 99th percentile.
 * @param {() => Promise<unknown>} work
 */
export async function tickGaps(work) {
  /** @type {number[]} */
  const gaps = [];
  let last = performance.now();
  const tick = () => {
    gaps.push(performance.now() - last);
    last = performance.now();
  };
  // Pages slow a timer that sets itself again to 4 ms, unless a message comes between.
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    tick();
    setTimeout(() => port2.postMessage(0), 1);
  };
  port2.postMessage(0);
  await work();
  tick();
  port1.close();
  gaps.sort((a, b) => b - a);
  return { longest: gaps[0], typical: gaps[Math.floor(gaps.length / 100)] };
}

/**
 * The stalls of a new compiler's first compiles, and then the rate of half as many more.
 * @param {typeof create} createCompiler
 * @param {number} workers
 * @param {string[]} sources
 * @param {number} count
 */
export async function measurePool(createCompiler, workers, sources, count) {
  const compiler = await createCompiler({ workers });
  const gaps = await tickGaps(() => compileMany(compiler, sources, count));
  const start = performance.now();
  await compileMany(compiler, sources, count / 2);
  const rate = (1000 * (count / 2)) / (performance.now() - start);
  await compiler.dispose();
  return { ...gaps, rate };
}
