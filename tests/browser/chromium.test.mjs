// The package in Chromium, with no bundler and under a strict policy, with and without isolation.

/* global loomc */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { CASES } from "../limits/cases.mjs";
import { closeBrowser, openPage, serve } from "../support/browser.mjs";
import { product } from "./page/product.mjs";

after(closeBrowser);

async function open(t, serverOptions, pageOptions) {
  const page = await openPage(`${await serve(serverOptions)}tests/browser/page/`, pageOptions);
  t.after(() => page.close());
  return page;
}

const runApp = (page, ...options) => page.evaluate((given) => loomc.runApp(...given), options);

/** Fails if some worker of the page never ends. */
const workersEnd = (page) =>
  Promise.all(page.workers().map((worker) => worker.waitForEvent("close")));

for (const isolated of [false, true]) {
  const where = isolated ? "with isolation" : "without isolation";

  test(`${where}, WebGPU and the CPU agree on a kernel compiled in the page`, async (t) => {
    const page = await open(t, { isolated });
    assert.equal(await page.evaluate("crossOriginIsolated"), isolated);
    const gpu = await runApp(page, { device: "gpu" });
    const cpu = await runApp(page, { threads: 3 });
    assert.deepEqual([gpu.target, gpu.threads, gpu.product], ["wgsl:webgpu", 0, product]);
    assert.deepEqual([cpu.target, cpu.product], ["wasm:simd128", product]);
    assert.equal(cpu.threads, isolated ? 3 : 1);
    await workersEnd(page);
    assert.deepEqual(page.problems, []);
  });

  test(`${where}, the same app runs on the CPU when WebGPU is absent`, async (t) => {
    const page = await open(t, { isolated }, { webgpu: false });
    const threads = isolated ? await page.evaluate("navigator.hardwareConcurrency") : 1;
    const reason = "this browser has no WebGPU";
    assert.deepEqual(await runApp(page), { target: "wasm:simd128", threads, reason, product });
    assert.deepEqual(page.problems, []);
  });

  test(`${where}, an endless kernel leaves the page running, and is stopped`, async (t) => {
    const page = await open(t, { isolated });
    const [stopped, next, read] = await page.evaluate(async () => {
      const compiler = await loomc.createCompiler();
      const { artifact } = await compiler.compile(
        await loomc.fetchText("/tests/runtime/spin.loom"),
      );
      await compiler.dispose();
      const runtime = await loomc.createRuntime({ threads: 2 });
      const program = await runtime.load(artifact);
      const out = runtime.createBuffer(16);
      const launch = (step, options) =>
        loomc.outcomeOf(program.launch("spin", { n: 4, step, out }, options));
      const values = () => out.read(Int32Array).then(String, ({ code }) => code);
      return Promise.all([launch(0, { timeout: 100 }), launch(7), values()]);
    });
    assert.equal(stopped, "LIMIT/TIME: spin took over 100 ms");
    assert.match(next, isolated ? /^done$/ : /^RUNTIME\/LOST: .*create another/);
    assert.equal(read, isolated ? "14,14,14,14" : "RUNTIME/LOST");
    if (!isolated) await workersEnd(page);
    assert.deepEqual(page.problems, []);
  });
}

test("a batch runs on workers, and a compile that is stopped fails alone", async (t) => {
  const page = await open(t);
  const { outcomes, reports, later } = await page.evaluate(async () => {
    const compiler = await loomc.createCompiler({ workers: 2 });
    const named = (i) => `func.def @f${i}() {\n  func.return\n}\n`;
    const sources = (length) => Array.from({ length }, (_, i) => named(i));
    const jobs = sources(5).map((source) => ({ source }));
    jobs[1] = { source: sources(50_000).join(""), timeout: 1 };
    const reports = [];
    const results = await compiler.compileBatch(jobs, {
      onProgress: (at) => reports.push(at.done),
    });
    await compiler.dispose();
    return {
      outcomes: results.map((one) => one.error?.code ?? one.artifact.reflection.entries[0].name),
      reports,
      later: await loomc.outcomeOf(compiler.check("")),
    };
  });
  assert.deepEqual(outcomes, ["f0", "LIMIT/TIME", "f2", "f3", "f4"]);
  assert.deepEqual(reports, [1, 2, 3, 4, 5]);
  assert.match(later, /^COMPILER\/DISPOSED: .*create another/);
  assert.deepEqual(page.problems, []);
});

/** How `createCompiler` and `createRuntime` end. */
function startBoth(page, compilerOptions) {
  return page.evaluate((options) => {
    const starts = [loomc.createCompiler(options), loomc.createRuntime({ device: "cpu" })];
    return Promise.all(starts.map(loomc.outcomeOf));
  }, compilerOptions);
}

const answer = (status, type, body) => (_, response) =>
  response.writeHead(status, { "content-type": type }).end(body);

test("missing files are reported, and the options name others", async (t) => {
  const wasm = readFileSync(new URL(import.meta.resolve("loomc/loomc.wasm")));
  const worker = (name) => answer(200, "text/javascript", `import "/dist/web/browser/${name}";`);
  const routes = {
    "/dist/loomc.wasm": answer(404, "text/plain"),
    "/fallback.wasm": answer(200, "text/html", "<!doctype html>"),
    "/untyped.wasm": answer(200, "application/octet-stream", wasm),
    "/elsewhere.js": worker("compile-worker.js"),
  };
  const page = await open(t, { routes });
  const start = async (options) => (await startBoth(page, options))[0];
  assert.match(await start(), /^COMPILER\/MISSING: .*dist\/loomc.wasm gave status 404.*"wasm"/);
  assert.match(await start({ wasm: "/fallback.wasm" }), /^COMPILER\/MISSING: .*an HTML page/);
  const moved = { wasm: "/untyped.wasm", worker: "/elsewhere.js" };
  assert.match(await start({ ...moved, worker: "/no.js" }), /^COMPILER\/WORKER: .*did not load/);
  assert.deepEqual((await runApp(page, { device: "cpu" }, moved)).product, product);

  delete routes["/dist/loomc.wasm"];
  assert.equal(await start(), "done");
});

test("a policy that blocks workers is reported, and the compiler can do without", async (t) => {
  const policy = "script-src 'self' 'wasm-unsafe-eval'; worker-src 'none'";
  const page = await open(t, { policy });
  const [compiler, runtime] = await startBoth(page);
  assert.match(compiler, /^COMPILER\/WORKER: .*Content-Security-Policy.*"workers: 0"/);
  assert.match(runtime, /^RUNTIME\/WORKER: .*Content-Security-Policy/);
  assert.deepEqual((await runApp(page, { device: "gpu" }, { workers: 0 })).product, product);
});

test("a policy that blocks WebAssembly is reported", async (t) => {
  const [compiler, runtime] = await startBoth(await open(t, { policy: "default-src 'self'" }));
  assert.match(compiler, /^COMPILER\/UNSUPPORTED: .*add 'wasm-unsafe-eval'/);
  assert.match(runtime, /^RUNTIME\/UNSUPPORTED: .*add 'wasm-unsafe-eval'/);
});

test("a worker's small stack suffices for all that nests", async (t) => {
  const jobs = CASES.filter(({ code }) => code.endsWith("NESTING")).flatMap((row) => {
    const { name, action, targets, code, most, below, above } = row;
    return [
      { name, action, target: targets[0], options: above(20 * most).options, code },
      ...targets.map((target) => ({ name, action, target, options: below() })),
    ];
  });
  const page = await open(t);
  const codes = await page.evaluate(async (all) => {
    const compiler = await loomc.createCompiler({ workers: 1 });
    const run = async ({ action, target, options: { source, ...options } }) =>
      (await compiler[action](source, { ...options, target })).diagnostics[0]?.code;
    return Promise.all(all.map((job) => run(job).catch(String)));
  }, jobs);
  for (const [i, { name, target, code }] of jobs.entries())
    assert.ok(
      code ? codes[i]?.endsWith("NESTING") : !codes[i],
      `${name} on ${target}: ${codes[i]}`,
    );
});
