// The entry point `loomc/runtime` in a bundle for Node.

import { createRuntime as create } from "../runtime.js";
import script from "./runtime-worker.data.js";
import { starterOf } from "./start.js";

export * from "../runtime.js";

export const createRuntime: typeof create = (options) =>
  create({ ...options, worker: options?.worker ?? starterOf(script) });
