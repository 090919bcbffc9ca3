// Checks an entry point against a device, and describes its pipeline.

import { type ErrorCode, RuntimeError } from "../errors.js";
import type { Layout } from "../artifact.js";
import type { Bindings } from "./queue.js";

/** GPUShaderStage.COMPUTE */
const visibility = 4;

export function checkDevice(device: GPUDevice, name: string, layout: Layout): void {
  const refuse = (needs: string, code: ErrorCode = "DEVICE/FEATURE"): never => {
    throw new RuntimeError(code, `${name} needs ${needs} compile with this device's profile`);
  };
  for (const feature of layout.features ?? [])
    if (!device.features.has(feature))
      refuse(`the feature "${feature}", which the device lacks: add it to requiredFeatures, or`);
  for (const [limit, needed] of Object.entries(layout.limits ?? {})) {
    const most = device.limits[limit as keyof GPUSupportedLimits] as number;
    if (needed > most)
      refuse(
        `${limit} of ${needed}, but the device has ${most}: raise it in requiredLimits, or`,
        "DEVICE/LIMIT",
      );
  }
  const { subgroupMinSize: least, subgroupMaxSize: most } = device.adapterInfo ?? {};
  const size = layout.subgroupSize;
  if (size && least && (least !== size || most !== size))
    refuse(`subgroups of ${size}, but the device has ${least} to ${most}:`);
}

export function checkBindings(
  device: GPUDevice,
  name: string,
  layout: Layout,
  bindings: Bindings,
): void {
  const most = device.limits.maxStorageBufferBindingSize;
  for (const argument of layout.buffers) {
    const size = bindings.get(argument.binding)?.size;
    if (size! > most)
      throw new RuntimeError(
        "DEVICE/LIMIT",
        `${name}: argument "${argument.name}" needs a binding of ${size} bytes, but maxStorageBufferBindingSize is ${most}`,
      );
  }
}

/** The type of each storage binding, by number. */
export function storageBindings({ buffers, status }: Layout): Map<number, GPUBufferBindingType> {
  const types = new Map<number, GPUBufferBindingType>();
  for (const { binding, access } of buffers)
    if (access !== "none") types.set(binding, access === "read" ? "read-only-storage" : "storage");
  return status ? types.set(status.binding, "storage") : types;
}

/** A drop-in mentions each of its bindings, so WebGPU finds its layout. */
export function describePipeline(
  device: GPUDevice,
  module: GPUShaderModule,
  layout: Layout,
): GPUComputePipelineDescriptor {
  const entries = [...storageBindings(layout).set(0, "uniform")].map(([binding, type]) => ({
    binding,
    visibility,
    buffer: { type },
  }));
  return {
    layout: layout.parameterBytes
      ? device.createPipelineLayout({
          bindGroupLayouts: [device.createBindGroupLayout({ entries })],
        })
      : "auto",
    compute: { module, entryPoint: layout.entryPoint },
  };
}
