// The targets that must agree with vm:core, and the ways to compile for each.

import { setFlagsFromString } from "node:v8";
import { LLVM_VARIANTS } from "../targets/llvm/variants.mjs";

if (parseInt(process.versions.node) < 21) setFlagsFromString("--experimental-wasm-relaxed-simd");

const CPU_VARIANTS = {
  simd: { target: "wasm:simd128" },
  unchecked: { target: "wasm:simd128", unchecked: true },
  scalar: { target: "wasm:simd128", scalar: true },
  relaxed: { target: "wasm:relaxed-simd" },
  ...LLVM_VARIANTS,
};

/** The variants of a target take turns. What most people use gets more of them. */
const TURNS = { simd: 6 };

/** How many programs of each language the tests give to each target. */
export const USUAL_COUNTS = {
  "wasm:simd128": { loom: 600, wgsl: 60 },
  "wasm:relaxed-simd": { loom: 20, wgsl: 10 },
  "wgsl:webgpu": { loom: 9, wgsl: 6 },
  "spirv:webgpu": { loom: 6, wgsl: 4 },
  "spirv:vulkan1.3+bda": { loom: 6, wgsl: 4 },
  "llvm:host": { loom: 8, wgsl: 1 },
  "llvm:nvptx": { loom: 4, wgsl: 1 },
};

/** Starting a driver is slow, so only a GPU's targets do. */
async function gpuVariants() {
  const { GPU_VARIANTS, hasDoubles, subgroupSize } = await import("../support/gpu-variants.mjs");
  const unchecked = { ...GPU_VARIANTS["wgsl-device"], unchecked: true };
  return Object.entries({ ...GPU_VARIANTS, "wgsl-unchecked": unchecked }).map(
    ([name, options]) => ({
      name,
      options,
      gpu: { subgroupSize: options.profile?.limits && subgroupSize, doubles: hasDoubles(name) },
    }),
  );
}

function cpuVariants() {
  // These two may fuse float arithmetic, as a GPU does.
  const fuses = ({ target }) => target === "llvm:nvptx" || target === "wasm:relaxed-simd";
  return Object.entries(CPU_VARIANTS).map(([name, options]) => ({
    name,
    options,
    gpu: fuses(options) ? { subgroupSize: 32, doubles: true } : undefined,
  }));
}

/**
 * The `name` and compile `options` of a target's variant whose turn it is at this seed, and the `gpu`
 * option with which to generate its kernel.
 */
export async function variantFor(target, seed) {
  const isGpu = /^(wgsl|spirv):/.test(target);
  const all = isGpu ? await gpuVariants() : cpuVariants();
  const own = all
    .filter(({ options }) => options.target === target)
    .flatMap((variant) => Array(TURNS[variant.name] ?? 1).fill(variant));
  const variant = own[seed % own.length];
  // Half the size makes the kernel's subgroups clusters within the device's.
  const deviceLanes = isGpu && seed % 5 < 2 && variant.gpu.subgroupSize;
  if (deviceLanes) Object.assign(variant.gpu, { deviceLanes, subgroupSize: deviceLanes / 2 });
  return variant;
}
