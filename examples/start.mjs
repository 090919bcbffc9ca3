// Compiles a quantized matrix-vector product, runs it on every core, checks it and times it.
// @ts-check

import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { createCompiler } from "loomc";
import { createRuntime } from "loomc/runtime";
import { bestTime, checkOutput } from "../bench/measure.mjs";
import { workloads } from "../bench/workloads.mjs";

const filename = "matvec_q8.loom";
const source = await readFile(new URL(filename, import.meta.url), "utf8");

const compiler = await createCompiler({ cacheBytes: 0 });
const compile = () => compiler.compile(source, { target: "wasm:simd128", filename });
const start = performance.now();
const { ok, diagnostics, artifact } = await compile();
const firstCompile = performance.now() - start;
if (!ok) throw new Error(diagnostics.map((diagnostic) => diagnostic.rendered).join("\n"));

const workload = workloads.matvec_q8;
const data = workload.data();
const runtime = await createRuntime({ device: "cpu" });
const program = await runtime.load(artifact);
const weights = runtime.createBuffer(data.weights);
const x = runtime.createBuffer(data.x);
const out = runtime.createBuffer(data.out.byteLength);
const launch = () => program.launch("matvec_q8", { ...workload.scalars, weights, x, out });

await launch();
workload.baseline(data);
checkOutput(workload, await out.read(Float32Array), data.out);

const laterCompile = await bestTime(compile);
const kernelTime = await bestTime(launch);
const plainTime = await bestTime(() => workload.baseline(data));

const { rows, blocks } = workload.scalars;
/** @param {number} time */
const ms = (time) => `${time.toFixed(2).padStart(7)} ms`;
console.log(`${filename}: ${rows} x ${32 * blocks} 8-bit weights times a vector

  compile, first time ${ms(firstCompile)}  to ${artifact.code.length} bytes of wasm SIMD
  compile again       ${ms(laterCompile)}
  plain JavaScript    ${ms(plainTime)}  on 1 thread
  kernel              ${ms(kernelTime)}  on ${availableParallelism()} threads, ${(plainTime / kernelTime).toFixed(1)} times as fast

All ${rows} results agree with JavaScript's.`);
