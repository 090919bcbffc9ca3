// Errors surface as WebGPU says. Dawn must agree on which uses are valid.

import assert from "node:assert/strict";
import { once } from "node:events";
import { after, test } from "node:test";
import { create, globals } from "loomc/webgpu";
import { requestDevice } from "../support/gpu.mjs";
import { MISUSES } from "./misuse.mjs";
import { ANY, COUNT, bufferOf, dispatch, errorOf, openDevice } from "./support.mjs";
import { pipelineOf, read, submitPass, withoutErrors } from "./support.mjs";

const features = ["timestamp-query"];
const ours = await Promise.all([0, 1].map(() => openDevice({}, { requiredFeatures: features })));
const dawn = await Promise.all([0, 1].map(() => requestDevice({ features })));
const [device] = ours;
after(() => [...ours, ...dawn].forEach((each) => each.destroy()));

for (const [topic, rows] of Object.entries(MISUSES))
  test(`the rules for ${topic}`, async () => {
    for (const [expected, act] of rows) {
      const message = await errorOf(device, () => act(...ours));
      assert.match(message ?? "", expected ?? /^$/, `${act}\ngave ${message}`);
      const verdict = await errorOf(dawn[0], () => act(...dawn));
      assert.equal(!verdict, !expected, `${act}\ngave ${verdict} on Dawn`);
    }
  });

test("arguments of the wrong type throw at once, and name what is wrong", () => {
  const module = device.createShaderModule({ code: COUNT });
  const constants = { a: NaN };
  for (const [message, act] of [
    [/size must be a number from 0/, () => device.createBuffer({ size: -1, usage: ANY })],
    [/usage must be/, () => device.createBuffer({ size: 4 })],
    [/code must be a string/, () => device.createShaderModule({})],
    [/a GPUPipelineLayout/, () => device.createComputePipeline({ compute: { module } })],
    [/finite/, () => device.createComputePipeline({ compute: { module, constants } })],
    [/a GPUBuffer/, () => device.queue.writeBuffer({}, 0, new Uint8Array(4))],
    [/a typed array/, () => device.queue.writeBuffer(bufferOf(device, 4), 0, [1])],
    [/iterable/, () => device.queue.submit(device.createCommandEncoder().finish())],
    [/"validation"/, () => device.pushErrorScope("all")],
  ])
    assert.throws(act, { name: "TypeError", message });
  const pass = device.createCommandEncoder().beginComputePass();
  assert.throws(() => pass.setBindGroup(0, null, new Uint32Array(2), 1, 2), RangeError);
});

test("a scope keeps the first error of its kind, though a worker finds it later", async () => {
  device.pushErrorScope("validation");
  device.pushErrorScope("out-of-memory");
  device.createShaderModule({ code: "fn (", label: "first.wgsl" });
  bufferOf(device, 4, 0);
  const [inner, outer] = await Promise.all([device.popErrorScope(), device.popErrorScope()]);
  assert.equal(inner, null);
  assert.ok(outer instanceof globals.GPUValidationError);
  assert.match(outer.message, /^createShaderModule: first\.wgsl:1:4: error/);
  await assert.rejects(device.popErrorScope(), { name: "OperationError" });
});

test("calls behind a pipeline that still compiles keep their own scopes", async () => {
  const pops = [4, 2, 8].map((size) => {
    device.pushErrorScope("validation");
    dispatch(device, pipelineOf(device, `${COUNT} // ${size}`), [bufferOf(device, size)]);
    return device.popErrorScope();
  });
  const isFaulty = (await Promise.all(pops)).map(Boolean);
  assert.deepEqual(isFaulty, [false, true, false]);
});

test("an error outside all scopes is an event, and a warning unless that is cancelled", async (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  device.createBuffer({ size: 4, usage: 0, label: "weights" });
  const [{ error }] = await once(device, "uncapturederror");
  assert.match(error.message, /^createBuffer "weights": /);
  const seen = new Promise((resolve) => {
    device.onuncapturederror = (event) => (event.preventDefault(), resolve(event));
  });
  device.createShaderModule({ code: "?" });
  assert.ok((await seen) instanceof globals.GPUUncapturedErrorEvent);
  device.onuncapturederror = null;
  assert.equal(warn.mock.callCount(), 1);
});

test("an error names its first cause, and a refused submission does nothing", async () => {
  const counts = bufferOf(device, 4);
  const pipeline = pipelineOf(device, COUNT);
  device.pushErrorScope("validation");
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(bufferOf(device, Uint32Array.of(9)), counts);
  encoder.clearBuffer(device.createBuffer({ size: 4, usage: 0, label: "odd" }));
  const commands = encoder.finish();
  await device.popErrorScope();
  const message = await errorOf(device, () => device.queue.submit([commands]));
  assert.match(message, /clearBuffer: the buffer "odd" is invalid: 0 is not a set/);
  await withoutErrors(device, () => dispatch(device, pipeline, [counts]));
  assert.deepEqual(await read(device, counts), [1]);
});

test("an asynchronous pipeline rejects instead of causing an error", async () => {
  const module = device.createShaderModule({ code: COUNT });
  const layout = device.createPipelineLayout({ bindGroupLayouts: [] });
  await withoutErrors(device, async () => {
    for (const descriptor of [
      { layout: "auto", compute: { module, entryPoint: "absent" } },
      { layout, compute: { module } },
    ])
      await assert.rejects(device.createComputePipelineAsync(descriptor), (error) => {
        assert.ok(error instanceof globals.GPUPipelineError && error instanceof DOMException);
        return error.reason === "validation";
      });
  });
});

test("compilation info counts in UTF-16 units", async () => {
  for (const [code, word] of [
    ["// 😀\r\n/* 😀 */ const a = missing;", "missing"],
    ["// f16 😀\n  enable f16;", "f16;"],
  ])
    await errorOf(device, async () => {
      const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
      const [{ type, lineNum, linePos, offset, length }] = messages;
      const place = [2, code.split("\n")[1].indexOf(word) + 1, code.indexOf(word)];
      assert.deepEqual([type, lineNum, linePos, offset], ["error", ...place]);
      assert.equal(length, word.replace(";", "").length);
    });
});

test("textures and rendering are refused by name, but may share a module", async () => {
  const refusal = { name: "NotSupportedError", message: /^createTexture: .*no textures/ };
  assert.throws(() => device.createTexture({}), refusal);
  assert.throws(() => device.createCommandEncoder().beginRenderPass({}), /beginRenderPass/);
  await assert.rejects(device.createRenderPipelineAsync({}), /only computes/);
  const code = `${COUNT}
    @group(1) @binding(0) var picture: texture_2d<f32>;
    @fragment fn draw() -> @location(0) vec4f { return textureLoad(picture, vec2u(), 0); }
    @compute @workgroup_size(1) fn peek() { counts[0] = textureDimensions(picture).x; }`;
  const use = (entryPoint) =>
    submitPass(device, (pass) => pass.setPipeline(pipelineOf(device, code, { entryPoint })));
  await withoutErrors(device, () => use("main"));
  assert.match(await errorOf(device, () => use("peek")), /picture/);
});

test("a device gets the features and limits that it asks for, within the adapter's", async () => {
  const adapter = await create().requestAdapter();
  const ask = (descriptor) => adapter.requestDevice(descriptor);
  assert.equal(adapter.info.isFallbackAdapter, true);
  await assert.rejects(ask({ requiredFeatures: ["depth-clip-control"] }), TypeError);
  for (const requiredLimits of [
    { maxBufferSize: adapter.limits.maxBufferSize + 1 },
    { minStorageBufferOffsetAlignment: 48 },
    { maxUnicorns: 1 },
  ])
    await assert.rejects(ask({ requiredLimits }), { name: "OperationError" });
  const requiredLimits = { maxBindGroups: 2, maxComputeWorkgroupSizeX: 512 };
  const granted = await ask({ requiredFeatures: ["shader-f16"], requiredLimits, label: "mine" });
  const { limits, features, label } = granted;
  assert.deepEqual([limits.maxBindGroups, limits.maxComputeWorkgroupSizeX], [4, 512]);
  assert.deepEqual([label, ...features], ["mine", "core-features-and-limits", "shader-f16"]);
  await assert.rejects(ask(), /gives one device/);
  granted.destroy();
});

test("attributes are inherited, enumerable and read-only, as in Web IDL", () => {
  for (const [object, name] of [
    [device, "queue"],
    [device.limits, "maxBufferSize"],
    [device.adapterInfo, "vendor"],
    [bufferOf(device, 4), "size"],
  ]) {
    const names = [];
    for (const key in object) names.push(key);
    assert.ok(names.includes(name), name);
    assert.deepEqual(Object.keys(object), []);
    assert.throws(() => (object[name] = 1), TypeError);
  }
  assert.equal(`${device.queue}`, "[object GPUQueue]");
});

test("options are checked, as an object or as flags", async () => {
  for (const options of [{ thread: 2 }, { threads: 0 }, ["subgroupSize=3"], { sanitize: "all" }])
    assert.throws(() => create(options), TypeError);
  const { info } = await create(["backend=vulkan", "subgroupSize=8"]).requestAdapter();
  assert.deepEqual([info.subgroupMinSize, info.subgroupMaxSize], [8, 8]);
});
