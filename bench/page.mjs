// Checks and times the shaders on loomc/webgpu in Chromium, whose engine is newer than Node's.

import { closeBrowser, openPage, serve } from "../tests/support/browser.mjs";
import shaders from "./shaders.mjs";
import { printTable } from "./table.mjs";

/** Runs in the page. */
async function measure(name) {
  const paths = ["dist/web/browser/webgpu.js", "bench/shaders.mjs", "bench/measure.mjs"];
  const [{ create, globals }, { default: all }, { BATCH, bestTime, checkShader }] =
    await Promise.all(paths.map((path) => import(`/${path}`)));
  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = globals.GPUBufferUsage;
  const shader = all.find((each) => each.name === name);
  const arrays = shader.buffers();
  const row = { js: await bestTime(() => shader.js(...arrays)) };
  const expected = arrays.at(-1);

  for (const threads of [1, 2]) {
    const device = await (await create({ threads }).requestAdapter()).requestDevice();
    const submit = (record) => {
      const encoder = device.createCommandEncoder();
      record(encoder);
      device.queue.submit([encoder.finish()]);
      return device.queue.onSubmittedWorkDone();
    };
    const entries = shader.buffers().map((array, binding) => {
      const usage = STORAGE | COPY_SRC | COPY_DST;
      const buffer = device.createBuffer({ size: array.byteLength, usage });
      device.queue.writeBuffer(buffer, 0, array);
      return { binding, resource: { buffer } };
    });
    const compute = { module: device.createShaderModule({ code: shader.wgsl }) };
    const pipeline = device.createComputePipeline({ layout: "auto", compute });
    const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
    const dispatch = (encoder) => {
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      for (let i = 0; i < BATCH; i++) pass.dispatchWorkgroups(...shader.groups);
      pass.end();
    };
    row[threads] = (await bestTime(() => submit(dispatch))) / BATCH;
    const staging = device.createBuffer({ size: expected.byteLength, usage: MAP_READ | COPY_DST });
    submit((encoder) => encoder.copyBufferToBuffer(entries.at(-1).resource.buffer, staging));
    await staging.mapAsync(globals.GPUMapMode.READ);
    checkShader(shader, new expected.constructor(staging.getMappedRange()), expected);
    device.destroy();
  }
  return row;
}

const COLUMNS = [
  { title: "js", of: (row) => row.js },
  { title: "1 thread", of: (row) => row[1] },
  { title: "2 threads", of: (row) => row[2] },
  { title: "js / 2", of: (row) => row.js / row[2], isRatio: true },
];

export async function benchmarkPage(isWanted) {
  const names = shaders.map(({ name }) => name).filter(isWanted);
  if (names.length === 0) return;
  try {
    const page = await openPage(`${await serve({ isolated: true })}bench/shaders.mjs`);
    const title = "bench/shaders.mjs: a dispatch on loomc/webgpu in an isolated page in Chromium.";
    await printTable(title, COLUMNS, names, (name) => page.evaluate(measure, name));
  } finally {
    await closeBrowser();
  }
}
