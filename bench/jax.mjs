// Checks and times jax-js's WebGPU kernels on loomc/webgpu, beside its own wasm backend.
// @ts-check

import { install } from "loomc/webgpu";
import { Random } from "../tests/support/numbers.mjs";
import { bestTimes, checkOutput } from "./measure.mjs";
import { printTable } from "./table.mjs";

/** @import { Numbers, Tolerance } from "./measure.mjs" */
/** @import { Column, IsWanted } from "./table.mjs" */

// The library looks for WebGPU as it loads.
await install({ force: true });
const { blockUntilReady, init, jit, nn, numpy: np } = await import("@jax-js/jax");

const SIDE = 512;
const ROW = 1024;

/** @param {Float32Array} a @param {Float32Array} b */
function matmul(a, b) {
  const sums = new Float64Array(SIDE * SIDE);
  for (let row = 0; row < sums.length; row += SIDE)
    for (let k = 0; k < SIDE; k++)
      for (let j = 0; j < SIDE; j++) sums[row + j] += a[row + k] * b[k * SIDE + j];
  return sums;
}

/** @param {Float32Array} x */
function softmax(x) {
  const powers = Float64Array.from(x, Math.exp);
  const sums = new Float64Array(x.length / ROW);
  powers.forEach((power, i) => (sums[Math.floor(i / ROW)] += power));
  return powers.map((power, i) => power / sums[Math.floor(i / ROW)]);
}

/**
 * @typedef {object} Computation
 * @property {number[]} shape Of each input.
 * @property {(...inputs: import("@jax-js/jax").Array[]) => import("@jax-js/jax").Array} jax
 * @property {(...inputs: Float32Array[]) => Numbers} js Its oracle.
 */

/** @type {Record<string, Computation & Tolerance>} */
const WORKLOADS = {
  matmul_512: { shape: [SIDE, SIDE], jax: (a, b) => np.matmul(a, b), js: matmul, atol: 1e-3 },
  softmax_rows: { shape: [ROW, ROW], jax: (x) => nn.softmax(x), js: softmax, rtol: 1e-3 },
  elementwise: {
    shape: [ROW * ROW],
    jax: (x, y) => np.maximum(x.ref.mul(y.ref).add(0.5), 0).mul(np.exp(x)).sub(y),
    js: (x, y) => x.map((_, i) => Math.max(x[i] * y[i] + 0.5, 0) * Math.exp(x[i]) - y[i]),
    atol: 1e-4,
  },
};

/**
 * Checks one run, and gives a function that does another.
 * @param {Computation & Tolerance} workload
 * @param {"wasm" | "webgpu"} device
 * @param {Float32Array<ArrayBuffer>[]} inputs
 * @param {Numbers} expected
 */
async function prepare(workload, device, inputs, expected) {
  const arrays = inputs.map((input) => np.array(input, { shape: workload.shape, device }));
  const compiled = jit(workload.jax);
  const start = () => compiled(...arrays.map((array) => array.ref));
  checkOutput(workload, await start().data(), expected);
  return async () => (await blockUntilReady(start())).dispose();
}

/** @param {string} name */
async function measure(name) {
  const workload = WORKLOADS[name];
  const count = workload.shape.reduce((a, b) => a * b);
  const inputs = Array.from({ length: workload.js.length }, (_, i) => new Random(i).floats(count));
  const expected = workload.js(...inputs);
  const [wasm, ours] = await bestTimes([
    await prepare(workload, "wasm", inputs, expected),
    await prepare(workload, "webgpu", inputs, expected),
  ]);
  return { wasm, ours };
}

/** @type {Column[]} */
const COLUMNS = [
  { title: "its wasm", of: (row) => row.wasm },
  { title: "loomc", of: (row) => row.ours },
  { title: "/ wasm", of: (row) => row.ours / row.wasm, isRatio: true },
];

/** @param {IsWanted} isWanted */
export async function benchmarkJax(isWanted) {
  await init("wasm", "webgpu");
  const title = "jax-js on its wasm backend, and its WebGPU kernels on loomc/webgpu.";
  await printTable(title, COLUMNS, Object.keys(WORKLOADS).filter(isWanted), measure);
}
