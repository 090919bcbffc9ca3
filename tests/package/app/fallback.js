// An app that is written for WebGPU, and falls back on the CPU.

/* global GPUBufferUsage, GPUMapMode */

import { install } from "loomc/webgpu";

const code = `
  @group(0) @binding(0) var<storage, read_write> squares: array<u32>;
  @compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) {
    squares[id.x] = id.x * id.x;
  }`;

globalThis.run = async (options) => {
  const isInstalled = await install(options);
  const adapter = await navigator.gpu.requestAdapter();
  const device = await adapter.requestDevice();
  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const buffer = device.createBuffer({ size: 16, usage: STORAGE | COPY_SRC });
  const staging = device.createBuffer({ size: 16, usage: MAP_READ | COPY_DST });
  const module = device.createShaderModule({ code });
  const pipeline = device.createComputePipeline({ layout: "auto", compute: { module } });
  const entries = [{ binding: 0, resource: { buffer } }];
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(2);
  pass.end();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, 16);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const squares = [...new Uint32Array(staging.getMappedRange())];
  device.destroy();
  return { isInstalled, vendor: adapter.info.vendor, squares };
};
