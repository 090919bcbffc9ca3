// Measures the latency of loomc/webgpu beside Dawn on lavapipe.

import assert from "node:assert/strict";
import {
  COUNT,
  bufferOf,
  dispatch,
  openDevice,
  pipelineOf,
  read,
} from "../tests/webgpu/support.mjs";
import { groupOf, submitPass } from "../tests/webgpu/support.mjs";
import { median } from "./measure.mjs";

const BUDGET_MS = 500;
const BURST = 100;

/** A best time would hide how long a sleeping thread takes to wake. */
async function medianTime(run) {
  const times = [];
  for (const until = performance.now() + BUDGET_MS; performance.now() < until;) {
    const start = performance.now();
    await run();
    times.push(performance.now() - start);
  }
  return median(times);
}

async function measure(device) {
  const pipeline = pipelineOf(device, COUNT);
  const counts = bufferOf(device, 4);
  const group = groupOf(device, pipeline.getBindGroupLayout(0), [counts]);
  let total = 0;
  const launch = (count) =>
    submitPass(device, (pass) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      for (let i = 0; i < count; i++) pass.dispatchWorkgroups(1);
      total += count;
    });
  const done = () => device.queue.onSubmittedWorkDone();
  const check = async () => assert.deepEqual(await read(device, counts), [total]);
  // No cache has seen this code.
  const runNewShader = () => {
    const step = 1 + Math.floor(Math.random() * 1e6);
    dispatch(device, pipelineOf(device, COUNT.replace("+= 1", `+= ${step}`)), [counts]);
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

export async function benchmarkDevice() {
  const ours = await measure(await openDevice());
  const dawn = await measure(await (await import("../tests/support/gpu.mjs")).requestDevice());
  const print = (label, ...cells) =>
    console.log(label.padEnd(34) + cells.map((cell) => cell.padStart(10)).join(""));
  console.log("\nMedian times in ms through the WebGPU API.");
  print("", "loomc", "lavapipe", "ratio");
  for (const [label, time] of Object.entries(ours))
    print(label, time.toFixed(3), dawn[label].toFixed(3), `${(dawn[label] / time).toFixed(2)}x`);
}
