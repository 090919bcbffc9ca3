// Builds a transformer block from a library of kernels, runs it, and checks it against JavaScript.
// Usage: run.mjs [cpu | gpu]
// @ts-check

import { readFile } from "node:fs/promises";
import { createCompiler } from "loomc";
import { createRuntime } from "loomc/runtime";
import { SHAPE, block, makeData } from "./reference.mjs";

const TOLERANCE = 1e-3;

/** @param {string} filename */
const read = (filename) => readFile(new URL(filename, import.meta.url));

const device = /** @type {"cpu" | "gpu" | undefined} */ (process.argv[2]);
const compiler = await createCompiler();
const runtime = await createRuntime({ device });
const { ok, diagnostics, product } = await compiler.buildCommands(await read("block.loom"), {
  filename: "block.loom",
  libraries: [{ source: await read("kernels.loom"), filename: "kernels.loom" }],
  target: runtime.targets[0],
});
if (!ok) throw new Error(diagnostics.map((diagnostic) => diagnostic.rendered).join("\n"));

const data = makeData(SHAPE);
const commands = await runtime.loadCommands(product, { parameters: data.parameters });
const x = runtime.createBuffer(data.x);
await commands.run({ x });

const expected = block(data, SHAPE);
const errors = (await x.read(Float32Array)).map((value, i) => Math.abs(value - expected[i]));
const worst = Math.max(...errors);
if (!(worst <= TOLERANCE)) throw new Error(`a result is ${worst} away from JavaScript's`);

const [{ commands: dispatches }] = product.programs;
const waves = dispatches[dispatches.length - 1].wave + 1;
console.log(`${dispatches.length} dispatches of ${product.requirements.length} kernels in ${waves} waves, on the ${runtime.kind.toUpperCase()}.
All ${expected.length} results are within ${worst.toExponential(1)} of JavaScript's.`);
await runtime.dispose();
