// Starts an embedded worker in Node.

import { Worker } from "node:worker_threads";

export function starterOf(script: string): () => Worker {
  return () => new Worker(script, { eval: true, execArgv: [] });
}
