// The pool of compile workers: its growth, batches, stopping, the cache and faults at the start.

import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { createCompiler } from "loomc";
import { readText } from "../support/files.mjs";

const wasmUrl = new URL(import.meta.resolve("loomc/loomc.wasm"));
const named = (name) => `func.def @${name}() {\n  func.return\n}\n`;
const nameOf = ({ artifact }) => artifact.reflection.entries[0].name;
const source = named("f");

/** A compiler, with its workers, their exits and what was posted to them. */
async function start(t, options, host = {}) {
  const [workers, exits, posts] = [[], [], []];
  const worker = () => {
    if (workers.length === host.most) throw new Error("no more");
    const started = new Worker(new URL("inputs/moody-worker.mjs", import.meta.url));
    const post = started.postMessage.bind(started);
    started.postMessage = (message) => (posts.push(message), post(message));
    workers.push(started);
    exits.push(new Promise((resolve) => started.on("exit", resolve)));
    return started;
  };
  const compiler = await createCompiler({ worker, ...options });
  t.after(() => compiler.dispose());
  const jobCount = () => posts.filter(({ method }) => method === "perform").length;
  return { compiler, workers, exits, posts, jobCount };
}

test("workers start on demand, up to the limit, and share one module", async (t) => {
  const { compiler, workers, posts } = await start(t, { workers: 3 });
  for (const name of ["a", "b"]) await compiler.compile(named(name));
  assert.equal(workers.length, 1);

  const controller = new AbortController();
  const { signal } = controller;
  const hang = () =>
    assert.rejects(compiler.compile(source, { filename: "endless", signal }), {
      name: "AbortError",
    });
  const hung = [hang(), hang()];
  const names = ["c", "d", "e", "g"];
  const results = await Promise.all(names.map((name) => compiler.compile(named(name))));
  assert.deepEqual(results.map(nameOf), names);
  assert.equal(workers.length, 3);
  const modules = posts.filter((message) => message instanceof WebAssembly.Module);
  assert.deepEqual([modules.length, new Set(modules).size], [3, 1]);
  controller.abort();
  await Promise.all(hung);
});

test("a time limit ends the worker, and does not count the wait for one", async (t) => {
  const { compiler, exits } = await start(t, { workers: 1 });
  const endless = compiler.compile(source, { filename: "endless", timeout: 50 });
  const next = compiler.compile(source);
  await assert.rejects(endless, { code: "LIMIT/TIME", message: "endless took over 50 ms" });
  await exits[0];
  assert.equal((await next).ok, true);

  t.mock.timers.enable({ apis: ["setTimeout"] });
  const calls = [compiler.compile(named("a")), compiler.compile(named("b"), { timeout: 1000 })];
  t.mock.timers.tick(2000);
  assert.deepEqual((await Promise.all(calls)).map(nameOf), ["a", "b"]);
});

test("a caller that is busy past the time limit still gets an answer that waits", async (t) => {
  const { compiler, jobCount } = await start(t, { workers: 1 });
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const call = compiler.compile(source, { timeout: 1000 });
  while (jobCount() === 0) await null;
  t.mock.timers.tick(1000);
  assert.equal((await call).ok, true);
});

test("a signal ends a running job's worker, and drops waiting jobs", async (t) => {
  const { compiler, exits, jobCount } = await start(t, { workers: 1 });
  const [running, waiting] = [new AbortController(), new AbortController()];
  const endless = compiler.check(source, { filename: "endless", signal: running.signal });
  const dropped = Array.from({ length: 20 }, () =>
    assert.rejects(compiler.compile(source, { signal: waiting.signal }), /not wanted/),
  );
  assert.equal(getEventListeners(waiting.signal, "abort").length, 1);
  waiting.abort(new Error("not wanted"));
  await Promise.all(dropped);
  running.abort();
  await assert.rejects(endless, { name: "AbortError" });
  await exits[0];
  assert.equal(jobCount(), 1);

  assert.equal((await compiler.compile(source)).ok, true);
  await assert.rejects(compiler.compile(source, { signal: running.signal }), {
    name: "AbortError",
  });
});

test("a worker that died while idle fails no job", async (t) => {
  const { compiler, workers } = await start(t, { workers: 1 });
  await workers[0].terminate();
  assert.equal((await compiler.compile(source)).ok, true);
});

test("a batch keeps its order, reports progress, and its jobs fail alone", async (t) => {
  const { compiler } = await start(t, { workers: 2 });
  const jobs = [
    { source: named("a") },
    { source, filename: "fatal" },
    { source: "func.def" },
    { source, filename: "endless", timeout: 50 },
    { source, unchecked: "false" },
    null,
    { source: named("b"), target: "vm:core", signal: undefined },
  ];
  const reports = [];
  const results = await compiler.compileBatch(jobs, { onProgress: (step) => reports.push(step) });
  const summary = (result) =>
    result.ok ? nameOf(result) : (result.error ?? result.diagnostics[0]).code.split("/")[0];
  const wanted = ["a", "COMPILER", "SYNTAX", "LIMIT", "COMPILER", "COMPILER", "b"];
  assert.deepEqual(results.map(summary), wanted);
  assert.equal(results[1].error.code, "COMPILER/CRASHED");
  assert.deepEqual(
    reports.map(({ done, total }) => [done, total]),
    jobs.map((_, i) => [i + 1, jobs.length]),
  );
  assert.deepEqual(
    reports.sort((a, b) => a.index - b.index).map(({ result }) => result),
    results,
  );
  assert.deepEqual(await compiler.compileBatch([]), []);
  await assert.rejects(compiler.compileBatch(source), { code: "COMPILER/OPTION" });
});

test("a signal, a throwing callback or dispose stops a whole batch", async (t) => {
  const { compiler, jobCount } = await start(t, { workers: 1, cacheBytes: 0 });
  const jobs = Array.from({ length: 100 }, () => ({ source }));
  const controller = new AbortController();
  const stops = [
    [() => controller.abort(), { name: "AbortError" }, controller.signal],
    [() => assert.fail("from the callback"), /from the callback/],
    [() => compiler.dispose(), { code: "COMPILER/DISPOSED" }],
  ];
  for (const [stop, error, signal] of stops) {
    const before = jobCount();
    const onProgress = ({ done }) => done === 3 && stop();
    await assert.rejects(compiler.compileBatch(jobs, { signal, onProgress }), error);
    assert.ok(jobCount() - before <= 5);
  }
  await assert.rejects(compiler.compileBatch([]), { code: "COMPILER/DISPOSED" });
});

test("the cache goes by content, and callers cannot change what it holds", async (t) => {
  const { compiler, jobCount } = await start(t, { workers: 1 });
  const scale = readText("tests/compiler/inputs/scale.loom");
  const options = { config: { "scale.factor": 2 } };
  const first = await compiler.compile(scale, options);
  const wanted = structuredClone(first);
  for (let result = first, round = 0; round < 2; round++) {
    result.artifact.code.fill(0);
    result.artifact.reflection.entries.pop();
    result.diagnostics.push("more");
    result = await compiler.compile(scale, { config: { scale: { factor: 2 } }, timeout: 1e6 });
    assert.deepEqual(result, wanted);
  }
  assert.equal(jobCount(), 1);

  const changes = [{ config: { "scale.factor": 3 } }, { target: "vm:core" }, { unchecked: true }];
  for (const change of changes)
    assert.notDeepEqual(await compiler.compile(scale, { ...options, ...change }), wanted);
  assert.equal((await compiler.check(scale, options)).artifact, undefined);

  const before = jobCount();
  const bytes = Uint8Array.of(0);
  for (let byte = 0; byte < 2 * 256; byte++) await compiler.check(bytes.fill(byte));
  assert.equal(jobCount() - before, 256);
});

test("dispose rejects a pending call that the cache would answer", async (t) => {
  const { compiler } = await start(t, { workers: 1 });
  await compiler.check(source);
  const rejection = assert.rejects(compiler.check(source), { code: "COMPILER/DISPOSED" });
  await Promise.all([compiler.dispose(), rejection]);
});

test("the cache tells where one text ends, and takes a source that is far too large", async (t) => {
  const { compiler } = await start(t, { workers: 1 });
  assert.equal((await compiler.check(`${source}x`, { filename: "y" })).ok, false);
  assert.equal((await compiler.check(source, { filename: "xy" })).ok, true);
  const { diagnostics } = await compiler.check("\0".repeat(90 << 20));
  assert.equal(diagnostics[0].code, "LIMIT/SOURCE_SIZE");
});

test("the cache is bounded, and drops what was used longest ago", async (t) => {
  const { compiler, jobCount } = await start(t, { workers: 1, cacheBytes: 50_000 });
  // Two of these fit, at two bytes a character.
  const padded = (name, length = 10_000) => named(name).padEnd(length);
  let misses = "";
  for (const name of "abacabXa") {
    const before = jobCount();
    await compiler.check(name === "X" ? padded(name, 30_000) : padded(name));
    if (jobCount() > before) misses += name;
  }
  assert.equal(misses, "abcbX");
});

test("a profile is frozen once, and reaches each worker once", async (t) => {
  const { compiler, posts } = await start(t, { workers: 1, cacheBytes: 0 });
  const tiled = readText("examples/matmul_tiled.loom");
  const fits = async (maxFlatWorkgroupSize, padding = 0) => {
    const profile = JSON.stringify({ limits: { maxFlatWorkgroupSize } }).padEnd(padding);
    return (await compiler.compile(tiled, { target: "wgsl:webgpu", profile })).ok;
  };
  const images = () => posts.flatMap(({ values }) => [...(values?.[1]?.images.values() ?? [])]);
  for (const size of [256, 128, 256, 128]) assert.equal(await fits(size), size === 256);
  assert.equal(images().length, 2);
  assert.ok(images()[0].buffer instanceof SharedArrayBuffer);

  await assert.rejects(compiler.compile(source, { filename: "fatal" }));
  assert.equal(await fits(256), true);
  assert.equal(images()[2], images()[0]);

  // This one overfills the store, after which the numbers mean other profiles.
  assert.equal(await fits(256, 3 << 20), true);
  assert.deepEqual([await fits(128), await fits(256), images().length], [false, true, 6]);
});

test("with no workers, the same results come from this thread", async (t) => {
  const { compiler, workers } = await start(t, { workers: 0 });
  const { compiler: pooled } = await start(t, { workers: 1 });
  const guard = readText("tests/compiler/inputs/guard.loom");
  const options = { target: "vm:core", entry: "count" };
  const result = await compiler.compile(guard, options);
  assert.deepEqual(result, await pooled.compile(guard, options));
  const program = await compiler.createReferenceRuntime().load(result.artifact);
  assert.deepEqual(await program.call("count", { step: 4 }), [12]);

  const controller = new AbortController();
  setImmediate(() => controller.abort());
  const jobs = Array.from({ length: 1000 }, (_, i) => ({ source: named(`f${i}`) }));
  await assert.rejects(compiler.compileBatch(jobs, { signal: controller.signal }));
  assert.equal((await compiler.compile(source)).ok, true);
  assert.equal(workers.length, 0);
});

test("the module may be given as a URL, a path, bytes or compiled", async () => {
  const bytes = readFileSync(wasmUrl);
  const forms = [
    wasmUrl,
    wasmUrl.href,
    fileURLToPath(wasmUrl),
    bytes,
    new WebAssembly.Module(bytes),
  ];
  for (const wasm of forms)
    assert.equal((await (await createCompiler({ wasm, workers: 0 })).check(source)).ok, true);
});

test("a missing or wrong module, or a bad option, is reported with advice", async () => {
  const empty = Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0);
  for (const wasm of ["missing.wasm", import.meta.url, empty])
    await assert.rejects(createCompiler({ wasm }), {
      code: "COMPILER/MISSING",
      message: /install/,
    });
  const bad = [
    { workers: -1 },
    { workers: null },
    { cacheBytes: "1" },
    { wasm: 1 },
    { worker: {} },
  ];
  for (const options of [...bad, { threads: 2 }, null])
    await assert.rejects(createCompiler(options), { code: "COMPILER/OPTION" });
});

const blocked = { code: "COMPILER/WORKER", message: /option "worker".*"workers: 0"/ };

test("a worker that is missing, refused or mute is reported", async (t) => {
  await assert.rejects(createCompiler({ worker: new URL("missing.js", import.meta.url) }), blocked);
  await assert.rejects(start(t, {}, { most: 0 }), blocked);

  t.mock.timers.enable({ apis: ["setTimeout"] });
  const mute = () => {
    setImmediate(() => [30_000, 1000].forEach((time) => t.mock.timers.tick(time)));
    return new Worker("setInterval(() => {}, 1000)", { eval: true });
  };
  await assert.rejects(createCompiler({ worker: mute }), { ...blocked, message: /did not answer/ });
});

test("a pool that cannot grow works on, and one that cannot replace a worker says so", async (t) => {
  const { compiler } = await start(t, { workers: 4 }, { most: 1 });
  const names = ["a", "b", "c"];
  const results = await Promise.all(names.map((name) => compiler.compile(named(name))));
  assert.deepEqual(results.map(nameOf), names);
  await Promise.all([
    assert.rejects(compiler.compile(source, { filename: "fatal" }), { code: "COMPILER/CRASHED" }),
    assert.rejects(compiler.compile(source), blocked),
  ]);
});

test("a pool grows again after a worker could not start", async (t) => {
  const host = { most: 1 };
  const { compiler, workers } = await start(t, { workers: 2 }, host);
  await Promise.all(["a", "b"].map((name) => compiler.compile(named(name))));
  host.most = 2;
  const endless = assert.rejects(compiler.compile(source, { filename: "endless" }));
  assert.equal((await compiler.compile(source)).ok, true);
  assert.equal(workers.length, 2);
  await Promise.all([compiler.dispose(), endless]);
});

test("a library that is given twice counts once, even with no room to keep it", async (t) => {
  const { compiler } = await start(t, { workers: 1, cacheBytes: 0 });
  const library = { source: "func.def public @g() {\n  func.return\n}\n", filename: "g.loom" };
  const caller = "func.decl @g()\nfunc.def public @f() {\n  func.call @g() : ()\n  func.return\n}";
  const { diagnostics } = await compiler.compile(caller, { libraries: [library, { ...library }] });
  assert.deepEqual(diagnostics, []);
});
