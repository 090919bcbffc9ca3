// Dispatches one shader again and again, on any WebGPU device.
// @ts-check

import { groupOf, pipelineOf, submitPass } from "../tests/webgpu/support.mjs";

/**
 * Gives a function that dispatches so many times in one submission.
 * @param {GPUDevice} device
 * @param {string} code
 * @param {GPUBuffer[]} buffers Bound in order to group 0.
 * @param {number[]} grid
 * @returns {(count: number) => void}
 */
export function dispatcherOf(device, code, buffers, [x, y, z]) {
  const pipeline = pipelineOf(device, code);
  const group = groupOf(device, pipeline.getBindGroupLayout(0), buffers);
  return (count) =>
    submitPass(device, (/** @type {GPUComputePassEncoder} */ pass) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      for (let i = 0; i < count; i++) pass.dispatchWorkgroups(x, y, z);
    });
}
