// How the CPU back end starts its workers in Node.

import { availableParallelism } from "node:os";
import type { CpuHost } from "../web/runtime/cpu/protocol.js";
import type { WorkerSource } from "../web/runtime/thread.js";
import { spawnerOf } from "./spawn.js";

export function cpuHost(worker?: WorkerSource): CpuHost {
  const spawn = spawnerOf(worker ?? new URL("runtime-worker.js", import.meta.url));
  return { spawn, cores: availableParallelism(), sharesMemory: true };
}
