// Puts the chosen entry of a build on a runtime. For a GPU, that takes another compile.

import { type Compiler, type Entry, type Product, profileFromWebGpu } from "loomc";
import type { Program, Runtime } from "loomc/runtime";
import type { Build } from "../build.js";
import { errorText } from "../ui/format.js";
import { loadCommandProgram } from "./commands.js";
import type { DeviceKind } from "./devices.js";
import type { BufferInput } from "./inputs.js";
import type { Runnable } from "./instance.js";
import { runnable } from "./shader.js";

export interface Job {
  build: Build;
  entry: Entry;
  kinds: DeviceKind[];
}

async function productFor(
  compiler: Compiler,
  { device, targets: [target] }: Runtime,
  { build, entry }: Job,
  signal: AbortSignal,
): Promise<Product> {
  if (!device) return build.product!;
  const options = {
    ...build.options,
    target,
    entry: entry.name,
    profile: profileFromWebGpu(device),
    signal,
  };
  const { diagnostics, product } = await compiler.buildCommands(build.source, options);
  if (!product) throw new Error(errorText(diagnostics));
  return product;
}

/** A GPU runs the WGSL that is shown if it can, and else what is compiled for its own profile. */
async function loadProgram(
  compiler: Compiler,
  runtime: Runtime,
  { build, entry }: Job,
  signal: AbortSignal,
): Promise<Program> {
  if (!runtime.device) return runtime.load(build.wasm.artifact!);
  const options = { ...build.options, target: runtime.targets[0], entry: entry.symbol, signal };
  const results = await Promise.all(
    [build.profile, profileFromWebGpu(runtime.device)].map((profile) =>
      compiler.compile(build.source, { ...options, profile }),
    ),
  );
  const artifacts = results.flatMap(({ artifact }) => artifact ?? []);
  if (artifacts.length === 0) throw new Error(errorText(results[1].diagnostics));
  return runtime.load(artifacts);
}

export async function load(
  compiler: Compiler,
  runtime: Runtime,
  job: Job,
  buffers: BufferInput[],
  signal: AbortSignal,
): Promise<Runnable> {
  const { build, entry } = job;
  if (!build.product?.programs.some(({ name }) => name === entry.name))
    return runnable(await loadProgram(compiler, runtime, job, signal), runtime, build.shader);
  const product = await productFor(compiler, runtime, job, signal);
  return loadCommandProgram(runtime, product, entry.name, buffers);
}
