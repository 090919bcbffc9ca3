// Checks an entry point against a device, and describes its pipeline.

import { RuntimeError } from "../arguments.js";
import type { Layout } from "../artifact.js";
import type { Kernel } from "./queue.js";

/** GPUShaderStage.COMPUTE */
const visibility = 4;

const ADVICE = "or compile with this device's profile";

export function checkDevice(device: GPUDevice, name: string, layout: Layout): void {
  for (const feature of layout.features ?? []) {
    if (device.features.has(feature)) continue;
    const message = `${name} needs the feature "${feature}", which the device lacks`;
    throw new RuntimeError("DEVICE/FEATURE", `${message}: add it to requiredFeatures, ${ADVICE}`);
  }
  for (const [limit, needed] of Object.entries(layout.limits ?? {})) {
    const most = device.limits[limit as keyof GPUSupportedLimits] as number;
    if (!(needed > most)) continue;
    const message = `${name} needs ${limit} of ${needed}, but the device has ${most}`;
    throw new RuntimeError("DEVICE/LIMIT", `${message}: raise it in requiredLimits, ${ADVICE}`);
  }
  const { subgroupMinSize: least, subgroupMaxSize: most } = device.adapterInfo ?? {};
  const size = layout.subgroupSize;
  if (size && least && (least !== size || most !== size)) {
    const message = `${name} needs subgroups of ${size}, but the device's have ${least} to ${most}`;
    throw new RuntimeError("DEVICE/FEATURE", `${message}: compile with this device's profile`);
  }
}

/** The type of each storage binding, by number. */
export function storageBindings({ buffers, status }: Layout): Map<number, GPUBufferBindingType> {
  const types = new Map<number, GPUBufferBindingType>();
  for (const { binding, access } of buffers)
    if (access !== "none") types.set(binding, access === "read" ? "read-only-storage" : "storage");
  return status ? types.set(status.binding, "storage") : types;
}

export function describePipeline(
  device: GPUDevice,
  compute: GPUProgrammableStage,
  storage: Map<number, GPUBufferBindingType>,
): [GPUBindGroupLayout, GPUComputePipelineDescriptor] {
  const layout = device.createBindGroupLayout({
    entries: [
      { binding: 0, visibility, buffer: { type: "uniform", hasDynamicOffset: true } },
      ...[...storage].map(([binding, type]) => ({ binding, visibility, buffer: { type } })),
    ],
  });
  const pipelineLayout = device.createPipelineLayout({ bindGroupLayouts: [layout] });
  return [layout, { label: compute.entryPoint, layout: pipelineLayout, compute }];
}

/** At once, so that work which is already queued keeps its order. */
export function createKernel(...description: Parameters<typeof describePipeline>): Kernel {
  const [layout, descriptor] = describePipeline(...description);
  return { layout, pipeline: description[0].createComputePipeline(descriptor) };
}
