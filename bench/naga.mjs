// Times WGSL to SPIR-V beside naga-wasm: in a warm process, and from the import of a new one.
// @ts-check

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { createCompiler } from "loomc";
import { translate } from "naga-wasm";
import { requestDevice } from "../tests/support/gpu.mjs";
import { vulkanRuntime } from "../tests/targets/spirv/backend.mjs";
import { bufferOf, dispatch, pipelineOf, read } from "../tests/webgpu/support.mjs";
import { bestTimes, checkShader, classOf, median, outputOf, succeeded } from "./measure.mjs";
import shaders from "./shaders.mjs";
import { printTable } from "./table.mjs";

/** @import { Artifact, Compiler } from "loomc" */
/** @import { Shader } from "./shaders.mjs" */
/** @import { Column } from "./table.mjs" */

/** @typedef {Omit<Shader, "js">} Source */

const TARGET = "spirv:webgpu";
const COLD_STARTS = 9;

const SIDE = 64;

/** It has no plain loop, and rounding sends a few of its paths elsewhere. */
const tracer = {
  name: "tracer",
  wgsl: readFileSync(new URL("tracer.wgsl", import.meta.url), "utf8"),
  groups: [SIDE / 8, SIDE / 8],
  outliers: 0.02,
  buffers() {
    const camera = Float32Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -4, 2, 0, 0, 0, 0);
    new Uint32Array(camera.buffer).set([SIDE, SIDE, 4, 1], 16);
    const spheres = new Float32Array(
      [-1.5, 0, 1.5].flatMap((x) => [x, 0, 0, 0.7, 0.9, 0.6, 0.3, 0]),
    );
    for (const kind of [1, 2]) new Uint32Array(spheres.buffer)[8 * kind + 7] = kind;
    return [camera, spheres, new Uint32Array(SIDE * SIDE)];
  },
};

/**
 * The shaders that each module joins.
 * @type {Record<string, Source[]>}
 */
const MODULES = {
  small: shaders.filter(({ name }) => name === "blend_vec4"),
  "small, a sort": shaders.filter(({ name }) => name === "sort"),
  medium: [tracer],
  large: [tracer, ...shaders],
};

/** @param {number} position */
const suffixOf = (position) => String.fromCharCode(65 + position);

/**
 * Gives each name that the shader declares a suffix.
 * @param {Source} shader
 * @param {number} position
 */
function renamed({ wgsl }, position) {
  const declarations = wgsl.matchAll(/\b(?:fn|struct|const|var<.*?>) (\w+)/g);
  const names = [...declarations].map(([, name]) => name).join("|");
  const uses = new RegExp(`(?<!\\.)\\b(${names})\\b(?!: u32,)`, "g");
  return wgsl.replace(uses, `$1${suffixOf(position)}`);
}

/** @param {string} name */
const sourceOf = (name) => MODULES[name].map(renamed).join("\n");

/** @param {GPUDevice} device @param {Source} shader @param {Uint32ArrayConstructor} Type */
async function runOnDawn(device, { wgsl, buffers, groups }, Type) {
  const bound = buffers().map((array) => bufferOf(device, array));
  dispatch(device, pipelineOf(device, wgsl), bound, groups);
  return Type.from(await read(device, outputOf(bound), Type));
}

/**
 * @param {import("loomc/runtime").Program} program
 * @param {string} entry
 * @param {Source} shader
 * @param {Uint32ArrayConstructor} Type
 */
async function runOnVulkan(program, entry, { buffers, groups: [x, y = 1, z = 1] }, Type) {
  const bound = buffers().map((array) => vulkanRuntime.createBuffer(array));
  const parameters = program.reflection.entries.filter(({ name }) => name === entry)[0].arguments;
  const values = Object.fromEntries(
    parameters.map(({ name, binding = 0 }) => [name, bound[binding]]),
  );
  await program.launch(entry, values, { workload: { x, y, z } });
  return outputOf(bound).read(Type);
}

/**
 * Each entry point must give on Vulkan what Dawn makes of its source.
 * @param {GPUDevice} device
 * @param {string} name
 * @param {Artifact} artifact
 */
async function checkArtifact(device, name, artifact) {
  const program = await vulkanRuntime.load(artifact);
  for (const [position, shader] of MODULES[name].entries()) {
    const Type = classOf(outputOf(shader.buffers()));
    const actual = await runOnVulkan(program, `main${suffixOf(position)}`, shader, Type);
    checkShader(shader, actual, await runOnDawn(device, shader, Type));
  }
}

/** Programs that print how long it takes to import a compiler and translate the standard input. */
const COLD = {
  ours: `const compiler = await (await import("loomc")).createCompiler({ workers: 0 });
    const { code } = (await compiler.compile(source, { language: "wgsl", target: "${TARGET}" })).artifact;`,
  naga: `const code = (await import("naga-wasm")).translate({ from: "wgsl", to: "spirv", source });`,
};

/** @param {string} work @param {string} source */
function timeCold(work, source) {
  const program = `const source = (await import("node:fs")).readFileSync(0, "utf8");
    const start = performance.now();
    ${work}
    const time = performance.now() - start;
    if (code.byteLength > 0) console.log(time);`;
  const cwd = fileURLToPath(new URL("..", import.meta.url));
  const args = ["--input-type=module", "--eval", program];
  return parseFloat(execFileSync(process.execPath, args, { cwd, input: source, encoding: "utf8" }));
}

/** @param {string} name */
function measureCold(name) {
  const source = sourceOf(name);
  const [ours, naga] = /** @type {number[][]} */ ([[], []]);
  for (let turn = 0; turn < COLD_STARTS; turn++) {
    ours.push(timeCold(COLD.ours, source));
    naga.push(timeCold(COLD.naga, source));
  }
  return { bytes: source.length, ours: median(ours), naga: median(naga) };
}

/** @param {Compiler} compiler @param {GPUDevice} device @param {string} name */
async function measureWarm(compiler, device, name) {
  const source = sourceOf(name);
  const byUs = async () =>
    succeeded(await compiler.compile(source, { language: "wgsl", target: TARGET }));
  const byNaga = () => translate({ from: "wgsl", to: "spirv", source });
  await checkArtifact(device, name, (await byUs()).artifact);
  const [ours, naga] = await bestTimes([byUs, byNaga]);
  return { bytes: source.length, ours, naga };
}

/** @type {Column[]} */
const COLUMNS = [
  { title: "KB", of: (row) => row.bytes / 1000 },
  { title: "naga", of: (row) => row.naga },
  { title: "loomc", of: (row) => row.ours },
  { title: "ratio", of: (row) => row.naga / row.ours, isRatio: true },
];

export async function benchmarkNaga() {
  const names = Object.keys(MODULES);
  const device = await requestDevice();
  const compiler = await createCompiler({ workers: 0, cacheBytes: 0 });
  /** @param {string} name */
  const warm = (name) => measureWarm(compiler, device, name);
  await printTable("WGSL to SPIR-V, warm, with no workers and no cache.", COLUMNS, names, warm);
  await compiler.dispose();
  device.destroy();
  const title = "The same from the import in a new process, the median.";
  await printTable(title, COLUMNS, names, measureCold);
}
