// Checks and times the kernels of examples/. Usage: run.mjs [--unchecked] [NAME...]

import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { createCompiler } from "loomc";
import { createRuntime } from "loomc/runtime";
import { bestTime, checkOutput } from "./measure.mjs";
import { workloads } from "./workloads.mjs";
import { hasYardstick, measureYardstick } from "./yardstick.mjs";

/** Launches that are queued together, and so share one round trip to the worker. */
const BATCH = 2;

const unchecked = process.argv.includes("--unchecked");
const asked = process.argv.slice(2).filter((arg) => arg !== "--unchecked");
const names = asked.length > 0 ? asked : Object.keys(workloads);
if (!names.every((name) => Object.hasOwn(workloads, name))) {
  console.error(`usage: npm run bench -- [--unchecked] [${Object.keys(workloads).join(" | ")}]...`);
  process.exit(2);
}

const compiler = await createCompiler();

async function compile(name) {
  const filename = `${name}.loom`;
  const source = readFileSync(new URL(`../examples/${filename}`, import.meta.url), "utf8");
  const run = () => compiler.compile(source, { target: "wasm:simd128", filename, unchecked });
  const { ok, diagnostics, artifact } = await run();
  if (!ok) throw new Error(diagnostics.map((diagnostic) => diagnostic.rendered).join("\n"));
  return { artifact, time: await bestTime(run) };
}

async function timeKernel(name, artifact, expected, threads) {
  const workload = workloads[name];
  const runtime = await createRuntime({ threads });
  const program = await runtime.load(artifact);
  const values = { ...workload.scalars };
  for (const [key, array] of Object.entries(workload.data()))
    values[key] = runtime.createBuffer(array);
  const launch = () => program.launch(name, values);
  await launch();
  checkOutput(workload, await Object.values(values).at(-1).read(expected.constructor), expected);
  const time = await bestTime(() => Promise.all(Array.from({ length: BATCH }, launch)));
  await runtime.dispose();
  return time / BATCH;
}

async function measure(name) {
  const workload = workloads[name];
  const data = workload.data();
  const baseline = await bestTime(() => workload.baseline(data));
  const expected = Object.values(data).at(-1);
  const { artifact, time } = await compile(name);
  const one = await timeKernel(name, artifact, expected, 1);
  const two = await timeKernel(name, artifact, expected, 2);
  return { compile: time, baseline, one, two, ...(await measureYardstick(name, workload)) };
}

const COLUMNS = [
  { title: "compile", of: (row) => row.compile },
  { title: "js", of: (row) => row.baseline },
  { title: "their js", of: (row) => row.js, isOutside: true },
  { title: "by hand", of: (row) => row.byHand, isOutside: true },
  { title: "1 thread", of: (row) => row.one },
  { title: "2 threads", of: (row) => row.two },
  { title: "js / 1", of: (row) => row.baseline / row.one, isRatio: true },
  { title: "1 / hand", of: (row) => row.one / row.byHand, isRatio: true, isOutside: true },
  { title: "1 / 2", of: (row) => row.one / row.two, isRatio: true },
].filter((column) => hasYardstick || !column.isOutside);

function print(label, cellOf) {
  console.log(label.padEnd(14) + COLUMNS.map((column) => cellOf(column).padStart(10)).join(""));
}

function show({ isRatio }, value) {
  return !value ? "-" : isRatio ? `${value.toFixed(2)}x` : value.toFixed(3);
}

function geometricMean(values) {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

console.log(
  `Best times in ms, bounds checks ${unchecked ? "off" : "on"}. Node ${process.version}, ${cpus()[0]?.model}.`,
);
if (!hasYardstick) console.log("There is no ../shared/yardstick, so its columns are left out.");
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
