// A WGSL artifact on a device.

import { RuntimeError } from "../arguments.js";
import type { Artifact, Entry, Layout } from "../artifact.js";
import type { Binding, Dispatch, Executable, Outcome } from "../backend.js";
import { selectWorkgroups } from "../grid.js";
import { Launcher } from "../launcher.js";
import { type Box, type Extent, bindBuffers, chooseLayout } from "./bind.js";
import { LEAST_BINDING_BYTES, parameterBlock, splitGrid } from "./bind.js";
import { checkDevice, createKernel, describePipeline, storageBindings } from "./pipelines.js";
import { type Bindings, type GpuQueue, type Kernel, USAGE } from "./queue.js";

const MAXIMUM_DISPATCHES = 1 << 16;

/** Builds the usual variant of each entry. A general one waits for its first use. */
async function createKernels(
  device: GPUDevice,
  module: GPUShaderModule,
  entries: Entry[],
): Promise<Map<Layout, Kernel>> {
  const create = async (layout: Layout): Promise<[Layout, Kernel]> => {
    const compute = { module, entryPoint: layout.entryPoint };
    const [groupLayout, descriptor] = describePipeline(device, compute, storageBindings(layout));
    const pipeline = await device.createComputePipelineAsync(descriptor);
    return [layout, { pipeline, layout: groupLayout }];
  };
  return new Map(await Promise.all(entries.map(({ layout }) => create(layout!))));
}

export class GpuProgram implements Executable {
  private constructor(
    private readonly queue: GpuQueue,
    private readonly locate: (binding: Binding) => Extent,
    private readonly launcher: Launcher,
    private readonly module: GPUShaderModule,
    private readonly kernels: Map<Layout, Kernel>,
  ) {}

  static async load(
    queue: GpuQueue,
    locate: (binding: Binding) => Extent,
    { code, reflection }: Artifact,
  ): Promise<GpuProgram> {
    const { device } = queue;
    for (const { name, layout } of reflection.entries) {
      if (!layout) throw new RuntimeError("ARTIFACT/INVALID", `${name} has no layout`);
      checkDevice(device, name, layout);
    }
    const launcher = await Launcher.load(reflection);
    device.pushErrorScope("validation");
    const module = device.createShaderModule({ code: new TextDecoder().decode(code.slice()) });
    const creation = createKernels(device, module, reflection.entries);
    const [scope, kernels] = await Promise.allSettled([device.popErrorScope(), creation]);
    queue.checkOpen();
    if (kernels.status === "fulfilled")
      return new GpuProgram(queue, locate, launcher, module, kernels.value);
    const { message } = (scope.status === "fulfilled" && scope.value) || (kernels.reason as Error);
    throw new RuntimeError("ARTIFACT/INVALID", `the device refuses the code: ${message}`);
  }

  async run(dispatch: Dispatch): Promise<Outcome> {
    const { queue, launcher } = this;
    const { entry } = dispatch;
    const predicate = launcher.failedPredicate(dispatch);
    if (predicate >= 0) return { status: "predicate", index: predicate };
    const grid = launcher.grid(dispatch);
    const boxes = this.#split(dispatch, grid);
    const extents = dispatch.parameters.filter((each) => typeof each === "object").map(this.locate);
    const layout = chooseLayout(entry, extents);
    const kernel = this.#kernel(entry, layout);
    const bindings: Bindings = new Map();
    const words = bindBuffers(entry, layout, extents, bindings);
    this.#checkSizes(entry, layout, bindings);
    const block = parameterBlock(dispatch, layout, grid, words);
    const temporaries = this.#bindRest(layout, bindings);
    const stored = dispatch.indirect && this.locate(dispatch.indirect);
    try {
      const batches = new Set<Promise<unknown>>();
      for (const { first, counts } of boxes) {
        block.set(first);
        batches.add(queue.dispatch(kernel, bindings, block, stored ?? counts));
      }
      const { status } = layout;
      const end = status
        ? queue.read(bindings.get(status.binding)!.buffer, 0, status.bytes)
        : queue.idle();
      const [bytes] = await Promise.all([end, ...batches]);
      const [failure, ...results] = bytes ? new BigUint64Array(bytes) : [0n];
      if (failure) return { status: "assertion", index: Number(failure) - 1 };
      return { status: "done", results, grid };
    } finally {
      for (const buffer of temporaries) buffer.destroy();
    }
  }

  /** Pipelines are garbage collected. */
  destroy(): void {}

  #split(dispatch: Dispatch, grid: Box["counts"]): Box[] {
    const most = this.queue.device.limits.maxComputeWorkgroupsPerDimension;
    const boxes: Box[] = [];
    for (const box of splitGrid(grid, selectWorkgroups(dispatch, grid), most)) {
      if (boxes.push(box) <= MAXIMUM_DISPATCHES) continue;
      const message = `${grid.join(" x ")} workgroups take over ${MAXIMUM_DISPATCHES} dispatches`;
      throw new RuntimeError("LIMIT/GRID", `${dispatch.entry.name}: ${message}`);
    }
    return boxes;
  }

  #kernel({ name }: Entry, layout: Layout): Kernel {
    const { kernels, module } = this;
    const { device } = this.queue;
    if (!kernels.has(layout)) {
      checkDevice(device, name, layout);
      const compute = { module, entryPoint: layout.entryPoint };
      kernels.set(layout, createKernel(device, compute, storageBindings(layout)));
    }
    return kernels.get(layout)!;
  }

  #checkSizes({ name }: Entry, { buffers }: Layout, bindings: Bindings): void {
    const most = this.queue.device.limits.maxStorageBufferBindingSize;
    const large = buffers.find(({ binding }) => (bindings.get(binding)?.size ?? 0) > most);
    if (!large) return;
    const needs = `needs a binding of ${bindings.get(large.binding)!.size} bytes`;
    const message = `"${large.name}" ${needs}, but maxStorageBufferBindingSize is ${most}`;
    throw new RuntimeError("DEVICE/LIMIT", `${name}: argument ${message}`);
  }

  /** Gives the status, and each binding that is left over, a new buffer. */
  #bindRest(layout: Layout, bindings: Bindings): GPUBuffer[] {
    const size = layout.status?.bytes ?? LEAST_BINDING_BYTES;
    const usage = USAGE.STORAGE | USAGE.COPY_SRC;
    const rest = [...storageBindings(layout).keys()].filter((binding) => !bindings.has(binding));
    return rest.map((binding) => {
      const buffer = this.queue.device.createBuffer({ size, usage });
      bindings.set(binding, { buffer });
      return buffer;
    });
  }
}
