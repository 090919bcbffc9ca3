// Times the outside yardstick's JavaScript, SIMD and WGSL, where that folder is present.

import { existsSync, readFileSync } from "node:fs";
import { BATCH, bestTime, checkOutput } from "./measure.mjs";

const folder = new URL("../../shared/yardstick/", import.meta.url);

export const hasYardstick = existsSync(folder);

export const yardstickKernels = hasYardstick
  ? (await import(new URL("kernels.mjs", folder))).default
  : [];

const findKernel = (name) => yardstickKernels.find((kernel) => kernel.name === name);

/** `{ js, byHand }` in milliseconds, or nothing if the yardstick has no such kernel. */
export async function measureYardstick(name, workload) {
  const kernel = findKernel(name);
  if (!kernel) return {};
  const arrays = Object.values(workload.data());

  const { instance } = await WebAssembly.instantiate(readFileSync(new URL("by_hand.wasm", folder)));
  const { memory, [name]: byHand } = instance.exports;
  const addresses = arrays.map((array) => {
    const address = memory.buffer.byteLength;
    memory.grow(Math.ceil(array.byteLength / 2 ** 16));
    new Uint8Array(memory.buffer).set(new Uint8Array(array.buffer), address);
    return address;
  });

  byHand(...addresses);
  kernel.js(...arrays);
  const expected = arrays.at(-1);
  checkOutput(workload, new expected.constructor(memory.buffer, addresses.at(-1)), expected);
  return {
    js: await bestTime(() => kernel.js(...arrays)),
    byHand: await bestTime(() => byHand(...addresses)),
  };
}

/** Checks the yardstick's shader, if it has one, and gives a function that runs a batch of it. */
export async function prepareYardstickShader(runtime, name, workload, expected) {
  const kernel = findKernel(name);
  if (!kernel) return undefined;
  const { device } = runtime;
  const buffers = Object.values(workload.data()).map((array) => runtime.createBuffer(array));
  const compute = { module: device.createShaderModule({ code: kernel.wgsl }) };
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute });
  const group = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: buffers.map(({ gpuBuffer: buffer }, binding) => ({ binding, resource: { buffer } })),
  });
  const run = () => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    for (let i = 0; i < BATCH; i++) pass.dispatchWorkgroups(...kernel.groups);
    pass.end();
    device.queue.submit([encoder.finish()]);
    return device.queue.onSubmittedWorkDone();
  };
  await run();
  checkOutput(workload, await buffers.at(-1).read(expected.constructor), expected);
  return run;
}
