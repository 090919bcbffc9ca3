// Finds WebGPU in Node: the global if a host provides it, else the optional package `webgpu`.

import type { Gpu } from "../../web/runtime/gpu/types.js";

/** Kept for good, since Dawn frees its instance when this is collected. */
let dawn: Gpu | undefined;

export async function findGpu(): Promise<Gpu> {
  const provided = (globalThis as { navigator?: { gpu?: Gpu } }).navigator?.gpu;
  if (provided) return provided;
  // A name in a variable keeps bundlers from demanding the package.
  const name = "webgpu";
  try {
    const { create } = (await import(/* webpackIgnore: true */ /* @vite-ignore */ name)) as {
      create: (options: string[]) => Gpu;
    };
    return (dawn ??= create([]));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new Error(
      code === "ERR_MODULE_NOT_FOUND"
        ? "Node has no WebGPU without the package webgpu (npm install webgpu)"
        : `the package webgpu does not load: ${message}`,
    );
  }
}
