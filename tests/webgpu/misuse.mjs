// Uses of the API on either side of its rules: what each does, and the error that it must cause.

import { ANY, COMPUTE, COPY_DST, COPY_SRC, COUNT, MAP_READ, MAP_WRITE } from "./support.mjs";
import { QUERY_RESOLVE, READ, STORAGE, UNIFORM, VERTEX, WRITE } from "./support.mjs";
import { bufferOf, dispatch, groupOf, pipelineOf, submit, submitPass } from "./support.mjs";

const VALID = undefined;

const PAIR = `
  @group(0) @binding(0) var<storage, read_write> a: array<vec4u>;
  @group(0) @binding(1) var<storage, ACCESS> b: array<u32>;
  @compute @workgroup_size(1) fn main() { a[0].x = b[0]; }`;

const OVERRIDES = `
  override size = 1u;
  @id(7) override count: u32;
  var<workgroup> tile: array<u32, count>;
  @compute @workgroup_size(size) fn main() { tile[0] = 1; }`;

const layoutOf = (d, ...buffers) =>
  d.createBindGroupLayout({
    entries: buffers.map((buffer, binding) => ({ binding, visibility: COMPUTE, buffer })),
  });
const entryOf = (d, entry) =>
  d.createBindGroupLayout({ entries: [{ binding: 0, visibility: COMPUTE, ...entry }] });
const joined = (d, ...bindGroupLayouts) => d.createPipelineLayout({ bindGroupLayouts });
const countWith = (d, ...groups) => pipelineOf(d, COUNT, { layout: joined(d, ...groups) });
const storages = (d, count, extra) =>
  layoutOf(d, ...Array(count).fill({ type: "storage", ...extra }));
const bind = (d, layout, range, usage) =>
  groupOf(d, layoutOf(d, layout), [{ buffer: bufferOf(d, 1024, usage), ...range }]);
const map = (buffer, ...values) => buffer.mapAsync(...values).catch(() => {});
const readable = (d) => bufferOf(d, 32, MAP_READ | COPY_DST);
const copy = (d, from, to, size, source = bufferOf(d, 16), target = bufferOf(d, 16)) =>
  submit(d, (encoder) => encoder.copyBufferToBuffer(source, from, target, to, size));
const override = (d, constants) => pipelineOf(d, OVERRIDES, { constants });
const timed = (d, timestampWrites, type = "timestamp") => {
  const querySet = d.createQuerySet({ type, count: 2 });
  submitPass(d, () => {}, { timestampWrites: { querySet, ...timestampWrites } });
};

function destroyed(object) {
  object.destroy();
  return object;
}

function shift(d, offsets) {
  const group = bind(d, { hasDynamicOffset: true }, { size: 512 });
  submitPass(d, (pass) => pass.setBindGroup(0, group, offsets));
}

function alias(d, access, offset) {
  const buffer = bufferOf(d, 1024);
  const ranges = [0, offset].map((offset) => ({ buffer, offset, size: 512 }));
  dispatch(d, pipelineOf(d, PAIR.replace("ACCESS", access)), ranges);
}

function indirect(d, offset, buffer = bufferOf(d, 16), counts = bufferOf(d, 4)) {
  const run = (pass) => pass.dispatchWorkgroupsIndirect(buffer, offset);
  dispatch(d, pipelineOf(d, COUNT), [counts], run);
}

function runWith(d, pipeline, ...groups) {
  submitPass(d, (pass) => {
    pass.setPipeline(pipeline);
    groups.forEach((group, index) => pass.setBindGroup(index, group));
    pass.dispatchWorkgroups(1);
  });
}

function resolve(d, first, count, offset) {
  const querySet = d.createQuerySet({ type: "timestamp", count: 2 });
  const target = bufferOf(d, 512, QUERY_RESOLVE);
  submit(d, (encoder) => encoder.resolveQuerySet(querySet, first, count, target, offset));
}

/** Each gets a device and another one. */
export const MISUSES = {
  buffers: [
    [VALID, (d) => bufferOf(d, 0)],
    [/not a set of GPUBufferUsage/, (d) => bufferOf(d, 4, 0)],
    [/MAP_READ goes only/, (d) => bufferOf(d, 4, MAP_READ | STORAGE)],
    [/MAP_WRITE goes only/, (d) => bufferOf(d, 4, MAP_WRITE | COPY_DST)],
    [/maxBufferSize is 268435456/, (d) => bufferOf(d, 2 ** 28 + 4)],
    [VALID, (d) => map(readable(d), READ, 8, 24)],
    [/lacks the usage MAP_WRITE/, (d) => map(readable(d), WRITE)],
    [/offset must be a multiple of 8/, (d) => map(readable(d), READ, 4)],
    [/28 bytes from 8 do not fit/, (d) => map(readable(d), READ, 8, 28)],
    [/is destroyed/, (d) => map(destroyed(readable(d)), READ)],
  ],
  transfers: [
    [VALID, (d) => copy(d, 4, 8, 8)],
    [/size must be a multiple of 4/, (d) => copy(d, 0, 0, 6)],
    [/do not fit/, (d) => copy(d, 0, 12, 8)],
    [/lacks the usage COPY_SRC/, (d) => copy(d, 0, 0, 4, bufferOf(d, 4, COPY_DST))],
    [/both the source/, (d, _, b = bufferOf(d, 16)) => copy(d, 0, 8, 4, b, b)],
    [/another device/, (d, other) => copy(d, 0, 0, 4, bufferOf(other, 4))],
    [/submit: the buffer is destroyed/, (d) => copy(d, 0, 0, 4, destroyed(bufferOf(d, 4)))],
    [
      /submit: the buffer is mapped/,
      (d) => copy(d, 0, 0, 4, d.createBuffer({ size: 4, usage: ANY, mappedAtCreation: true })),
    ],
    [/multiple of 4/, (d) => submit(d, (encoder) => encoder.clearBuffer(bufferOf(d, 16), 2))],
    [/lacks the usage COPY_DST/, (d) => bufferOf(d, Uint32Array.of(1), COPY_SRC)],
    [/do not fit/, (d) => d.queue.writeBuffer(bufferOf(d, 4), 4, Uint32Array.of(1))],
  ],
  layouts: [
    [VALID, (d) => entryOf(d, { texture: {} })],
    [/exactly one of/, (d) => entryOf(d, { buffer: {}, sampler: {} })],
    [/vertex stage/, (d) => entryOf(d, { visibility: VERTEX, buffer: { type: "storage" } })],
    [/maxBindingsPerBindGroup/, (d) => entryOf(d, { binding: 1000, buffer: {} })],
    [/format r8unorm/, (d) => entryOf(d, { storageTexture: { format: "r8unorm" } })],
    [VALID, (d) => joined(d, storages(d, 4), storages(d, 4))],
    [/maxStorageBuffersPerShaderStage/, (d) => joined(d, storages(d, 4), storages(d, 5))],
    [/maxDynamicStorageBuffers/, (d) => storages(d, 5, { hasDynamicOffset: true })],
    [/maxBindGroups/, (d) => joined(d, ...Array(5).fill(layoutOf(d)))],
    [/layout "auto"/, (d) => joined(d, pipelineOf(d, COUNT).getBindGroupLayout(0))],
    [VALID, (d) => pipelineOf(d, COUNT).getBindGroupLayout(3)],
    [/maxBindGroups/, (d) => pipelineOf(d, COUNT).getBindGroupLayout(4)],
  ],
  "bind groups": [
    [VALID, (d) => bind(d, { minBindingSize: 6 }, { offset: 256, size: 6 })],
    [/at least 8, not 4/, (d) => bind(d, { minBindingSize: 8 }, { size: 4 })],
    [/multiple of 256/, (d) => bind(d, {}, { offset: 128 })],
    [/at least 1, not 0/, (d) => bind(d, {}, { offset: 1024 })],
    [/multiple of 4/, (d) => bind(d, { type: "storage" }, { size: 6 })],
    [/lacks the usage STORAGE/, (d) => bind(d, { type: "read-only-storage" }, {}, UNIFORM)],
    [/maxUniformBufferBindingSize/, (d) => groupOf(d, layoutOf(d, {}), [bufferOf(d, 65540)])],
    [/binding 1 of the layout has no entry/, (d) => groupOf(d, storages(d, 2), [bufferOf(d, 4)])],
    [
      /no binding 1, since layout "auto"/,
      (d) => dispatch(d, pipelineOf(d, COUNT), [bufferOf(d, 4), bufferOf(d, 4)]),
    ],
    [VALID, (d) => shift(d, [512])],
    [/512 bytes from 768 do not fit/, (d) => shift(d, [768])],
    [/multiple of 256/, (d) => shift(d, [4])],
    [/takes 1 dynamic offsets, not 0/, (d) => shift(d, [])],
  ],
  pipelines: [
    [/shader:1:\d+: error.*nothing/s, (d) => pipelineOf(d, "const a = nothing;")],
    [/exactly one compute entry point, but it has none/, (d) => pipelineOf(d, "")],
    [/"other" as a compute entry.* main$/, (d) => pipelineOf(d, COUNT, { entryPoint: "other" })],
    [/byte order mark/, (d) => d.createShaderModule({ code: "\ufeff" })],
    [/"shader-f16"/, (d) => d.createShaderModule({ code: "enable f16;" })],
    [VALID, (d) => override(d, { size: 256, 7: 4096 })],
    [/no override "count" \(it has size, 7\)/, (d) => override(d, { count: 1 })],
    [/count/, (d) => override(d, {})],
    [/size/, (d) => override(d, { size: -1, 7: 1 })],
    [/maxComputeWorkgroupSizeX/, (d) => override(d, { size: 257, 7: 1 })],
    [/maxComputeWorkgroupStorageSize/, (d) => override(d, { 7: 4097 })],
    [VALID, (d) => countWith(d, storages(d, 2, { minBindingSize: 4 }))],
    [/"counts" needs .* to exist/, (d) => countWith(d, layoutOf(d))],
    [/of type "storage"/, (d) => countWith(d, layoutOf(d, { type: "read-only-storage" }))],
    [/at least 4/, (d) => countWith(d, storages(d, 1, { minBindingSize: 2 }))],
    [/another device/, (d, other) => pipelineOf(d, COUNT, { layout: joined(other) })],
  ],
  dispatches: [
    [/no pipeline is set/, (d) => submitPass(d, (pass) => pass.dispatchWorkgroups(1))],
    [/no bind group is set at index 0/, (d) => runWith(d, pipelineOf(d, COUNT))],
    [
      VALID,
      (d) =>
        runWith(d, countWith(d, storages(d, 1), layoutOf(d)), bind(d, { type: "storage" }, {})),
    ],
    [
      /fits only its own pipeline/,
      (d) =>
        runWith(
          d,
          pipelineOf(d, COUNT),
          groupOf(d, pipelineOf(d, COUNT).getBindGroupLayout(0), [bufferOf(d, 4)]),
        ),
    ],
    [
      /"a" needs at least 16 bytes, but 8/,
      (d) => {
        const layout = joined(d, storages(d, 2));
        const pipeline = pipelineOf(d, PAIR.replace("ACCESS", "read_write"), { layout });
        dispatch(d, pipeline, [bufferOf(d, 8), bufferOf(d, 4)]);
      },
    ],
    [/PerDimension/, (d) => dispatch(d, pipelineOf(d, COUNT), [bufferOf(d, 4)], [1, 65536])],
    [VALID, (d) => alias(d, "read_write", 512)],
    [/two writable bindings/, (d) => alias(d, "read_write", 256)],
    [/both as "storage" and as "read-only-storage"/, (d) => alias(d, "read", 512)],
    [VALID, (d) => indirect(d, 4)],
    [/12 bytes from 8 do not fit/, (d) => indirect(d, 8)],
    [/lacks the usage INDIRECT/, (d) => indirect(d, 0, bufferOf(d, 16, STORAGE))],
    [/writable and the indirect/, (d, _, b = bufferOf(d, 16)) => indirect(d, 0, b, b)],
    [/is destroyed/, (d) => dispatch(d, pipelineOf(d, COUNT), [destroyed(bufferOf(d, 4))])],
  ],
  encoders: [
    [/has an open pass/, (d) => submit(d, (encoder) => encoder.beginComputePass())],
    [/not popped/, (d) => submitPass(d, (pass) => pass.pushDebugGroup("a"))],
    [/no debug group/, (d) => submit(d, (encoder) => encoder.popDebugGroup())],
    [/end: the compute pass has ended/, (d) => submitPass(d, (pass) => pass.end())],
    [/finish: the command encoder has ended/, (d) => submit(d, (encoder) => encoder.finish())],
    [
      /clearBuffer: the command encoder has an open pass/,
      (d) =>
        submit(d, (encoder) => {
          const pass = encoder.beginComputePass();
          encoder.clearBuffer(bufferOf(d, 4));
          pass.end();
        }),
    ],
    [/submitted before/, (d, _, c = d.createCommandEncoder().finish()) => d.queue.submit([c, c])],
  ],
  queries: [
    [/at most 4096/, (d) => d.createQuerySet({ type: "occlusion", count: 4097 })],
    [VALID, (d) => timed(d, { endOfPassWriteIndex: 1 })],
    [/no query 2/, (d) => timed(d, { endOfPassWriteIndex: 2 })],
    [/two that differ/, (d) => timed(d, { beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 0 })],
    [/not for timestamps/, (d) => timed(d, { endOfPassWriteIndex: 0 }, "occlusion")],
    [VALID, (d) => resolve(d, 1, 1, 256)],
    [/no query 2/, (d) => resolve(d, 1, 2, 0)],
    [/multiple of 256/, (d) => resolve(d, 0, 1, 8)],
  ],
};
