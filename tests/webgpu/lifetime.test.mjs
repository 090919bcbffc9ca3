// Memory and threads come back: when things are destroyed, forgotten, or too large.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";
import { create } from "loomc/webgpu";
import { wasmTargets } from "../../dist/web/runtime/engine.js";
import { root } from "../support/files.mjs";
import * as support from "./support.mjs";
import { COPY_DST, COUNT, MAP_READ, READ, bufferOf, dispatch, errorOf } from "./support.mjs";
import { groupOf, openDevice, pipelineOf, read, submit, submitPass } from "./support.mjs";

const GIB = 2 ** 30;
const LARGE = { requiredLimits: { maxBufferSize: GIB } };

const ENDLESS = `
  @group(0) @binding(0) var<storage, read_write> flag: atomic<u32>;
  @compute @workgroup_size(1) fn main() { while atomicLoad(&flag) == 0 {} }`;

/** What a script prints. It must end by itself. */
async function runScript(flags, script) {
  const words = [...flags, "--input-type=module", "--eval", script];
  return (await promisify(execFile)(process.execPath, words, { cwd: root, timeout: 120_000 }))
    .stdout;
}

/** What a function gives in a process of its own, where it sees all of support.mjs. */
async function runAlone(flags, program, ...values) {
  const script = `import { ${Object.keys(support)} } from "./tests/webgpu/support.mjs";
    console.log(JSON.stringify(await (${program})(...${JSON.stringify(values)})));`;
  return JSON.parse(await runScript(flags, script));
}

test("a process waits for a device's work, and then ends by itself", async () => {
  const program = async () => {
    const device = (globalThis.kept = await openDevice());
    const counts = bufferOf(device, 8);
    dispatch(device, pipelineOf(device, COUNT), [counts], [2]);
    return [...(await read(device, counts))];
  };
  assert.deepEqual(await runAlone([], program), [1, 1]);
});

test("destroy ends an endless shader, and settles all that waits behind it", async () => {
  const program = async (code, options) => {
    const device = await openDevice(options);
    const compute = { module: device.createShaderModule({ code }) };
    const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute });
    const [early, late] = [0, 1].map(() => bufferOf(device, 4, MAP_READ | COPY_DST));
    const mapping = early.mapAsync(READ);
    dispatch(device, pipeline, [bufferOf(device, 4)], [64]);
    const waits = [
      late.mapAsync(READ).catch(({ name }) => name),
      device.queue.onSubmittedWorkDone(),
    ];
    await mapping;
    const range = early.getMappedRange();
    await new Promise((resolve) => setTimeout(resolve, 50));
    device.destroy();
    return [(await device.lost).reason, range.byteLength, ...(await Promise.all(waits))];
  };
  const runs = [{ threads: 2 }, { sanitize: true }].map((o) => runAlone([], program, ENDLESS, o));
  for (const outcome of await Promise.all(runs))
    assert.deepEqual(outcome, ["destroyed", 0, "AbortError", null]);
});

test("a lost device takes every call, and has no more errors", async () => {
  let worker;
  const start = () => (worker = new Worker(new URL(import.meta.resolve("loomc/runtime-worker"))));
  const device = await openDevice({ threads: 1, worker: start });
  const counts = bufferOf(device, 4);
  await worker.terminate();
  await assert.rejects(read(device, counts), { name: "AbortError" });
  const { reason, message } = await device.lost;
  assert.deepEqual([reason, /a worker ended/.test(message)], ["unknown", true]);
  const misuse = () => dispatch(device, pipelineOf(device, "?"), [counts]);
  assert.equal(await errorOf(device, misuse), undefined);
  const compute = { module: device.createShaderModule({ code: COUNT }) };
  await device.createComputePipelineAsync({ layout: "auto", compute });
  await device.queue.onSubmittedWorkDone();
});

test("requestDevice says why a worker or the compiler cannot start", async () => {
  const missing = new URL("missing", import.meta.url);
  for (const [options, message] of [
    [{ worker: missing }, /a worker could not start/],
    [{ compiler: { wasm: missing } }, /cannot load loomc\.wasm/],
  ]) {
    const adapter = await create(options).requestAdapter();
    await assert.rejects(adapter.requestDevice(), { name: "OperationError", message });
  }
});

test("a full device gives an out-of-memory error, until a buffer is destroyed", async () => {
  const device = await openDevice({}, LARGE);
  const kept = bufferOf(device, Uint32Array.of(1, 2));
  const hogs = [0, 1, 2].map(() => bufferOf(device, GIB));
  const grab = (size) => errorOf(device, () => hogs.push(bufferOf(device, size)), "out-of-memory");
  assert.match(await grab(GIB), /no room for 1073741824 bytes: a device has 4 GiB/);
  const use = () => device.queue.writeBuffer(hogs[3], 0, Uint32Array.of(1));
  assert.match(await errorOf(device, use), /is invalid: there is no room/);
  assert.equal(await grab(GIB - 2 ** 20), undefined);
  assert.match(await grab(2 ** 21), /no room/);
  const counts = bufferOf(device, 8);
  dispatch(device, pipelineOf(device, COUNT), [counts], [2]);
  assert.deepEqual(await read(device, counts), [1, 1], "at the very top of memory");
  hogs[1].destroy();
  assert.equal(await grab(2 ** 21), undefined);
  assert.deepEqual(await read(device, kept), [1, 2]);
  device.destroy();
});

const SMALL_HOST = ["--wasm-max-mem-pages=2048"];

test("a host that gives no more memory is an out-of-memory error too", async () => {
  const program = async () => {
    const device = await openDevice();
    const kept = bufferOf(device, Uint32Array.of(1, 2));
    const grab = (mib) => errorOf(device, () => bufferOf(device, mib << 20), "out-of-memory");
    return [await grab(200), await grab(100), await read(device, kept)];
  };
  const [refusal, ...rest] = await runAlone(SMALL_HOST, program);
  assert.match(refusal, /the host gives no more memory/);
  assert.deepEqual(rest, [null, [1, 2]]);
});

test("forgotten buffers are collected, but not those that a bind group holds", async () => {
  const program = async () => {
    const device = await openDevice();
    const pipeline = pipelineOf(
      device,
      `
      @group(0) @binding(0) var<storage> hidden: u32;
      @group(0) @binding(1) var<storage, read_write> out: u32;
      @compute @workgroup_size(1) fn main() { out = hidden; }`,
    );
    const out = bufferOf(device, 4);
    const layout = pipeline.getBindGroupLayout(0);
    const group = groupOf(device, layout, [bufferOf(device, Uint32Array.of(7)), out]);
    const errors = [];
    for (let i = 0; i < 8; i++) {
      errors.push(await errorOf(device, () => void bufferOf(device, 50 << 20), "out-of-memory"));
      await device.queue.onSubmittedWorkDone();
      globalThis.gc();
    }
    bufferOf(device, Uint32Array.of(9));
    submitPass(device, (pass) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.dispatchWorkgroups(1);
    });
    return [errors.filter(Boolean), await read(device, out)];
  };
  assert.deepEqual(await runAlone([...SMALL_HOST, "--expose-gc"], program), [[], [7]]);
});

test("a forgotten device ends its workers", async () => {
  const program = async () => {
    const { Worker } = await import("node:worker_threads");
    let worker;
    const start = () => (worker = new Worker("./dist/node/runtime-worker.js", { execArgv: [] }));
    await openDevice({ threads: 1, worker: start }).then((device) => void bufferOf(device, 4));
    const timer = setInterval(globalThis.gc, 20);
    await new Promise((resolve) => worker.on("exit", resolve));
    clearInterval(timer);
    return "ended";
  };
  assert.equal(await runAlone(["--expose-gc"], program), "ended");
});

test("a destroyed device gives its memory back, though it is still referred to", async () => {
  const program = async (threads) => {
    const device = (globalThis.kept = await openDevice({ threads }));
    const size = 2 ** 27;
    submit(device, (encoder) => encoder.clearBuffer(bufferOf(device, size)));
    await device.queue.onSubmittedWorkDone();
    const full = process.memoryUsage.rss();
    device.destroy();
    while (process.memoryUsage.rss() > full - size) {
      globalThis.gc?.();
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    return "freed";
  };
  assert.equal(await runAlone([], program, 1), "freed");
  assert.equal(await runAlone(["--expose-gc"], program, 2), "freed");
});

test("relaxed SIMD is used where the engine has it, unless the option says no", async () => {
  const program = async (relaxedSimd) => {
    const device = await openDevice({ threads: 1, relaxedSimd });
    const code = `@group(0) @binding(0) var<storage, read_write> x: array<f32>;
      @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
        x[i] = fma(x[i], x[i], -1 - 0x1p-11);
      }`;
    const buffer = bufferOf(device, new Float32Array(4).fill(1 + 2 ** -12));
    dispatch(device, pipelineOf(device, code), [buffer]);
    return (await read(device, buffer, Float32Array))[0];
  };
  const flags = wasmTargets().length > 1 ? [] : ["--experimental-wasm-relaxed-simd"];
  assert.equal(await runAlone(flags, program, true), 2 ** -24);
  assert.equal(await runAlone(flags, program, false), 0);
});

test("a destroyed device is collected", async () => {
  const program = async () => {
    const device = await openDevice({ threads: 1 }).then(
      (made) => (made.destroy(), new WeakRef(made)),
    );
    for (let tries = 0; tries < 10; tries++) {
      await new Promise((resolve) => setTimeout(resolve, 10));
      globalThis.gc();
    }
    return device.deref() === undefined;
  };
  assert.equal(await runAlone(["--expose-gc"], program), true);
});
