// Signals and time limits on launches, and runtimes that cannot start.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { createRuntime } from "loomc/runtime";
import { readText, root } from "../support/files.mjs";
import { compile, compiler } from "../support/run.mjs";
import { artifact, over } from "./handwritten.mjs";

const spin = readText("tests/runtime/spin.loom");
const late = { name: "RuntimeError", code: "LIMIT/TIME" };

async function start(t, runtime) {
  t.after(() => runtime.dispose());
  const program = await runtime.load(await compile(spin, { target: runtime.targets[0] }));
  const out = runtime.createBuffer(4 * 64);
  return {
    launch: (step, options) => program.launch("spin", { n: 64, step, out }, options),
    values: async () => [...new Set(await out.read(Int32Array))],
  };
}

for (const threads of [1, 3]) {
  test(`an endless kernel on ${threads} threads is stopped, and the buffers stay`, async (t) => {
    const runtime = await createRuntime({ threads });
    assert.equal(runtime.threads, threads);
    const { launch, values } = await start(t, runtime);
    await launch(7);
    await assert.rejects(launch(0, { timeout: 30 }), late);
    assert.deepEqual(await values(), [14]);

    const controller = new AbortController();
    const [before, endless, next] = [
      launch(3),
      launch(0, { signal: controller.signal }),
      launch(11),
    ];
    await before;
    controller.abort(new Error("enough"));
    await assert.rejects(endless, /enough/);
    await next;
    assert.deepEqual(await values(), [11]);
  });
}

test("a long counted loop is stopped, and one that ends makes all its trips", async (t) => {
  const runtime = await createRuntime({ threads: 1 });
  t.after(() => runtime.dispose());
  const source = readText("tests/runtime/count.loom");
  const program = await runtime.load(await compile(source, { target: "wasm:simd128" }));
  const out = runtime.createBuffer(4 * 1024);
  const top = 2 ** 31 - 1;
  const endless = { first: -top, end: top, stride: 1, out };
  await assert.rejects(program.launch("count", endless, { timeout: 30 }), late);
  // Had the loop reached its end for any invocation, that one would have stored its hash.
  assert.deepEqual(await out.read(Int32Array), new Int32Array(1024));

  for (const [first, end, stride] of [
    [5, 5, 1],
    [0, 4096, 1],
    [-7, 25000, 3],
    [top - 9000, top, 2],
    [-top, top, 2 ** 19 - 1],
    [-top, top, 2 ** 19 + 1],
  ]) {
    let hash = 1023;
    for (let k = first; k < end; k += stride) hash = Math.imul(hash, 31) ^ k;
    await program.launch("count", { first, end, stride, out });
    assert.equal((await out.read(Int32Array))[1023], hash, `${first} to ${end} by ${stride}`);
  }
});

test("a launch that is stopped in the queue never runs, and stops no other", async (t) => {
  const { launch, values } = await start(t, await createRuntime({ threads: 2 }));
  const controller = new AbortController();
  const endless = launch(0, { signal: controller.signal });
  let isOver = false;
  endless.catch(() => (isOver = true));
  await assert.rejects(launch(7, { timeout: 10 }), late);
  await assert.rejects(launch(7, { signal: AbortSignal.abort() }), { name: "AbortError" });
  assert.equal(isOver, false);
  controller.abort();
  assert.deepEqual(await values(), [0]);
});

test("a stop that races with a launch's end never reaches the next launch", async (t) => {
  const { launch, values } = await start(t, await createRuntime({ threads: 2 }));
  for (let round = 0; round < 500; round++) {
    const controller = new AbortController();
    const step = 100 + round;
    const both = Promise.allSettled([launch(1, { signal: controller.signal }), launch(step)]);
    await null;
    for (const until = performance.now() + round / 2000; performance.now() < until;);
    controller.abort();
    await both;
    assert.deepEqual(await values(), [step]);
  }
});

test("a signal that aborts after its launch has no effect", async (t) => {
  for (const runtime of [await createRuntime({ threads: 1 }), compiler.createReferenceRuntime()]) {
    const { launch, values } = await start(t, runtime);
    const controller = new AbortController();
    await launch(3, { signal: controller.signal, timeout: 2 ** 40 });
    controller.abort();
    assert.deepEqual(await values(), [12]);
  }
});

test("an endless function is stopped", async (t) => {
  const runtime = await createRuntime({ threads: 1 });
  t.after(() => runtime.dispose());
  const guard = readText("tests/compiler/inputs/guard.loom");
  const program = await runtime.load(await compile(guard, { entry: "count" }));
  await assert.rejects(program.call("count", { step: 0 }, { timeout: 30 }), late);
  assert.deepEqual(await program.call("count", { step: 4 }), [12]);
});

test("stopping a kernel loses the reference runtime", async (t) => {
  const { launch, values } = await start(t, compiler.createReferenceRuntime());
  await Promise.all([
    assert.rejects(launch(0, { timeout: 30 }), late),
    assert.rejects(values(), { code: "RUNTIME/LOST", message: /create another/ }),
  ]);
});

test("a signal or a time limit of the wrong type is refused", async (t) => {
  const { launch } = await start(t, await createRuntime({ threads: 1 }));
  for (const options of [{ signal: {} }, { signal: null }, { timeout: "1" }, { timeout: NaN }])
    await assert.rejects(launch(1, options), { code: "ARGUMENT/TYPE" });
});

test("a misspelt option of createRuntime is refused", async () => {
  const unknown = { code: "ARGUMENT/UNKNOWN", message: /"thread" is unknown .*threads/ };
  await assert.rejects(createRuntime({ thread: 1 }), unknown);
});

test("a worker that cannot start is reported, and its fellows are ended", async () => {
  const blocked = { code: "RUNTIME/WORKER", message: /option "worker"/ };
  const missing = new URL("missing.js", import.meta.url);
  await assert.rejects(createRuntime({ threads: 2, worker: missing }), blocked);

  let exit;
  const onlyOne = () => {
    if (exit) throw new Error("no more");
    const worker = new Worker(new URL(import.meta.resolve("loomc/runtime-worker")));
    exit = new Promise((resolve) => worker.on("exit", resolve));
    return worker;
  };
  await assert.rejects(createRuntime({ threads: 2, worker: onlyOne }), blocked);
  await exit;
});

test("an engine that refuses a shared memory of 4 GiB runs kernels in a smaller one", async () => {
  const script = `
    WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
      construct(Memory, [limits]) {
        if (limits.maximum > 5000) throw new RangeError("Out of memory");
        return new Memory(limits);
      },
    });
    import(${JSON.stringify(import.meta.resolve("loomc/runtime-worker"))});`;
  const worker = () => new Worker(script, { eval: true });
  const runtime = await createRuntime({ threads: 2, worker });
  const program = await runtime.load(artifact);
  const counts = runtime.createBuffer(12);
  await program.launch("visit", { counts }, over(3, 1, 1));
  assert.deepEqual([...(await counts.read(Int32Array))], [1, 1, 1]);
  await assert.rejects(runtime.createBuffer(2 ** 29).read(), /out of memory/);
  await runtime.dispose();
});

test("an engine without SIMD is reported", async (t) => {
  t.mock.method(WebAssembly, "validate", (bytes) => !bytes.includes(0x7b));
  const unsupported = { code: "RUNTIME/UNSUPPORTED", message: /no WebAssembly SIMD: use Chrome/ };
  await assert.rejects(createRuntime({ device: "cpu" }), unsupported);
});

test("an engine without WebAssembly is reported", () => {
  const script = `for (const start of [
    require("loomc").createCompiler(), require("loomc/runtime").createRuntime({ device: "cpu" }),
  ]) start.catch(({ code }) => console.log(code));`;
  const options = { cwd: root, encoding: "utf8" };
  const { stdout } = spawnSync(process.execPath, ["--jitless", "-e", script], options);
  assert.deepEqual(stdout.split("\n").sort(), ["", "COMPILER/UNSUPPORTED", "RUNTIME/UNSUPPORTED"]);
});
