// The entry point `loomc/webgpu` in a bundle for Node.

import { markAsUntransferable } from "node:worker_threads";
import { webgpuFactory } from "../../web/webgpu/factory.js";
import { cpuHost } from "../host/cpu-host.js";
import { createCompiler } from "./index.js";
import script from "./runtime-worker.data.js";
import { starterOf } from "./start.js";

export * from "../../web/webgpu/index.js";

export const { create, install } = webgpuFactory(
  createCompiler,
  (worker) => cpuHost(worker ?? starterOf(script)),
  markAsUntransferable,
);
