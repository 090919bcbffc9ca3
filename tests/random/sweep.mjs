// Tries many random programs on one target: node tests/random/sweep.mjs loom|wgsl TARGET FIRST COUNT
// A child process runs them, so that a driver that crashes or hangs costs only that seed.

import { fork } from "node:child_process";
import { fileURLToPath } from "node:url";

const PATIENCE_MS = 300_000;

/** A kernel that runs once is not worth V8's optimizing compiler. Ours still is, a little later. */
const CHILD_FLAGS = ["--wasm-tiering-budget=40000000", "--max-semi-space-size=64"];

const [language, target, ...numbers] = process.argv.slice(2);
const [first, count = 1] = numbers.map(Number);
const end = first + count;

/** Stops at the first problem, which may have harmed the driver. */
async function runSeeds() {
  const { check } = await import(`./${language}/check.mjs`);
  for (let seed = first; seed < end; seed++) {
    const problem = await check(target, seed);
    await new Promise((sent) => process.send({ problem }, sent));
    if (problem) break;
  }
  process.exit();
}

/** Gives the first seed from `start` on that did not agree, and why. */
function superviseFrom(start) {
  const words = [language, target, start, end - start];
  const child = fork(fileURLToPath(import.meta.url), words, { execArgv: CHILD_FLAGS });
  const watchdog = setTimeout(() => child.kill("SIGKILL"), PATIENCE_MS);
  let [seed, problem] = [start, undefined];
  child.on("message", (message) => {
    watchdog.refresh();
    ({ problem } = message);
    if (!problem && ++seed % 1000 === 0) console.error(`at seed ${seed}`);
  });
  return new Promise((resolve) =>
    child.on("close", (status, signal) => {
      clearTimeout(watchdog);
      resolve({ seed, problem: problem ?? `the process ended with ${signal ?? status}` });
    }),
  );
}

async function sweep() {
  let failures = 0;
  for (let start = first; start < end;) {
    const { seed, problem } = await superviseFrom(start);
    start = seed + 1;
    if (seed === end) break;
    console.log(`seed ${seed}: ${problem}`);
    failures++;
  }
  console.log(`${language} on ${target}: ${count - failures} agreed, ${failures} failed`);
  process.exitCode = Number(failures > 0);
}

await (process.send ? runSeeds() : sweep());
