// Runs a soak in Node, and prints lines of JSON: samples of memory, and then the counts and the faults.
// Usage: node --expose-gc tests/soak/run.mjs. docs/test-suite.md lists its variables.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { MessageChannel, Worker } from "node:worker_threads";
import { createCompiler } from "loomc";
import { createRuntime } from "loomc/runtime";
import { create as createGpu } from "loomc/webgpu";
import { crampedModule } from "../support/cramped.mjs";
import { readText } from "../support/files.mjs";
import { PATIENCE_MS, Soak } from "./soak.mjs";
import { sleep } from "./steps.mjs";
import { track } from "./tracked.mjs";

const {
  SOAK_SEED = 1,
  SOAK_ROUNDS = 6,
  SOAK_MINUTES,
  SOAK_LOAD = Infinity,
  SOAK_PLANT,
} = process.env;

/** By how much the least of each measure may rise from the middle third of a run to the last. */
const MOST_GROWTH = { rss: 64, heap: 1, workerHeap: 1, wasm: 8, threads: 4 };

const MEBIBYTE = 2 ** 20;

/** A long run collects garbage less often, as an app would. */
const ROUNDS_A_SAMPLE = SOAK_MINUTES ? 10 : 1;

const leaked = [];

/** Faults for the soak to notice: leaks, a changed byte, and in the last round a lost job. */
function plant(worker, isQuiet) {
  worker.on("message", (answer) => {
    leaked.push(new Array(1024).fill(0.5));
    const code = answer?.value?.outputs?.[0];
    if (isQuiet && code?.length > 20 && samples.length === 0) code[20]++;
    if (isQuiet && samples.length === SOAK_ROUNDS - 1) worker.postMessage = worker.ref = () => {};
  });
}

function startWorker(script, workers, isSteady) {
  const { port1, port2: gauge } = isSteady ? new MessageChannel() : {};
  const options = {
    workerData: { script, gauge, leaks: SOAK_PLANT },
    transferList: gauge && [gauge],
  };
  const worker = new Worker(new URL("node-worker.mjs", import.meta.url), {
    ...options,
    execArgv: [],
  });
  const record = { script, gauge: port1, kill: () => worker.terminate() };
  // A runtime's helpers never return to their event loop, so they cannot be asked.
  record.onPost = (message) => message.thread > 0 && delete record.gauge;
  worker.on("exit", track(worker, [workers, host.workers], record));
  // The first is that of the compiler whose results the others are compared with.
  if (SOAK_PLANT) plant(worker, host.workers.size === 1);
  return worker;
}

const host = {
  createCompiler,
  createRuntime,
  createGpu,
  startWorker,
  workers: new Set(),
  crampedModule: crampedModule(readFileSync(new URL(import.meta.resolve("loomc/loomc.wasm"))), 8),
  spin: readText("tests/runtime/spin.loom"),
  sharesMemory: true,
  collect: async () => globalThis.gc(),
};

/** In MiB. The workers that count are those of the steady subjects. */
async function measure() {
  // Finalizers run between the two.
  await host
    .collect()
    .then(() => sleep(5))
    .then(host.collect);
  const gauges = [...host.workers].flatMap(({ gauge }) => gauge ?? []);
  const held = await Promise.all(
    gauges.map((gauge) => (gauge.postMessage(0), once(gauge, "message"))),
  );
  const total = (name) => held.reduce((sum, [each]) => sum + each[name], 0);
  const { rss, heapUsed } = process.memoryUsage();
  const bytes = { rss, heap: heapUsed, workerHeap: total("heap"), wasm: total("wasm") };
  const sizes = Object.entries(bytes).map(([name, size]) => [name, +(size / MEBIBYTE).toFixed(2)]);
  return { ...Object.fromEntries(sizes), threads: host.workers.size };
}

function checkGrowth() {
  const third = Math.floor(samples.length / 3);
  if (third === 0) return ledger.fault("there are too few samples to show growth");
  for (const [name, most] of Object.entries(MOST_GROWTH)) {
    const least = (part) => Math.min(...part.map((sample) => sample[name]));
    const [before, after] = [samples.slice(third, 2 * third), samples.slice(-third)].map(least);
    if (after > before + most) ledger.fault(`${name} grew from ${before} to ${after}`);
  }
}

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return Math.round((user + system) / 1e5) / 10;
}

function report() {
  checkGrowth();
  const { counts, faults } = ledger.close();
  const line = `${JSON.stringify({ cpuSeconds: cpuSeconds(), counts, faults })}\n`;
  process.stdout.write(line, () => process.exit(faults.length > 0 ? 1 : 0));
}

const samples = [];
const soak = new Soak(host, Number(SOAK_SEED));
const { ledger } = soak;
const watchdog = setTimeout(() => (ledger.fault("a round stalled"), report()), PATIENCE_MS).unref();
// Pending work keeps Node running, so it ends early only if a promise is lost.
process.once("beforeExit", () => (ledger.fault("Node had nothing left to wait for"), report()));
process.on("unhandledRejection", (error) => ledger.fault(`unhandled: ${error?.stack}`));
process.on("uncaughtException", (error) => ledger.fault(`uncaught: ${error?.stack}`));
process.on("warning", ({ message }) => ledger.fault(`warning: ${message}`));

const isOver = () =>
  SOAK_MINUTES ? process.uptime() >= 60 * SOAK_MINUTES : samples.length >= SOAK_ROUNDS;
for (let round = 1; !isOver(); round++) {
  await soak.round();
  if (round % ROUNDS_A_SAMPLE === 0) {
    samples.push(await measure());
    const time = { second: Math.round(process.uptime()), cpuSeconds: cpuSeconds() };
    console.log(JSON.stringify({ ...time, ...samples.at(-1), faults: ledger.faults.length }));
  }
  await sleep(1000 * Math.max(cpuSeconds() / SOAK_LOAD - process.uptime(), 0));
  watchdog.refresh();
}
await soak.finish();
report();
