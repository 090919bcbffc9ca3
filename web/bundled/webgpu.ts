// The entry point `loomc/webgpu` in a bundle for pages.

import { cpuHost } from "../browser/cpu-host.js";
import { webgpuFactory } from "../webgpu/factory.js";
import { embeddedWorker } from "./cpu-worker.js";
import { createCompiler } from "./index.js";

export * from "../webgpu/index.js";

export const { create, install } = webgpuFactory(createCompiler, (worker) =>
  cpuHost(worker ?? embeddedWorker),
);
