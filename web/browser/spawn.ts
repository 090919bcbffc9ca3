// Starts workers in a page.

import type { Spawn, WorkerSource } from "../runtime/thread.js";
import { portOf } from "./port.js";

export function spawnerOf(source: WorkerSource): Spawn {
  return (onFailure) => {
    const worker =
      typeof source === "function" ? (source() as Worker) : new Worker(source, { type: "module" });
    worker.onerror = (event) => {
      event.preventDefault();
      onFailure(event.message || "its script did not load");
    };
    worker.onmessageerror = () => onFailure("its message could not be read");
    return { ...portOf(worker), keepAlive: () => {}, terminate: async () => worker.terminate() };
  };
}
