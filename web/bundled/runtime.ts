// The entry point `loomc/runtime` in a bundle for pages.

import { createRuntime as create } from "../browser/runtime.js";
import script from "./runtime-worker.data.js";
import { starterOf } from "./start.js";

export * from "../browser/runtime.js";

const worker =
  import.meta.env?.PROD && import.meta.env?.SSR === false ? undefined : starterOf(script);

export const createRuntime: typeof create = (options) =>
  create({ ...options, worker: options?.worker ?? worker });
