// Starts workers in Node.

import { Worker } from "node:worker_threads";
import type { Spawn, WorkerSource } from "../../web/runtime/thread.js";
import { portOf } from "./port.js";

/** Node's own functions take any string for a path, but `import.meta.resolve` gives a URL as one. */
export function fileOf(location: string | URL): string | URL {
  return String(location).startsWith("file:") ? new URL(location) : location;
}

export function spawnerOf(source: WorkerSource): Spawn {
  return (onFailure) => {
    if (process.permission?.has("worker") === false) throw new Error("Node needs --allow-worker");
    // The process's own options, such as --input-type or --import, are not meant for this worker.
    const worker =
      typeof source === "function"
        ? (source() as Worker)
        : new Worker(fileOf(source), { execArgv: [] });
    worker.on("error", onFailure);
    worker.on("messageerror", onFailure);
    worker.on("exit", (status) => onFailure(`exit status ${status}`));
    return {
      ...portOf(worker),
      keepAlive: (wanted) => (wanted ? worker.ref() : worker.unref()),
      terminate: () => worker.terminate(),
    };
  };
}
