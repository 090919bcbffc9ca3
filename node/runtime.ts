// The entry point `loomc/runtime` in Node.

import { type RuntimeOptions, chooseRuntime } from "../web/runtime/choose.js";
import { createCpuRuntime } from "../web/runtime/cpu/backend.js";
import type { Runtime } from "../web/runtime/index.js";
import { cpuHost } from "./host/cpu-host.js";
import { findGpu } from "./host/gpu.js";

export * from "../web/runtime/index.js";

export type { RuntimeOptions };

/** A runtime on a GPU if there is one, else on the CPU. While idle, it lets Node exit. */
export async function createRuntime(options: RuntimeOptions = {}): Promise<Runtime> {
  const host = cpuHost(options.worker);
  return chooseRuntime(options, findGpu, () => createCpuRuntime(host, options.threads));
}
