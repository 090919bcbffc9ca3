// Measures the latency of loomc/webgpu beside Dawn on lavapipe.
// @ts-check

import assert from "node:assert/strict";
import { requestDevice } from "../tests/support/gpu.mjs";
import { COUNT, bufferOf, openDevice, read } from "../tests/webgpu/support.mjs";
import { dispatcherOf } from "./dispatcher.mjs";
import { median } from "./measure.mjs";
import { printRow } from "./table.mjs";

const BUDGET_MS = 500;
const BURST = 100;

/**
 * A best time would hide how long a sleeping thread takes to wake.
 * @param {() => Promise<unknown>} run
 */
async function medianTime(run) {
  const times = [];
  for (const until = performance.now() + BUDGET_MS; performance.now() < until;) {
    const start = performance.now();
    await run();
    times.push(performance.now() - start);
  }
  return median(times);
}

/** @param {GPUDevice} device @returns {Promise<Record<string, number>>} */
async function measure(device) {
  const counts = bufferOf(device, 4);
  const dispatch = dispatcherOf(device, COUNT, [counts], [1]);
  let total = 0;
  /** @param {number} count */
  const launch = (count) => {
    dispatch(count);
    total += count;
  };
  const done = () => device.queue.onSubmittedWorkDone();
  const check = async () => assert.deepEqual(await read(device, counts), [total]);
  // No cache has seen this code.
  const runNewShader = () => {
    const step = 1 + Math.floor(Math.random() * 1e6);
    dispatcherOf(device, COUNT.replace("+= 1", `+= ${step}`), [counts], [1])(1);
    total = (total + step) >>> 0;
    return done();
  };
  const times = {
    "a tiny dispatch, submit to done": await medianTime(() => (launch(1), done())),
    "the same, and its result read": await medianTime(() => (launch(1), check())),
    [`${BURST} in one submission`]: await medianTime(() => (launch(BURST), done())),
    "new WGSL to one workgroup done": await medianTime(runNewShader),
  };
  await check();
  device.destroy();
  return times;
}

export async function benchmarkLatency() {
  const ours = await measure(await openDevice());
  const dawn = await measure(await requestDevice());
  /** @param {string} label @param {...string} cells */
  const print = (label, ...cells) => printRow([34, 10], label, cells);
  console.log("\nMedian times in ms through the WebGPU API.");
  print("", "loomc", "lavapipe", "ratio");
  for (const [label, time] of Object.entries(ours))
    print(label, time.toFixed(3), dawn[label].toFixed(3), `${(dawn[label] / time).toFixed(2)}x`);
}
