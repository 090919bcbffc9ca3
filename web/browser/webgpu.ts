// The entry point `loomc/webgpu` in a page.

import { compilerFactory } from "../compiler/create.js";
import { webgpuFactory } from "../webgpu/factory.js";
import { cpuHost } from "./cpu-host.js";
import { platform } from "./platform.js";

export * from "../webgpu/index.js";

export const { create, install } = webgpuFactory(compilerFactory(platform), cpuHost);
