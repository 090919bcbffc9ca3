// Checks and times WGSL shaders through the WebGPU API: loomc/webgpu, lavapipe and plain loops.
// @ts-check

import { requestDevice } from "../tests/support/gpu.mjs";
import { bufferOf, openDevice, read } from "../tests/webgpu/support.mjs";
import { dispatcherOf } from "./dispatcher.mjs";
import { BATCH, bestTime, checkShader, classOf, median, outputOf } from "./measure.mjs";
import shaders from "./shaders.mjs";
import { printTable } from "./table.mjs";
import { yardstickKernels } from "./yardstick.mjs";

/** @import { Numbers } from "./measure.mjs" */
/** @import { Shader } from "./shaders.mjs" */
/** @import { Column, IsWanted, Row } from "./table.mjs" */

const FIRST_RUNS = 9;

/**
 * @param {GPUDevice} device
 * @param {Shader} shader
 * @param {(buffers: GPUBuffer[]) => Promise<number>} work
 */
async function withBuffers(device, shader, work) {
  const buffers = shader.buffers().map((array) => bufferOf(device, array));
  await device.queue.onSubmittedWorkDone();
  const result = await work(buffers);
  for (const buffer of buffers) buffer.destroy();
  return result;
}

/** @param {GPUDevice} device @param {Shader} shader @param {Numbers} expected */
function timeOnDevice(device, shader, expected) {
  return withBuffers(device, shader, async (buffers) => {
    const dispatch = dispatcherOf(device, shader.wgsl, buffers, shader.groups);
    dispatch(1);
    checkShader(shader, await read(device, outputOf(buffers), classOf(expected)), expected);
    return (await bestTime(() => (dispatch(BATCH), device.queue.onSubmittedWorkDone()))) / BATCH;
  });
}

let serial = 0;

/**
 * Makes the shader end with a store that never runs, so that no cache has seen its code.
 * @param {string} wgsl
 */
function disguise(wgsl) {
  const [, output] = wgsl.match(/read_write> (\w+)/) ?? [];
  const unlikely = `arrayLength(&${output}) == ${2 ** 29 + serial++}`;
  return wgsl.replace(/\}\s*$/, `if (${unlikely}) { ${copyElement(wgsl, output)} } }`);
}

/** @param {string} wgsl @param {string} array */
function copyElement(wgsl, array) {
  const isAtomic = wgsl.includes(`${array}: array<atomic`);
  return isAtomic ? `atomicAdd(&${array}[0], 1);` : `${array}[0] = ${array}[1];`;
}

/** @param {GPUDevice} device @param {Shader} shader */
function timeFirstRun(device, shader) {
  return withBuffers(device, shader, async (buffers) => {
    const times = [];
    device.pushErrorScope("validation");
    while (times.length < FIRST_RUNS) {
      const code = disguise(shader.wgsl);
      const start = performance.now();
      dispatcherOf(device, code, buffers, [1])(1);
      await device.queue.onSubmittedWorkDone();
      times.push(performance.now() - start);
    }
    const error = await device.popErrorScope();
    if (error) throw new Error(error.message);
    return median(times);
  });
}

/** @type {Column[]} */
const RUN_COLUMNS = [
  { title: "js", of: (row) => row.js },
  { title: "lavapipe", of: (row) => row.lavapipe },
  { title: "1 thread", of: (row) => row.one },
  { title: "2 threads", of: (row) => row.two },
  { title: "js / 2", of: (row) => row.js / row.two, isRatio: true },
  { title: "lava / 2", of: (row) => row.lavapipe / row.two, isRatio: true },
  { title: "1 / 2", of: (row) => row.one / row.two, isRatio: true },
];

/** @type {Column[]} */
const FIRST_RUN_COLUMNS = [
  { title: "lavapipe", of: (row) => row.lavapipe },
  { title: "loomc", of: (row) => row.ours },
  { title: "ratio", of: (row) => row.lavapipe / row.ours, isRatio: true },
];

/**
 * @param {string} title
 * @param {Column[]} columns
 * @param {IsWanted} isWanted
 * @param {(shader: Shader) => Promise<Row>} measure
 */
async function printShaders(title, columns, isWanted, measure) {
  const sets = { "bench/shaders.mjs": shaders, "The yardstick": yardstickKernels };
  for (const [origin, set] of Object.entries(sets)) {
    const byName = Object.fromEntries(set.map((shader) => [shader.name, shader]));
    const names = Object.keys(byName).filter(isWanted);
    await printTable(`${origin}: ${title}`, columns, names, (name) => measure(byName[name]));
  }
}

/** @param {IsWanted} isWanted */
export async function benchmarkShaders(isWanted) {
  const devices = {
    lavapipe: await requestDevice(),
    one: await openDevice({ threads: 1 }),
    two: await openDevice({ threads: 2 }),
  };
  await printShaders("a dispatch on loomc/webgpu.", RUN_COLUMNS, isWanted, async (shader) => {
    const [checked, timed] = [shader.buffers(), shader.buffers()];
    shader.js(...checked);
    /** @type {Row} */
    const row = { js: await bestTime(() => shader.js(...timed)) };
    for (const [key, device] of Object.entries(devices))
      row[key] = await timeOnDevice(device, shader, outputOf(checked));
    return row;
  });
  for (const device of Object.values(devices)) device.destroy();
}

/** @param {IsWanted} isWanted */
export async function benchmarkFirstRuns(isWanted) {
  const [lavapipe, ours] = [await requestDevice(), await openDevice()];
  const title = "new WGSL to one workgroup done, the median, with no shader cache.";
  await printShaders(title, FIRST_RUN_COLUMNS, isWanted, async (shader) => ({
    lavapipe: await timeFirstRun(lavapipe, shader),
    ours: await timeFirstRun(ours, shader),
  }));
  for (const device of [lavapipe, ours]) device.destroy();
}
