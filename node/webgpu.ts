// The entry point `loomc/webgpu` in Node.

import { markAsUntransferable } from "node:worker_threads";
import { webgpuFactory } from "../web/webgpu/factory.js";
import { cpuHost } from "./host/cpu-host.js";
import { createCompiler } from "./index.js";

export * from "../web/webgpu/index.js";

// Node 20 would post a detached range as an empty one, where other hosts throw.
export const { create, install } = webgpuFactory(createCompiler, cpuHost, markAsUntransferable);
