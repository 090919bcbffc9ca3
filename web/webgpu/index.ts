// What `loomc/webgpu` exports on every host.

/// <reference types="@webgpu/types" preserve="true" />

export type { Create, Install, InstallOptions } from "./factory.js";
export { globals } from "./globals.js";
export type { GpuOptions } from "./options.js";
