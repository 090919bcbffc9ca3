// The entry point `loomc/webgpu` in Node.

import { markAsUntransferable } from "node:worker_threads";
import { compilerFactory } from "../web/compiler/create.js";
import { webgpuFactory } from "../web/webgpu/factory.js";
import { cpuHost } from "./cpu-host.js";
import { platform } from "./platform.js";

export * from "../web/webgpu/index.js";

// Node 20 would post a detached range as an empty one, where other hosts throw.
export const { create, install } = webgpuFactory(
  compilerFactory(platform),
  cpuHost,
  markAsUntransferable,
);
