// The entry point `loomc/runtime` in Node.

import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { MAXIMUM_THREADS, createCpuRuntime } from "../web/runtime/cpu/backend.js";
import type { Thread } from "../web/runtime/cpu/protocol.js";
import type { Runtime } from "../web/runtime/index.js";
import { portOf } from "./port.js";

export * from "../web/runtime/index.js";

export interface RuntimeOptions {
  /** How many threads run kernels. The default is one a core. */
  threads?: number;
}

function spawn(onFailure: (error: unknown) => void): Thread {
  // The process's own options, such as --input-type or --import, are not meant for this worker.
  const worker = new Worker(new URL("runtime-worker.js", import.meta.url), { execArgv: [] });
  worker.on("error", onFailure);
  return {
    ...portOf(worker),
    keepAlive: (wanted) => (wanted ? worker.ref() : worker.unref()),
    terminate: () => worker.terminate(),
  };
}

/** A runtime for `wasm:simd128` artifacts. While it is idle, it does not keep Node running. */
export async function createRuntime({ threads }: RuntimeOptions = {}): Promise<Runtime> {
  return createCpuRuntime(spawn, threads ?? Math.min(availableParallelism(), MAXIMUM_THREADS));
}
