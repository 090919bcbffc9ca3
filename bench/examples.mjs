// Checks and times the kernels of examples/ on each kind of target.
// @ts-check

import { existsSync, readFileSync } from "node:fs";
import { createCompiler, profileFromWebGpu } from "loomc";
import { createRuntime } from "loomc/runtime";
import { useLavapipe } from "../scripts/toolchain.mjs";
import { BATCH, bestTime, checkOutput, classOf, outputOf, succeeded } from "./measure.mjs";
import { printTable } from "./table.mjs";
import { workloads } from "./workloads.mjs";
import { measureYardstick, prepareYardstickShader } from "./yardstick.mjs";

/** @import { Artifact, CompileOptions, Runtime } from "loomc" */
/** @import { Numbers } from "./measure.mjs" */
/** @import { Column, IsWanted } from "./table.mjs" */

const compiler = await createCompiler({ cacheBytes: 0 });
const unchecked = process.argv.includes("--unchecked");
const NAMES = Object.keys(workloads);

/** @param {string} name @param {CompileOptions} options */
async function compile(name, options) {
  const filename = `${name}.loom`;
  const source = readFileSync(new URL(`../examples/${filename}`, import.meta.url), "utf8");
  const run = () => compiler.compile(source, { ...options, filename, unchecked });
  const { artifact } = succeeded(await run());
  return { artifact, time: await bestTime(run) };
}

/** @param {string} name */
function expectedOf(name) {
  const data = workloads[name].data();
  workloads[name].baseline(data);
  return outputOf(data);
}

/**
 * Checks one launch, and gives a function that runs a batch of them.
 * @param {Runtime} runtime
 * @param {string} name
 * @param {Artifact} artifact
 * @param {Numbers} expected
 */
async function prepareKernel(runtime, name, artifact, expected) {
  const workload = workloads[name];
  const program = await runtime.load(artifact);
  const arrays = Object.entries(workload.data());
  const buffers = Object.fromEntries(
    arrays.map(([key, array]) => [key, runtime.createBuffer(array)]),
  );
  const values = { ...workload.scalars, ...buffers };
  const launch = () => program.launch(name, values);
  await launch();
  checkOutput(workload, await outputOf(buffers).read(classOf(expected)), expected);
  return () => Promise.all(Array.from({ length: BATCH }, launch));
}

/**
 * @param {string} name
 * @param {Artifact} artifact
 * @param {Numbers} expected
 * @param {number} threads
 */
async function timeOnCpu(name, artifact, expected, threads) {
  const runtime = await createRuntime({ threads });
  const time = await bestTime(await prepareKernel(runtime, name, artifact, expected));
  await runtime.dispose();
  return time / BATCH;
}

/** @param {string} name */
async function measureCpu(name) {
  const workload = workloads[name];
  const data = workload.data();
  const baseline = await bestTime(() => workload.baseline(data));
  const expected = outputOf(data);
  const { artifact, time } = await compile(name, { target: "wasm:simd128" });
  const one = await timeOnCpu(name, artifact, expected, 1);
  const two = await timeOnCpu(name, artifact, expected, 2);
  return { compile: time, baseline, one, two, ...(await measureYardstick(name, workload)) };
}

/** @param {string} name */
async function measureNative(name) {
  const { timeNatively } = await import("./native.mjs");
  const workload = workloads[name];
  const expected = expectedOf(name);
  const { artifact, time } = await compile(name, { target: "llvm:host" });
  const wasm = await compile(name, { target: "wasm:simd128" });
  return {
    compile: time,
    wasm: await timeOnCpu(name, wasm.artifact, expected, 1),
    ...timeNatively(artifact, workload, expected),
  };
}

/**
 * The two take turns, so that a busy spell of the machine does not fall on one alone.
 * @param {Runtime} runtime
 * @param {string} name
 */
async function measureGpu(runtime, name) {
  const workload = workloads[name];
  const expected = expectedOf(name);
  const profile = runtime.device && profileFromWebGpu(runtime.device);
  const { artifact, time } = await compile(name, { target: "wgsl:webgpu", profile });
  const ours = await prepareKernel(runtime, name, artifact, expected);
  const byHand = await prepareYardstickShader(runtime, name, workload, expected);
  const row = { compile: time, ours: Infinity, byHand: byHand ? Infinity : NaN };
  for (let turn = 0; turn < 3; turn++) {
    row.ours = Math.min(row.ours, (await bestTime(ours)) / BATCH);
    if (byHand) row.byHand = Math.min(row.byHand, (await bestTime(byHand)) / BATCH);
  }
  return row;
}

export async function createGpuRuntime() {
  if (!existsSync("/dev/dri") && !process.env.VK_ICD_FILENAMES) await useLavapipe();
  return createRuntime({ device: "gpu" });
}

/** @type {Column[]} */
const CPU_COLUMNS = [
  { title: "compile", of: (row) => row.compile },
  { title: "js", of: (row) => row.baseline },
  { title: "their js", of: (row) => row.js, needsYardstick: true },
  { title: "by hand", of: (row) => row.byHand, needsYardstick: true },
  { title: "1 thread", of: (row) => row.one },
  { title: "2 threads", of: (row) => row.two },
  { title: "js / 1", of: (row) => row.baseline / row.one, isRatio: true },
  { title: "1 / hand", of: (row) => row.one / row.byHand, isRatio: true, needsYardstick: true },
  { title: "1 / 2", of: (row) => row.one / row.two, isRatio: true },
];

/** @type {Column[]} */
const NATIVE_COLUMNS = [
  { title: "compile", of: (row) => row.compile },
  { title: "wasm", of: (row) => row.wasm },
  { title: "any cpu", of: (row) => row.portable },
  { title: "native", of: (row) => row.native },
  { title: "wasm / n", of: (row) => row.wasm / row.native, isRatio: true },
];

/** @type {Column[]} */
const GPU_COLUMNS = [
  { title: "compile", of: (row) => row.compile },
  { title: "by hand", of: (row) => row.byHand, needsYardstick: true },
  { title: "wgsl", of: (row) => row.ours },
  { title: "/ hand", of: (row) => row.ours / row.byHand, isRatio: true, needsYardstick: true },
];

/** @param {IsWanted} isWanted */
export async function benchmarkCpu(isWanted) {
  const title = `examples/ on wasm:simd128, bounds checks ${unchecked ? "off" : "on"}.`;
  await printTable(title, CPU_COLUMNS, NAMES.filter(isWanted), measureCpu);
}

/** @param {IsWanted} isWanted */
export async function benchmarkNative(isWanted) {
  const title = "llvm:host on one thread, by clang -O2 for any CPU of this kind and for this one.";
  await printTable(title, NATIVE_COLUMNS, NAMES.filter(isWanted), measureNative);
}

/** @param {IsWanted} isWanted */
export async function benchmarkGpu(isWanted) {
  const runtime = await createGpuRuntime();
  await printTable(`${runtime.reason}.`, GPU_COLUMNS, NAMES.filter(isWanted), (name) =>
    measureGpu(runtime, name),
  );
  await runtime.dispose();
}
