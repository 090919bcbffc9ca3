// How the CPU back end starts its workers in Node.

import { availableParallelism } from "node:os";
import type { CpuHost } from "../../web/runtime/cpu/protocol.js";
import type { Spawn, WorkerSource } from "../../web/runtime/thread.js";
import { locate } from "../locations.js";
import { eager } from "./eager.js";
import { spawnerOf } from "./spawn.js";

export function cpuHost(worker?: WorkerSource): CpuHost {
  const start = spawnerOf(worker ?? locate("runtime-worker.js"));
  const spawn: Spawn = (onFailure) => eager(start(onFailure));
  return { spawn, cores: availableParallelism(), sharesMemory: true };
}
