// The entry point `loomc/runtime` in Node.

import { availableParallelism } from "node:os";
import { MAXIMUM_THREADS, createCpuRuntime } from "../web/runtime/cpu/backend.js";
import type { Runtime } from "../web/runtime/index.js";
import { spawnerOf } from "./spawn.js";

export * from "../web/runtime/index.js";

export interface RuntimeOptions {
  /** How many threads run kernels. The default is one a core. */
  threads?: number;
}

/** A runtime for `wasm:simd128` artifacts. While it is idle, it does not keep Node running. */
export async function createRuntime({ threads }: RuntimeOptions = {}): Promise<Runtime> {
  const spawn = spawnerOf(new URL("runtime-worker.js", import.meta.url));
  return createCpuRuntime(spawn, threads ?? Math.min(availableParallelism(), MAXIMUM_THREADS));
}
