// Starts workers in Node.

import { Worker } from "node:worker_threads";
import type { Spawn } from "../web/runtime/cpu/protocol.js";
import { portOf } from "./port.js";

export function spawnerOf(script: URL): Spawn {
  return (onFailure) => {
    // The process's own options, such as --input-type or --import, are not meant for this worker.
    const worker = new Worker(script, { execArgv: [] });
    worker.on("error", onFailure);
    worker.on("exit", (status) => onFailure(`exit status ${status}`));
    return {
      ...portOf(worker),
      keepAlive: (wanted) => (wanted ? worker.ref() : worker.unref()),
      terminate: () => worker.terminate(),
    };
  };
}
