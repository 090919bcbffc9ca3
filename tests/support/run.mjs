// Compiles and runs Loom through the package, with one compiler and runtime a test file.

import assert from "node:assert/strict";
import { createCompiler } from "loomc";
import { createRuntime } from "loomc/runtime";

export const ALL_TARGETS = `vm:core wasm:simd128 wgsl:webgpu spirv:webgpu spirv:vulkan1.3+bda
  llvm:host llvm:nvptx`.split(/\s+/);

/** CPU_TARGETS=llvm:host puts that through the tests of these two. */
export const TARGETS = process.env.CPU_TARGETS?.split(",") ?? ["vm:core", "wasm:simd128"];

export const compiler = await createCompiler();

const runtimes = {};

async function createRuntimeFor(target) {
  if (target === "vm:core") return compiler.createReferenceRuntime();
  if (target.startsWith("spirv:"))
    return (await import("../targets/spirv/backend.mjs")).vulkanRuntime;
  if (target.startsWith("llvm:")) return (await import("../targets/llvm/backend.mjs")).llvmRuntime;
  if (target !== "wgsl:webgpu") return createRuntime({ threads: 2 });
  const { gpu } = await import("./gpu.mjs");
  return createRuntime({ device: "gpu", gpu });
}

export async function runtimeFor(target) {
  return (runtimes[target] ??= createRuntimeFor(target));
}

/** The artifact of a source that must compile. `options` are those of `compiler.compile`. */
export async function compile(source, options) {
  const { ok, diagnostics, artifact } = await compiler.compile(source, options);
  assert.ok(ok, diagnostics.map(({ rendered, message }) => rendered ?? message).join("\n"));
  return artifact;
}

/**
 * Compiles a source, and gives a function `(entry, values, launchOptions)` that runs an entry.
 * Typed arrays among the values are buffers, and are left as they were. The function resolves with
 * a new array for each of them, by name, and with `results` (of a function) or `grid` (of a kernel).
 */
export async function load(source, options) {
  const runtime = await runtimeFor(options.target);
  const program = await runtime.load(await compile(source, options));
  const runEntry = async (entry, values = {}, launchOptions = {}) => {
    const arrays = Object.entries(values).filter(([, value]) => ArrayBuffer.isView(value));
    const distinct = [...new Set(arrays.map(([, array]) => array))];
    const buffers = new Map(distinct.map((array) => [array, runtime.createBuffer(array)]));
    const bound = { ...values };
    for (const [name, array] of arrays) bound[name] = buffers.get(array);
    try {
      const kind = program.reflection.entries.find(({ name }) => name === entry)?.kind;
      const output =
        kind === "function"
          ? { results: await program.call(entry, bound) }
          : await program.launch(entry, bound, launchOptions);
      for (const [name, array] of arrays) output[name] = await bound[name].read(array.constructor);
      return output;
    } finally {
      for (const buffer of buffers.values()) buffer.destroy();
    }
  };
  return Object.assign(runEntry, { program });
}

/** `load` and one run. `options` serve both the compilation and the launch. */
export async function run(source, entry, values, { workload, range, ...options }) {
  const runEntry = await load(source, options);
  return runEntry(entry, values, { workload, range }).finally(() => runEntry.program.destroy());
}
