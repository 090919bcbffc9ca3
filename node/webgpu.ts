// The entry point `loomc/webgpu` in Node.

import { compilerFactory } from "../web/compiler/create.js";
import { webgpuFactory } from "../web/webgpu/factory.js";
import { cpuHost } from "./cpu-host.js";
import { platform } from "./platform.js";

export * from "../web/webgpu/index.js";

export const { create, install } = webgpuFactory(compilerFactory(platform), cpuHost);
