// How the CPU back end starts its workers in Node.

import { availableParallelism } from "node:os";
import type { CpuHost } from "../../web/runtime/cpu/protocol.js";
import type { Spawn, WorkerSource } from "../../web/runtime/thread.js";
import { locateRuntimeWorker } from "../locations.js";
import { eager } from "./eager.js";
import { spawnerOf } from "./spawn.js";

export function cpuHost(worker?: WorkerSource): CpuHost {
  const start = spawnerOf(worker ?? locateRuntimeWorker());
  const spawn: Spawn = (onFailure) => eager(start(onFailure));
  return { spawn, cores: availableParallelism(), sharesMemory: true };
}
