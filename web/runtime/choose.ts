// Picks the device of a new runtime.

import { checkOptions } from "./arguments.js";
import { RuntimeError, mismatch } from "./errors.js";
import type { WorkerSource } from "./thread.js";
import { GpuBackend } from "./gpu/backend.js";
import type { Gpu, GpuDevice } from "./gpu/types.js";
import { Runtime } from "./runtime.js";

export interface RuntimeOptions {
  /**
   * The app's own GPUDevice, or the kind to find. "auto" takes a GPU if there is one, and else the
   * CPU. It is the default, unless `threads` is given.
   */
  device?: "auto" | "cpu" | "gpu" | GpuDevice;
  /** Where to ask for an adapter. The default is `navigator.gpu`, or in Node the package `webgpu`. */
  gpu?: Gpu;
  /** How many threads run kernels on the CPU. The default is one a core. */
  threads?: number;
  /** For the CPU: where `loomc/runtime-worker` is, or a function that starts it. */
  worker?: WorkerSource;
}

const OPTIONS = ["device", "gpu", "threads", "worker"];
const FEATURES: GPUFeatureName[] = ["shader-f16", "subgroups"];

/** With all that kernels can use. */
function requestDevice(adapter: GPUAdapter): Promise<GPUDevice> {
  const requiredFeatures = FEATURES.filter((feature) => adapter.features.has(feature));
  const requiredLimits: Record<string, number> = {};
  const limits = adapter.limits as unknown as typeof requiredLimits;
  for (const name in limits) if (name.startsWith("max")) requiredLimits[name] = limits[name];
  return adapter.requestDevice({ requiredFeatures, requiredLimits });
}

/** Throws the reason why there is none. */
async function openGpu(gpu: Gpu, takesSoftware: boolean): Promise<Runtime> {
  const adapter = await gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error("WebGPU has no adapter");
  const { description, vendor, architecture, isFallbackAdapter } = adapter.info;
  const name = description || `${vendor} ${architecture}`;
  if (isFallbackAdapter && !takesSoftware)
    throw new Error(`WebGPU's adapter (${name}) is software, which only device: "gpu" takes`);
  const backend = new GpuBackend(await requestDevice(adapter), true);
  return Object.assign(new Runtime(backend), { reason: `WebGPU has an adapter (${name})` });
}

/** `findGpu` throws the reason why the host has no WebGPU. */
export async function chooseRuntime(
  options: RuntimeOptions,
  findGpu: () => Gpu | Promise<Gpu>,
  createCpu: () => Promise<Runtime>,
): Promise<Runtime> {
  checkOptions("createRuntime", options, OPTIONS);
  const { threads, gpu, device = threads === undefined ? "auto" : "cpu" } = options;
  if (device === "cpu") return createCpu();
  if (device !== "auto" && device !== "gpu") {
    if (typeof device?.createComputePipeline !== "function")
      throw mismatch("createRuntime: device", '"auto", "cpu", "gpu" or a GPUDevice', device);
    return new Runtime(new GpuBackend(device));
  }
  try {
    return await openGpu(gpu ?? (await findGpu()), device === "gpu");
  } catch (error) {
    const reason = (error as Error).message;
    if (device === "gpu") throw new RuntimeError("DEVICE/MISSING", `there is no GPU: ${reason}`);
    return Object.assign(await createCpu(), { reason });
  }
}
