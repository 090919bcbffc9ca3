// How the CPU back end starts its workers in a page.

import type { CpuHost } from "../runtime/cpu/protocol.js";
import type { WorkerSource } from "../runtime/thread.js";
import { spawnerOf } from "./spawn.js";

/** Bundlers recognize a worker only in this very form. */
function startWorker(): Worker {
  return new Worker(new URL("./runtime-worker.js", import.meta.url), { type: "module" });
}

export function cpuHost(worker?: WorkerSource): CpuHost {
  return {
    spawn: spawnerOf(worker ?? startWorker),
    cores: navigator.hardwareConcurrency || 1,
    sharesMemory: self.crossOriginIsolated,
  };
}
