// loomc/webgpu in Chromium, with no bundler and under a strict policy.

/* global run, GPUAdapter, GPUBufferUsage, GPUDevice */

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { closeBrowser, openPage, serve } from "../support/browser.mjs";
import { readText } from "../support/files.mjs";

after(closeBrowser);

const APP = readText("tests/package/app/fallback.js");
const ON_CPU = { isInstalled: true, vendor: "loomc", squares: [0, 1, 4, 9] };

const reply = (type, text) => (_, response) =>
  response.writeHead(200, { "content-type": type }).end(text);

const routes = {
  "/": reply("text/html", '<!doctype html><script type="module" src="app.js"></script>'),
  "/app.js": reply("text/javascript", APP.replace("loomc/webgpu", "/dist/web/browser/webgpu.js")),
};

async function open(t, isolated, pageOptions) {
  const page = await openPage(await serve({ isolated, routes }), pageOptions);
  t.after(() => page.close());
  return page;
}

async function startEndlessShader() {
  const device = (globalThis.device = await (await navigator.gpu.requestAdapter()).requestDevice());
  const module = device.createShaderModule({
    code: `@group(0) @binding(0) var<storage, read_write> flag: atomic<u32>;
      @compute @workgroup_size(1) fn main() { while atomicLoad(&flag) == 0 {} }`,
  });
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module } });
  const buffer = device.createBuffer({ size: 4, usage: GPUBufferUsage.STORAGE });
  const entries = [{ binding: 0, resource: { buffer } }];
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(8);
  pass.end();
  device.queue.submit([encoder.finish()]);
  globalThis.done = device.queue.onSubmittedWorkDone();
  return device instanceof GPUDevice;
}

for (const isolated of [false, true])
  test(`${isolated ? "with" : "without"} isolation, install stands in for WebGPU`, async (t) => {
    const page = await open(t, isolated, { webgpu: false });
    assert.deepEqual(await page.evaluate(() => run()), ON_CPU);
    const earlier = page.workers();
    assert.equal(await page.evaluate(startEndlessShader), true);
    const workers = page.workers().filter((worker) => !earlier.includes(worker));
    assert.equal(
      workers.length,
      isolated ? await page.evaluate("navigator.hardwareConcurrency") : 1,
    );
    const ends = workers.map((worker) => worker.waitForEvent("close"));
    await Promise.all([page.evaluate("device.destroy(), done"), ...ends]);
    assert.deepEqual(page.problems, []);
  });

test("install leaves a working adapter alone, and replaces a WebGPU that has none", async (t) => {
  const page = await open(t, false);
  const native = await page.evaluate(() => run());
  assert.deepEqual(native, { ...ON_CPU, isInstalled: false, vendor: "google" });
  await page.evaluate(() => void (navigator.gpu.requestAdapter = async () => null));
  assert.deepEqual(await page.evaluate(() => run()), ON_CPU);
  assert.ok(
    await page.evaluate(async () => (await navigator.gpu.requestAdapter()) instanceof GPUAdapter),
  );
  assert.deepEqual(page.problems, []);
});
