// A project that has installed nothing for WebGPU's types.

import { create, globals, install } from "loomc/webgpu";

const adapter = await create({ threads: 2, sanitize: ["race"] }).requestAdapter();
const device: GPUDevice = await adapter!.requestDevice();
device.createBuffer({ size: 4, usage: globals.GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC });
if (await install({ force: true })) await navigator.gpu.requestAdapter();
// @ts-expect-error a buffer needs a usage
device.createBuffer({ size: 4 });
// @ts-expect-error no such sanitizer
create({ sanitize: "leak" });
