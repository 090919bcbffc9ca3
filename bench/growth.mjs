// Measures how the compiler's time and memory grow when a module is ten times as large.
// @ts-check

import assert from "node:assert/strict";
import { createRuntime } from "loomc/runtime";
import { watchedCompiler } from "../tests/support/watched.mjs";
import { assertValid } from "../tests/targets/spirv/validate.mjs";
import { bestTimes, repeat, succeeded } from "./measure.mjs";
import { printTable } from "./table.mjs";

/** @import { Artifact } from "loomc" */
/** @import { Column, IsWanted } from "./table.mjs" */

/** @typedef {{ kernels: number, steps: number }} Shape */
/** @typedef {(k: number, n: number) => string} Writer */

const FACTOR = 10;
const WIDTH = 64;
/** @type {Record<string, string>} */
const TARGETS = { wasm: "wasm:simd128", spirv: "spirv:webgpu" };

/**
 * Of the smaller module.
 * @type {Record<string, Shape>}
 */
const SHAPES = { kernels: { kernels: 100, steps: 4 }, length: { kernels: 1, steps: 200 } };

/**
 * Each step of a kernel has a load, a branch, a loop and a store.
 * @type {Writer}
 */
const loomStep = (k, n) => `
  %k${n} = scalar.constant ${k + n} : i32
  %a${n} = view.load %x[%i] : view<${WIDTH}xi32> -> i32
  %less${n} = scalar.cmpi slt, %a${n}, %k${n} : i32
  %b${n} = scf.if %less${n} -> (i32) {
    %m${n} = scalar.muli %v${n}, %k${n} : i32
    scf.yield %m${n} : i32
  } else {
    scf.yield %v${n} : i32
  }
  %v${n + 1} = scf.for %j${n} = [%zero to %i step %one](%s${n} = %b${n} : i32) -> (i32) {
    %t${n} = scalar.addi %s${n}, %a${n} : i32
    scf.yield %t${n} : i32
  }
  %c${n} = scalar.xori %v${n + 1}, %k${n} : i32
  view.store %c${n}, %x[%i] : i32, view<${WIDTH}xi32>`;

/** @type {Writer} */
const loomKernel = (k, steps) => `kernel.def @k${k}() {
  %one = index.constant 1 : index
  %width = index.constant ${WIDTH} : index
  kernel.launch.config workgroups(%one, %one, %one) workgroup_size(%width, %one, %one) : index
} launch(%x: view<${WIDTH}xi32>) {
  %zero = index.constant 0 : index
  %one = index.constant 1 : index
  %i = kernel.workitem.id<x> : index
  %v0 = scalar.constant 1 : i32${repeat(steps, (n) => loomStep(k, n))}
  kernel.return
}
`;

/** @type {Writer} */
const wgslStep = (k, n) => `
  let a${n} = x[i];
  if (a${n} < ${k + n}) { v *= ${k + n}; }
  for (var j = 0u; j < i; j++) { v += a${n}; }
  x[i] = v ^ ${k + n};`;

/** @type {Writer} */
const wgslKernel = (k, steps) => `@compute @workgroup_size(${WIDTH})
fn k${k}(@builtin(local_invocation_index) i: u32) {
  var v = 1;${repeat(steps, (n) => wgslStep(k, n))}
}
`;

/** @type {Record<string, { filename: string, head: string, kernel: Writer }>} */
const LANGUAGES = {
  loom: { filename: "growth.loom", head: "", kernel: loomKernel },
  wgsl: {
    filename: "growth.wgsl",
    head: "@group(0) @binding(0) var<storage, read_write> x: array<i32>;\n",
    kernel: wgslKernel,
  },
};

/** @param {number} k @param {number} steps @param {number} i */
function expectedOf(k, steps, i) {
  let [x, v] = [0, 1];
  for (let n = 0; n < steps; n++) {
    v = ((x < k + n ? Math.imul(v, k + n) : v) + i * x) | 0;
    x = v ^ (k + n);
  }
  return x;
}

/** @param {Artifact} artifact @param {Shape} shape */
async function checkLastKernel(artifact, { kernels, steps }) {
  const runtime = await createRuntime({ device: "cpu", threads: 1 });
  const x = runtime.createBuffer(4 * WIDTH);
  const program = await runtime.load(artifact);
  await program.launch(`k${kernels - 1}`, { x }, { grid: [1, 1, 1] });
  const expected = Int32Array.from({ length: WIDTH }, (_, i) => expectedOf(kernels - 1, steps, i));
  assert.deepEqual(await x.read(Int32Array), expected);
  await runtime.dispose();
}

/**
 * Checks one compile, and gives its peak in MiB and a function that does another.
 * @param {string} language
 * @param {string} target
 * @param {Shape} shape
 */
async function prepare(language, target, shape) {
  const { head, kernel, filename } = LANGUAGES[language];
  const source = head + repeat(shape.kernels, (k) => kernel(k, shape.steps));
  const { compiler, peakMib } = await watchedCompiler();
  const run = async () => succeeded(await compiler.compile(source, { filename, target }));
  const { artifact } = await run();
  const peak = peakMib();
  if (target === TARGETS.wasm) await checkLastKernel(artifact, shape);
  else assertValid(artifact);
  return { run, peak };
}

/** @param {string} name */
async function measure(name) {
  const [language, family, growing] = name.split("_");
  const shape = SHAPES[growing];
  const key = growing === "length" ? "steps" : "kernels";
  const small = await prepare(language, TARGETS[family], shape);
  const large = await prepare(language, TARGETS[family], { ...shape, [key]: FACTOR * shape[key] });
  const [time, largerTime] = await bestTimes([small.run, large.run]);
  return { time, largerTime, peak: small.peak, largerPeak: large.peak };
}

/** @type {Column[]} */
const COLUMNS = [
  { title: "time", of: (row) => row.time },
  { title: "larger", of: (row) => row.largerTime },
  { title: "ratio", of: (row) => row.largerTime / row.time, isRatio: true },
  { title: "MiB", of: (row) => row.peak },
  { title: "larger", of: (row) => row.largerPeak },
  { title: "ratio", of: (row) => row.largerPeak / row.peak, isRatio: true },
];

/** @param {IsWanted} isWanted */
export async function benchmarkGrowth(isWanted) {
  const names = Object.keys(LANGUAGES).flatMap((language) =>
    Object.keys(TARGETS).flatMap((family) =>
      Object.keys(SHAPES).map((growing) => `${language}_${family}_${growing}`),
    ),
  );
  const title = `A module, and one ${FACTOR} times as large in its kernels or in the length of one.`;
  await printTable(title, COLUMNS, names.filter(isWanted), measure);
}
