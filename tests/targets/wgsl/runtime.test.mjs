// The runtime on an app's GPUDevice, and how it picks one of its own.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createRuntime } from "loomc/runtime";
import { readText } from "../../support/files.mjs";
import { gpu, requestDevice } from "../../support/gpu.mjs";
import { Random, f16Bits } from "../../support/numbers.mjs";
import { compile } from "../../support/run.mjs";

const target = "wgsl:webgpu";
const source = readText("tests/targets/wgsl/runtime.loom");
const entry = ["successors", "byte_successors", "number", "overlap", "echo", "wary"];
const artifact = await compile(source, { target, entry, filename: "runtime.loom" });
const small = await compile(source, { target, entry: "successors" });
const wasm = await compile(source, { target: "wasm:simd128", entry: "successors" });

const device = await requestDevice();
const uncaptured = [];
device.onuncapturederror = ({ error }) => uncaptured.push(error.message);
const runtime = await createRuntime({ device });
const program = await runtime.load(artifact);

const { STORAGE, COPY_SRC, COPY_DST, UNIFORM } = globalThis.GPUBufferUsage;
const ramp = (Type, length) => Type.from({ length }, (_, i) => i);

test("writes and reads of any offset and length touch only their bytes", async () => {
  const random = new Random(1);
  for (const size of [0, 1, 2, 3, 5, 7, 262, 519]) {
    const model = random.bytes(size);
    const buffer = runtime.createBuffer(model);
    const reads = [];
    for (let i = 0; i < 12; i++) {
      const offset = random.int(0, size);
      const bytes = random.bytes(random.int(0, Math.min(size - offset, i % 2 ? 5 : size)));
      buffer.write(bytes, offset);
      model.set(bytes, offset);
      const from = random.int(0, size);
      reads.push([buffer.slice(from).read(), model.slice(from)]);
    }
    for (const [read, expected] of reads) assert.deepEqual(await read, expected);
    assert.deepEqual(await buffer.read(), model);
  }
});

test("slices start at any element, of one buffer or of two", async () => {
  for (const [Type, name] of [
    [Int32Array, "successors"],
    [Uint8Array, "byte_successors"],
  ]) {
    const size = Type.BYTES_PER_ELEMENT;
    for (const isShared of [false, true]) {
      for (const [first, second, n] of [
        [0, 7, 7],
        [259, 1, 5],
        [65, 598, 3],
        [3, 601, 0],
      ]) {
        const expected = ramp(Type, 601);
        const whole = runtime.createBuffer(expected);
        const origin = isShared ? whole : runtime.createBuffer(expected);
        const from = origin.slice(first * size, n * size);
        // The two workgroups too many must change nothing.
        await program.launch(name, { n: n + 2, from, to: whole.slice(second * size, n * size) });
        for (let i = 0; i < n; i++) expected[second + i] = first + i + 1;
        assert.deepEqual(await whole.read(Type), expected);
      }
    }
  }
  const odd = runtime.createBuffer(16).slice(2, 8);
  await assert.rejects(program.launch("successors", { n: 1, from: odd, to: odd }), {
    code: "ARGUMENT/RANGE",
    message: /argument "from" must start at a multiple of 4 bytes on a GPU, not at 2/,
  });
});

test("one buffer may be passed for several arguments", async () => {
  const [p, q, r] = [7, 8, 9].map((value) => runtime.createBuffer(Int32Array.of(value, 5)));
  assert.deepEqual(await program.call("overlap", { a: p, b: q, c: r }), [1, 9]);
  assert.deepEqual(await program.call("overlap", { a: p, b: p, c: r }), [2, 9]);
  assert.deepEqual(await program.call("overlap", { a: p, b: q, c: p }), [1, 1]);
  assert.deepEqual(await program.call("overlap", { a: p, b: q, c: q }), [1, 2]);
  assert.deepEqual(await program.call("overlap", { a: p, b: p, c: p }), [2, 2]);
  assert.deepEqual(await program.call("overlap", { a: r, b: r.slice(4), c: r }), [1, 1]);
});

test("each workgroup of a range runs once, also past 65,535 on any axis", async () => {
  for (const [grid, first, count] of [
    [[70000, 1, 1], 0, Infinity],
    [[1, 65536, 2], 3, 131000],
    [[2, 1, 65540], 1, 131078],
    [[5, 4, 6], 7, 91],
    [[5, 4, 6], 11, 2],
    [[5, 4, 6], 115, 50],
    [[5, 0, 6], 0, 1],
  ]) {
    const [wide, high, deep] = grid;
    const out = runtime.createBuffer(4 * wide * high * deep);
    const range = count < Infinity ? { first, count } : undefined;
    const launch = program.launch("number", { out }, { workload: { wide, high, deep }, range });
    assert.deepEqual(await launch, { grid });
    const expected = (i) => (i >= first && i < first + count ? i + 1 : 0);
    const wrong = (await out.read(Int32Array)).findIndex((mark, i) => mark !== expected(i));
    assert.equal(wrong, -1, `${grid} from ${first}`);
  }
  const workload = { wide: 2 ** 31 - 1, high: 2 ** 20, deep: 1 };
  await assert.rejects(program.launch("number", { out: runtime.createBuffer(4) }, { workload }), {
    code: "LIMIT/GRID",
  });
});

test("functions give results, and predicates and assertions fail", async () => {
  const values = { flag: true, byte: 200, long: -(2n ** 62n) - 1n, half: 0.1, lanes: [1, -2, 3] };
  assert.deepEqual(await program.call("echo", { ...values, single: -Infinity }), [
    ...[true, -56, values.long, 1638 / 16384, values.lanes, -Infinity],
  ]);
  const [bad, good] = [3, 8].map((taboo) => program.launch("wary", { taboo }));
  await assert.rejects(bad, {
    code: "KERNEL/ASSERTION",
    message: /^runtime.loom:\d+:3: assertion failed in wary: an invocation has the taboo id/,
  });
  await good;
  const to = runtime.createBuffer(4);
  await assert.rejects(program.launch("successors", { n: -1, from: to, to }), {
    code: "ARGUMENT/PREDICATE",
  });
});

test("queued work is one submission, and keeps its order", async (t) => {
  const to = runtime.createBuffer(4);
  const step = () => program.launch("successors", { n: 1, from: to, to });
  const submit = t.mock.method(Object.getPrototypeOf(device.queue), "submit");
  const queued = [step(), step(), to.read(Int32Array), step(), to.read(Int32Array)];
  const [, , [second], , [third]] = await Promise.all(queued);
  assert.deepEqual([second, third, submit.mock.callCount()], [2, 3, 1]);

  // More than the parameter blocks of one submission hold.
  const launches = [step()];
  to.write(Int32Array.of(100));
  for (let i = 0; i < 1100; i++) launches.push(step());
  const last = to.read(Int32Array);
  to.destroy();
  await Promise.all(launches);
  assert.deepEqual([...(await last)], [1200]);
});

test("buffers are shared with the app both ways", async () => {
  const theirs = device.createBuffer({ size: 12, usage: STORAGE | COPY_SRC | COPY_DST });
  device.queue.writeBuffer(theirs, 0, Int32Array.of(10, 20, 30));
  const from = runtime.importBuffer(theirs);
  const to = runtime.createBuffer(16).slice(4);
  const launch = program.launch("successors", { n: 3, from, to });
  runtime.flush();
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(to.gpuBuffer, to.byteOffset, theirs, 0, 12);
  device.queue.submit([encoder.finish()]);
  await launch;
  from.destroy();
  // Two imports of one GPUBuffer are known to overlap.
  const [again, twice] = [runtime.importBuffer(theirs), runtime.importBuffer(theirs)];
  await program.launch("successors", { n: 2, from: again, to: twice });
  assert.deepEqual([...(await again.read(Int32Array))], [12, 22, 31]);

  theirs.destroy();
  await assert.rejects(again.read(), { code: "DEVICE/REFUSED", message: /destroyed/ });
  const importing = (size, usage) => runtime.importBuffer(device.createBuffer({ size, usage }));
  assert.throws(() => importing(8, UNIFORM), { code: "BUFFER/USAGE", message: /STORAGE/ });
  assert.throws(() => importing(6, STORAGE), /multiple of 4/);
  assert.throws(() => runtime.importBuffer(new ArrayBuffer(4)), /must be a GPUBuffer/);
  assert.throws(() => importing(8, STORAGE).write(new Uint8Array(4)), /COPY_DST/);
  await assert.rejects(importing(8, STORAGE).read(), /COPY_SRC/);
});

test("what the device lacks is named, and another artifact is tried", async () => {
  const demanding = (invocations, profile) =>
    compile(source, { target, entry: "demanding", config: { invocations }, profile });
  await assert.rejects(runtime.load(await demanding(512)), {
    code: "DEVICE/LIMIT",
    message: /demanding needs max\w+ of 512, but the device has 256: raise it in requiredLimits/,
  });
  const native = await demanding(2, {
    features: { float16: true, storageBuffer16BitAccess: true },
  });
  await assert.rejects(runtime.load(native), {
    code: "DEVICE/FEATURE",
    message: /demanding needs the feature "shader-f16", which the device lacks/,
  });
  const data = runtime.createBuffer(Uint16Array.from([3, 0.5], f16Bits));
  await (await runtime.load([native, await demanding(2)])).launch("demanding", { data });
  assert.deepEqual(await data.read(Uint16Array), Uint16Array.from([9, 0.25], f16Bits));

  assert.throws(() => runtime.createBuffer(2 ** 28 + 1), { code: "LIMIT/MEMORY" });
  const large = runtime.createBuffer(2 ** 27 + 4);
  await assert.rejects(program.launch("successors", { n: 1, from: large, to: data }), {
    code: "DEVICE/LIMIT",
    message: /"from" needs a binding of 134217732 bytes, but maxStorageBufferBindingSize/,
  });
  large.destroy();
  await assert.rejects(runtime.load({ ...small, code: small.code.slice(9) }), {
    code: "ARTIFACT/INVALID",
    message: /the device refuses the code: .*:1:/s,
  });
});

test("a lost device and disposal reject what is pending", async () => {
  for (const code of ["RUNTIME/LOST", "RUNTIME/DISPOSED"]) {
    const doomed = await createRuntime({ device: await requestDevice() });
    const loaded = await doomed.load(small);
    const [from, to] = [doomed.createBuffer(4), doomed.createBuffer(4)];
    const pending = [loaded.launch("successors", { n: 1, from, to }), to.read()];
    if (code === "RUNTIME/LOST") doomed.device.destroy();
    else void doomed.dispose();
    await Promise.all(pending.map((promise) => assert.rejects(promise, { code })));
    await assert.rejects(to.read(), { code });
    await assert.rejects(doomed.load(small), { code });
  }
  await (await createRuntime({ device })).dispose();
  assert.deepEqual(await runtime.createBuffer(Uint8Array.of(7)).read(), Uint8Array.of(7));
});

test("createRuntime says what it took and why, and one program runs on either", async () => {
  const hardware = {
    async requestAdapter() {
      const adapter = await gpu.requestAdapter();
      const { features, limits } = adapter;
      const info = { description: "a card", isFallbackAdapter: false };
      return { features, limits, info, requestDevice: (asked) => adapter.requestDevice(asked) };
    },
  };
  const none = { requestAdapter: async () => null };
  for (const [options, kind, reason] of [
    [{ gpu: hardware }, "gpu", /has an adapter \(a card\)/],
    [{ gpu: hardware, threads: 1 }, "cpu", /the caller chose it/],
    [{ gpu: none }, "cpu", /WebGPU has no adapter/],
    [{}, "cpu", /adapter \(llvmpipe.*\) is software/],
    [{ device: "gpu" }, "gpu", /llvmpipe/],
  ]) {
    const chosen = await createRuntime(options);
    assert.deepEqual([chosen.kind, Boolean(chosen.device)], [kind, kind === "gpu"]);
    assert.match(chosen.reason, reason);
    const to = chosen.createBuffer(Int32Array.of(41));
    await (await chosen.load([small, wasm])).launch("successors", { n: 1, from: to, to });
    assert.deepEqual([...(await to.read(Int32Array))], [42]);
    await assert.rejects(chosen.load(kind === "gpu" ? wasm : small), { code: "ARTIFACT/TARGET" });
    await chosen.dispose();
  }
  await assert.rejects(createRuntime({ device: "gpu", gpu: none }), { code: "DEVICE/MISSING" });
  await assert.rejects(createRuntime({ device: "tpu" }), /"gpu" or a GPUDevice, not "tpu"/);
});

test("the app saw no error of the runtime's", () => assert.deepEqual(uncaptured, []));
