// Measures command programs: a build against the size of its library, and a replay against launches.
// @ts-check

import assert from "node:assert/strict";
import { createCompiler } from "loomc";
import { createRuntime } from "loomc/runtime";
import { createGpuRuntime } from "./examples.mjs";
import { bestTimes, repeat, succeeded } from "./measure.mjs";
import { printRow } from "./table.mjs";

/** @import { Compiler, Library, Runtime } from "loomc" */

const USED_KERNELS = 5;
const LIBRARY_SIZES = [50, 5000];
const DISPATCHES = 100;

/**
 * Adds its own number to 64 elements.
 * @param {number} number
 */
const kernel = (number) => `kernel.def @add${number}() {
  %one = index.constant 1 : index
  %width = index.constant 64 : index
  kernel.launch.config workgroups(%one, %one, %one) workgroup_size(%width, %one, %one) : index
} launch(%x: view<64xi32>) {
  %i = kernel.workitem.id<x> : index
  %step = scalar.constant ${number} : i32
  %old = view.load %x[%i] : view<64xi32> -> i32
  %new = scalar.addi %old, %step : i32
  view.store %new, %x[%i] : i32, view<64xi32>
  kernel.return
}
`;

/** @param {number[]} numbers */
const program = (numbers) => `command.def public @run() launch(%x: view<64xi32>) {
${numbers.map((number) => `  kernel.launch @add${number}(%x) : (view<64xi32>)\n`).join("")}
  command.return
}`;

/** @param {string} label @param {...(number | string)} cells */
function print(label, ...cells) {
  printRow(
    [22, 13],
    label,
    cells.map((cell) => (typeof cell === "string" ? cell : cell.toFixed(2))),
  );
}

/** @param {Compiler} compiler */
async function benchmarkBuilds(compiler) {
  const used = Array.from({ length: USED_KERNELS }, (_, i) => 7 * i + 1);
  const declarations = used.map(
    (number) => `kernel.decl @add${number}() launch(%x: view<64xi32>)\n`,
  );
  const source = declarations.join("") + program(used);
  const libraries = [];
  for (const size of LIBRARY_SIZES)
    libraries.push(succeeded(await compiler.createLibrary(repeat(size, kernel))).library);
  console.log(`\nBuilding a product of ${USED_KERNELS} kernels from a prepared index of so many.`);
  print("", ...LIBRARY_SIZES.map(String), "ratio");
  for (const kernels of /** @type {const} */ (["none", "requests", "compiled"])) {
    /** @param {Library} library */
    const build = (library) => async () =>
      succeeded(await compiler.buildCommands(source, { libraries: [library], kernels }));
    const [small, large] = await bestTimes(libraries.map(build));
    print(`kernels: ${kernels}`, small, large, large / small);
  }
}

/** @param {Compiler} compiler @param {Runtime[]} runtimes */
async function benchmarkReplay(compiler, runtimes) {
  console.log(`\n${DISPATCHES} dispatches of one workgroup.`);
  print("", "awaited", "replayed", "ratio");
  const source = kernel(1) + program(Array(DISPATCHES).fill(1));
  for (const runtime of runtimes) {
    const [target] = runtime.targets;
    const { artifact } = succeeded(await compiler.compile(source, { target }));
    const { product } = succeeded(await compiler.buildCommands(source, { target }));
    const [kernels, commands] = [await runtime.load(artifact), await runtime.loadCommands(product)];
    const x = runtime.createBuffer(4 * 64);
    const launch = async () => {
      for (let i = 0; i < DISPATCHES; i++) await kernels.launch("add1", { x });
    };
    const replay = () => commands.run({ x });
    await launch().then(replay);
    assert.deepEqual(await x.read(Int32Array), new Int32Array(64).fill(2 * DISPATCHES));
    const [awaited, replayed] = await bestTimes([launch, replay]);
    print(target, awaited, replayed, awaited / replayed);
  }
}

export async function benchmarkCommands() {
  const compiler = await createCompiler({ cacheBytes: 0 });
  await benchmarkBuilds(compiler);
  const runtimes = [await createRuntime({ device: "cpu" }), await createGpuRuntime()];
  await benchmarkReplay(compiler, runtimes);
  await Promise.all([compiler, ...runtimes].map((each) => each.dispose()));
}
