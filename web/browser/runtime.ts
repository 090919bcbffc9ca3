// The entry point `loomc/runtime` in a page.

import { type RuntimeOptions, chooseRuntime } from "../runtime/choose.js";
import { createCpuRuntime } from "../runtime/cpu/backend.js";
import type { Runtime } from "../runtime/index.js";
import { cpuHost } from "./cpu-host.js";

export * from "../runtime/index.js";

export type { RuntimeOptions };

function findGpu(): GPU {
  if (navigator.gpu) return navigator.gpu;
  throw new Error(
    isSecureContext ? "this browser has no WebGPU" : "WebGPU needs https or localhost",
  );
}

/** A runtime on a GPU if there is one, else on the CPU, in Web Workers. */
export async function createRuntime(options: RuntimeOptions = {}): Promise<Runtime> {
  const host = cpuHost(options.worker);
  return chooseRuntime(options, findGpu, () => createCpuRuntime(host, options.threads));
}
