// The entry point `loomc/runtime` in a bundle for pages.

import { createRuntime as create } from "../browser/runtime.js";
import { embeddedWorker } from "./cpu-worker.js";

export * from "../browser/runtime.js";

export const createRuntime: typeof create = (options) =>
  create({ ...options, worker: options?.worker ?? embeddedWorker });
