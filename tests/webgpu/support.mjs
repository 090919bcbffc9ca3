// Short ways through the WebGPU API, for loomc's device and for any other.

import assert from "node:assert/strict";
import { create, globals } from "loomc/webgpu";

export const { MAP_READ, MAP_WRITE, COPY_SRC, COPY_DST, UNIFORM, STORAGE, INDIRECT } =
  globals.GPUBufferUsage;
export const { QUERY_RESOLVE } = globals.GPUBufferUsage;
export const { READ, WRITE } = globals.GPUMapMode;
export const { COMPUTE, VERTEX } = globals.GPUShaderStage;
export const ANY = STORAGE | UNIFORM | INDIRECT | COPY_SRC | COPY_DST;

export async function openDevice(options, descriptor) {
  return (await create(options).requestAdapter()).requestDevice(descriptor);
}

/** A buffer of so many bytes, or with a copy of a typed array. */
export function bufferOf(device, contents, usage = ANY) {
  const buffer = device.createBuffer({ size: contents.byteLength ?? contents, usage });
  if (contents.byteLength) device.queue.writeBuffer(buffer, 0, contents);
  return buffer;
}

export function submit(device, record) {
  const encoder = device.createCommandEncoder();
  record(encoder);
  device.queue.submit([encoder.finish()]);
}

export function submitPass(device, record, descriptor) {
  submit(device, (encoder) => {
    const pass = encoder.beginComputePass(descriptor);
    record(pass);
    pass.end();
  });
}

/** The contents, as an array of numbers. */
export async function read(device, buffer, Type = Uint32Array) {
  const staging = bufferOf(device, buffer.size, MAP_READ | COPY_DST);
  submit(device, (encoder) => encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size));
  await staging.mapAsync(READ);
  const values = [...new Type(staging.getMappedRange())];
  staging.destroy();
  return values;
}

export function pipelineOf(device, code, { layout = "auto", label, ...stage } = {}) {
  const module = device.createShaderModule({ code, label });
  return device.createComputePipeline({ layout, compute: { module, ...stage } });
}

/** Binds buffers, or ranges of them, from 0 up. */
export function groupOf(device, layout, resources) {
  const entries = resources.map((resource, binding) => ({
    binding,
    resource: resource.buffer ? resource : { buffer: resource },
  }));
  return device.createBindGroup({ layout, entries });
}

/** `grid` is the workgroup counts, or a function that dispatches. */
export function dispatch(device, pipeline, resources, grid = [1]) {
  const group = groupOf(device, pipeline.getBindGroupLayout(0), resources);
  submitPass(device, (pass) => {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    if (Array.isArray(grid)) pass.dispatchWorkgroups(...grid);
    else grid(pass);
  });
}

/** The message of the first error that `act` causes, if any. */
export async function errorOf(device, act, filter = "validation") {
  device.pushErrorScope(filter);
  await act();
  return (await device.popErrorScope())?.message;
}

export async function withoutErrors(device, act) {
  assert.equal(await errorOf(device, act), undefined);
}

/** Adds 1 to the word of each workgroup. */
export const COUNT = `
  @group(0) @binding(0) var<storage, read_write> counts: array<u32>;
  @compute @workgroup_size(1)
  fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    counts[(id.z * grid.y + id.y) * grid.x + id.x] += 1;
  }`;
