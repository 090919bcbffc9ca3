// Times the outside yardstick's JavaScript, SIMD and WGSL, where that folder is present.
// @ts-check

import { existsSync, readFileSync } from "node:fs";
import { dispatcherOf } from "./dispatcher.mjs";
import { BATCH, bestTime, checkOutput, classOf, outputOf } from "./measure.mjs";

/** @import { Runtime } from "loomc" */
/** @import { Numbers } from "./measure.mjs" */
/** @import { Shader } from "./shaders.mjs" */
/** @import { Row } from "./table.mjs" */
/** @import { Workload } from "./workloads.mjs" */

const folder = new URL("../../shared/yardstick/", import.meta.url);

export const hasYardstick = existsSync(folder);

/** @type {Shader[]} */
export const yardstickKernels = hasYardstick
  ? (await import(new URL("kernels.mjs", folder).href)).default
  : [];

/** @param {string} name */
const findKernel = (name) => yardstickKernels.find((kernel) => kernel.name === name);

/**
 * `{ js, byHand }` in milliseconds, or nothing if the yardstick has no such kernel.
 * @param {string} name
 * @param {Workload} workload
 * @returns {Promise<Row>}
 */
export async function measureYardstick(name, workload) {
  const kernel = findKernel(name);
  if (!kernel) return {};
  const arrays = Object.values(workload.data());

  const { instance } = await WebAssembly.instantiate(readFileSync(new URL("by_hand.wasm", folder)));
  const memory = /** @type {WebAssembly.Memory} */ (instance.exports.memory);
  const byHand = /** @type {(...addresses: number[]) => void} */ (instance.exports[name]);
  const addresses = arrays.map((array) => {
    const address = memory.buffer.byteLength;
    memory.grow(Math.ceil(array.byteLength / 2 ** 16));
    new Uint8Array(memory.buffer).set(new Uint8Array(array.buffer), address);
    return address;
  });

  byHand(...addresses);
  kernel.js(...arrays);
  const expected = outputOf(arrays);
  checkOutput(workload, new (classOf(expected))(memory.buffer, outputOf(addresses)), expected);
  return {
    js: await bestTime(() => kernel.js(...arrays)),
    byHand: await bestTime(() => byHand(...addresses)),
  };
}

/**
 * Checks the yardstick's shader, if it has one, and gives a function that runs a batch of it.
 * @param {Runtime} runtime
 * @param {string} name
 * @param {Workload} workload
 * @param {Numbers} expected
 */
export async function prepareYardstickShader(runtime, name, workload, expected) {
  const kernel = findKernel(name);
  if (!kernel) return undefined;
  const device = /** @type {GPUDevice} */ (runtime.device);
  const buffers = Object.values(workload.data()).map((array) => runtime.createBuffer(array));
  const bound = buffers.map(({ gpuBuffer }) => /** @type {GPUBuffer} */ (gpuBuffer));
  const dispatch = dispatcherOf(device, kernel.wgsl, bound, kernel.groups);
  const run = () => (dispatch(BATCH), device.queue.onSubmittedWorkDone());
  await run();
  checkOutput(workload, await outputOf(buffers).read(classOf(expected)), expected);
  return run;
}
