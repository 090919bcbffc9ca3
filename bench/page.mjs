// Checks and times the shaders on loomc/webgpu in Chromium, whose engine is newer than Node's.
// @ts-check

import { closeBrowser, openPage, serve } from "../tests/support/browser.mjs";
import shaders from "./shaders.mjs";
import { printTable } from "./table.mjs";

/** @import { Shader } from "./shaders.mjs" */
/** @import { Column, IsWanted, Row } from "./table.mjs" */

/**
 * Runs in the page.
 * @param {string} name
 */
async function measure(name) {
  const paths = ["dist/web/browser/webgpu.js", "bench/shaders.mjs", "bench/measure.mjs"];
  const [{ create, globals }, { default: all }, { BATCH, bestTime, checkShader, outputOf }] =
    await Promise.all(paths.map((path) => import(`/${path}`)));
  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = globals.GPUBufferUsage;
  const [shader] = /** @type {Shader[]} */ (all).filter((each) => each.name === name);
  const [x, y, z] = shader.groups;
  const arrays = shader.buffers();
  /** @type {Row} */
  const row = { js: await bestTime(() => shader.js(...arrays)) };
  const expected = outputOf(arrays);

  for (const threads of [1, 2]) {
    /** @type {GPUDevice} */
    const device = await (await create({ threads }).requestAdapter()).requestDevice();
    /** @param {(encoder: GPUCommandEncoder) => void} record */
    const submit = (record) => {
      const encoder = device.createCommandEncoder();
      record(encoder);
      device.queue.submit([encoder.finish()]);
      return device.queue.onSubmittedWorkDone();
    };
    const entries = shader.buffers().map((array, binding) => {
      const usage = STORAGE | COPY_SRC | COPY_DST;
      const buffer = device.createBuffer({ size: array.byteLength, usage });
      device.queue.writeBuffer(buffer, 0, array.slice());
      return { binding, resource: { buffer } };
    });
    const compute = { module: device.createShaderModule({ code: shader.wgsl }) };
    const pipeline = device.createComputePipeline({ layout: "auto", compute });
    const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
    /** @param {GPUCommandEncoder} encoder */
    const dispatch = (encoder) => {
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      for (let i = 0; i < BATCH; i++) pass.dispatchWorkgroups(x, y, z);
      pass.end();
    };
    row[threads] = (await bestTime(() => submit(dispatch))) / BATCH;
    const staging = device.createBuffer({ size: expected.byteLength, usage: MAP_READ | COPY_DST });
    submit((encoder) => encoder.copyBufferToBuffer(outputOf(entries).resource.buffer, staging));
    await staging.mapAsync(globals.GPUMapMode.READ);
    checkShader(shader, new expected.constructor(staging.getMappedRange()), expected);
    device.destroy();
  }
  return row;
}

/** @type {Column[]} */
const COLUMNS = [
  { title: "js", of: (row) => row.js },
  { title: "1 thread", of: (row) => row[1] },
  { title: "2 threads", of: (row) => row[2] },
  { title: "js / 2", of: (row) => row.js / row[2], isRatio: true },
];

/** @param {IsWanted} isWanted */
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
