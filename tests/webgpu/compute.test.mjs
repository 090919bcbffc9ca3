// Dispatches give the right results, however they are bound and launched.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { create } from "loomc/webgpu";
import { COMPUTE, COPY_SRC, COUNT, QUERY_RESOLVE, bufferOf, dispatch } from "./support.mjs";
import { errorOf, groupOf, openDevice, pipelineOf, read, submit } from "./support.mjs";
import { submitPass, withoutErrors } from "./support.mjs";

const device = await openDevice({ threads: 3 }, { requiredFeatures: ["timestamp-query"] });
after(() => device.destroy());

const ramp = (length) => Array.from({ length }, (_, i) => i);

/** Writes the grid for COUNT, which a dispatch in the same pass then reads. */
async function countIndirectly(device, grid) {
  const code = `
    @group(0) @binding(0) var<storage, read_write> grid: array<u32, 4>;
    @compute @workgroup_size(1) fn main() { grid = array(0, ${grid}); }`;
  const [writer, counter] = [code, COUNT].map((code) => pipelineOf(device, code));
  const [indirect, counts] = [bufferOf(device, 16), bufferOf(device, 32)];
  submitPass(device, (pass) => {
    pass.setPipeline(writer);
    pass.setBindGroup(0, groupOf(device, writer.getBindGroupLayout(0), [indirect]));
    pass.dispatchWorkgroups(1);
    pass.setPipeline(counter);
    pass.setBindGroup(0, groupOf(device, counter.getBindGroupLayout(0), [counts]));
    pass.dispatchWorkgroupsIndirect(indirect, 4);
  });
  return (await read(device, counts)).join("");
}

test("each workgroup of a grid runs once", async () => {
  const pipeline = pipelineOf(device, COUNT);
  const counts = bufferOf(device, 4 * 1002);
  for (const grid of [[7, 11, 13], [1001], [5, 0]]) dispatch(device, pipeline, [counts], grid);
  assert.deepEqual(await read(device, counts), [...Array(1001).fill(2), 0]);
});

test("an indirect dispatch sees earlier work, and does nothing beyond the limit", async () => {
  assert.equal(await countIndirectly(device, [3, 1, 2]), "11111100");
  for (const grid of [
    [65536, 1, 1],
    [1, 1, 4294967295],
    [2, 0, 1],
  ])
    assert.equal(await countIndirectly(device, grid), "00000000");
});

test("dynamic offsets go by binding, and a shader sees only its range", async () => {
  const entry = (binding, type) => ({
    binding,
    visibility: COMPUTE,
    buffer: { type, hasDynamicOffset: true },
  });
  const layout = device.createBindGroupLayout({
    entries: [entry(1, "uniform"), entry(0, "storage")],
  });
  const code = `
    @group(2) @binding(1) var<uniform> base: u32;
    @group(2) @binding(0) var<storage, read_write> out: array<u32>;
    @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
      out[i] = base + arrayLength(&out);
    }`;
  const pipeline = pipelineOf(device, code, {
    layout: device.createPipelineLayout({ bindGroupLayouts: [null, null, layout] }),
  });
  const [out, bases] = [bufferOf(device, 1024), bufferOf(device, new Uint32Array(ramp(256)))];
  const ranges = [
    { buffer: out, offset: 256, size: 8 },
    { buffer: bases, size: 4 },
  ];
  const group = groupOf(device, layout, ranges);
  submitPass(device, (pass) => {
    pass.setPipeline(pipeline);
    pass.setBindGroup(2, group, [0, 768]);
    pass.dispatchWorkgroups(1);
    pass.setBindGroup(2, group, Uint32Array.of(9, 512, 256), 1, 2);
    pass.dispatchWorkgroups(1);
  });
  const expected = Object.assign(Array(256).fill(0), { 64: 194, 65: 194, 192: 66, 193: 66 });
  assert.deepEqual(await read(device, out), expected);
});

test("one module gives pipelines for several entry points and constants", async () => {
  const module = device.createShaderModule({
    code: `
      override size = 2u;
      @id(3) override gain: f32;
      @group(0) @binding(0) var<storage, read_write> x: array<f32>;
      @compute @workgroup_size(size) fn add(@builtin(local_invocation_index) i: u32) { x[i] += gain; }
      @compute @workgroup_size(size) fn scale(@builtin(local_invocation_index) i: u32) { x[i] *= gain; }`,
  });
  const x = bufferOf(device, Float32Array.of(1, 2, 3, 4));
  for (const compute of [
    { module, entryPoint: "add", constants: { 3: 0.5 } },
    { module, entryPoint: "scale", constants: { 3: -2, size: 3 } },
  ])
    dispatch(device, await device.createComputePipelineAsync({ layout: "auto", compute }), [x]);
  assert.deepEqual(await read(device, x, Float32Array), [-3, -5, -6, 4]);
});

test("each dispatch has its own immediate data, of which only padding may be unset", async () => {
  const pipeline = pipelineOf(
    device,
    `
    struct Step { at: u32, turn: mat2x3f }
    var<immediate> step: Step;
    @group(0) @binding(0) var<storage, read_write> out: array<f32>;
    @compute @workgroup_size(1) fn main() { out[step.at] = step.turn[0].x + step.turn[1].z; }`,
  );
  const out = bufferOf(device, 8);
  const run = (offsets) => (pass) => {
    for (const offset of offsets) pass.setImmediates(offset, Float32Array.of(offset, 0, 0.5));
    for (const at of [0, 1]) {
      pass.setImmediates(0, Uint32Array.of(9, at), 1);
      pass.dispatchWorkgroups(1);
      pass.setImmediates(16, Float32Array.of(1));
    }
  };
  const attempt = (...offsets) =>
    errorOf(device, () => dispatch(device, pipeline, [out], run(offsets)));
  assert.equal(await attempt(16, 32), undefined);
  assert.deepEqual(await read(device, out, Float32Array), [16.5, 1.5]);
  assert.match(await attempt(16, 28), /at byte 40, which setImmediates has not set/);
  assert.match(await attempt(56), /ends at 68/);
  const layout = device.createPipelineLayout({ bindGroupLayouts: [], immediateSize: 4 });
  const code = "var<immediate> v: vec2u; @compute @workgroup_size(1) fn main() { _ = v; }";
  assert.match(await errorOf(device, () => pipelineOf(device, code, { layout })), /at least 8/);
});

test("a grid whose flat index would overflow is refused, or skipped if it is indirect", async () => {
  const pipeline = pipelineOf(
    device,
    `
    struct Inputs { @builtin(global_invocation_index) index: u32 }
    @group(0) @binding(0) var<storage, read_write> out: array<u32>;
    @compute @workgroup_size(2) fn main(inputs: Inputs) { out[inputs.index] = 1; }`,
  );
  const [out, grid] = [bufferOf(device, 4), [65535, 65535, 1]];
  assert.match(await errorOf(device, () => dispatch(device, pipeline, [out], grid)), /overflow/);
  const indirect = bufferOf(device, new Uint32Array(grid));
  dispatch(device, pipeline, [out], (pass) => pass.dispatchWorkgroupsIndirect(indirect, 0));
  assert.deepEqual(await read(device, out), [0]);
});

test("timestamps enclose a pass", async () => {
  const querySet = device.createQuerySet({ type: "timestamp", count: 4 });
  const times = bufferOf(device, 32, QUERY_RESOLVE | COPY_SRC);
  for (const first of [0, 2]) {
    const indices = { beginningOfPassWriteIndex: first, endOfPassWriteIndex: first + 1 };
    submitPass(device, () => {}, { timestampWrites: { querySet, ...indices } });
  }
  submit(device, (encoder) => encoder.resolveQuerySet(querySet, 0, 4, times, 0));
  const stamps = await read(device, times, BigUint64Array);
  assert.ok(stamps.every((stamp, i) => stamp >= (stamps[i - 1] ?? 1n)));
});

test("the subgroup size is an option", async () => {
  const code = `enable subgroups;
    @group(0) @binding(0) var<storage, read_write> sums: array<u32>;
    @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
      sums[i] = subgroupAdd(i);
    }`;
  for (const size of [8, undefined]) {
    const device = await openDevice({ subgroupSize: size }, { requiredFeatures: ["subgroups"] });
    const sums = bufferOf(device, 256);
    dispatch(device, pipelineOf(device, code), [sums]);
    const n = size ?? 32;
    const expected = ramp(64).map((i) => n * (i - (i % n)) + (n * (n - 1)) / 2);
    assert.deepEqual(await read(device, sums), expected);
    device.destroy();
  }
});

test("a shader works at the adapter's limits", async () => {
  const adapter = await create().requestAdapter();
  const requiredLimits = {};
  for (const name in adapter.limits) requiredLimits[name] = adapter.limits[name];
  const device = await adapter.requestDevice({ requiredLimits });
  const { limits } = device;
  const inputs = ramp(limits.maxStorageBuffersPerShaderStage).slice(1);
  const words = limits.maxComputeWorkgroupStorageSize / 4;
  const size = limits.maxComputeInvocationsPerWorkgroup;
  const code = `
    @group(0) @binding(0) var<storage, read_write> out: array<u32>;
    ${inputs.map((i) => `@group(0) @binding(${i}) var<storage> in${i}: u32;`).join("\n")}
    var<workgroup> tile: array<u32, ${words}>;
    @compute @workgroup_size(${size}) fn main(@builtin(local_invocation_index) i: u32) {
      tile[${words - size} + i] = i;
      workgroupBarrier();
      if i == 0 { out[arrayLength(&out) - 1] = tile[${words - 1}] + ${inputs.map((i) => `in${i}`).join("+")}; }
    }`;
  const [out, last] = [bufferOf(device, limits.maxStorageBufferBindingSize), bufferOf(device, 4)];
  const buffers = inputs.map((i) => bufferOf(device, Uint32Array.of(i)));
  await withoutErrors(device, () => dispatch(device, pipelineOf(device, code), [out, ...buffers]));
  submit(device, (encoder) => encoder.copyBufferToBuffer(out, out.size - 4, last, 0, 4));
  assert.deepEqual(await read(device, last), [inputs.reduce((a, b) => a + b, size - 1)]);
  device.destroy();
});

const REVERSE = `@group(0) @binding(0) var<storage, read_write> data: array<u32>;
  var<workgroup> tile: array<u32, 8>;
  @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
    tile[i] = data[i];
    workgroupBarrier();
    data[i] = tile[7 - i];
  }`;

for (const [sanitize, faulty, report] of [
  [
    true,
    REVERSE.replace("workgroupBarrier();", ""),
    /reverse\.wgsl:6:\d+: .*tile.*race.*\nreverse\.wgsl:4:/,
  ],
  ["access", REVERSE.replace("7 - i", "8 - i"), /reverse\.wgsl:6:\d+: .*tile/s],
])
  test(`sanitize: ${sanitize} reports a fault by its line, and leaves sound code be`, async () => {
    const device = await openDevice({ sanitize });
    const data = bufferOf(device, new Uint32Array(ramp(8)));
    const run = (code) =>
      dispatch(device, pipelineOf(device, code, { label: "reverse.wgsl" }), [data]);
    await withoutErrors(device, () => run(REVERSE));
    assert.deepEqual(await read(device, data), ramp(8).reverse());
    assert.match(await errorOf(device, () => run(faulty)), report);
    assert.equal(await countIndirectly(device, [2, 2, 1]), "11110000");
    device.destroy();
  });
