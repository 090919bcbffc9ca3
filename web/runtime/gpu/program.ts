// A WGSL artifact on a device.

import { RuntimeError, mismatch } from "../errors.js";
import type { Artifact, Layout } from "../artifact.js";
import type { Dispatch, Executable, Outcome } from "../backend.js";
import { loadLauncher } from "../launcher.js";
import { LEAST_BINDING_BYTES, bindBuffers, chooseLayout, parameterBlock } from "./bind.js";
import { splitGrid } from "./boxes.js";
import { checkBindings, checkDevice, describePipeline, storageBindings } from "./pipelines.js";
import { type Bindings, COPY_SRC, type GpuQueue, STORAGE } from "./queue.js";

/** Gives the status, and each binding that is left over, a new buffer. */
function bindRest(device: GPUDevice, layout: Layout, bindings: Bindings): GPUBuffer[] {
  const size = layout.status?.bytes ?? LEAST_BINDING_BYTES;
  return [...storageBindings(layout)].flatMap(([binding]) => {
    if (bindings.has(binding)) return [];
    const buffer = device.createBuffer({ size, usage: STORAGE | COPY_SRC });
    bindings.set(binding, { buffer });
    return buffer;
  });
}

export async function loadGpuProgram(
  queue: GpuQueue,
  { code, reflection }: Artifact,
): Promise<Executable<GPUBuffer>> {
  const { device } = queue;
  for (const { name, layout } of reflection.entries) checkDevice(device, name, layout!);
  const launcher = await loadLauncher(reflection);
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code: new TextDecoder().decode(code.slice()) });
  // A general variant waits for its first use.
  const pipelines = new Map<Layout, GPUComputePipeline>();
  const creations = reflection.entries.map(async ({ layout }) =>
    pipelines.set(
      layout!,
      await device.createComputePipelineAsync(describePipeline(device, module, layout!)),
    ),
  );
  const refusal = device.popErrorScope().catch(() => null);
  await Promise.all(creations)
    .catch(async (failure: Error) => {
      throw new RuntimeError(
        "ARTIFACT/INVALID",
        `the device refuses the code: ${((await refusal) ?? failure).message}`,
      );
    })
    .finally(() => queue.checkOpen());

  async function run(dispatch: Dispatch<GPUBuffer>): Promise<Outcome> {
    const { entry, indirect, range } = dispatch;
    const grid = launcher(dispatch);
    if (typeof grid === "number") return { status: "predicate", index: grid };
    // A drop-in cannot be told that it runs a part of a grid.
    const isDropIn = !entry.layout!.parameterBytes;
    if (isDropIn && range) throw mismatch(`${entry.name}: range`, "undefined", range);
    const boxes = splitGrid(
      dispatch,
      grid,
      isDropIn ? Infinity : device.limits.maxComputeWorkgroupsPerDimension,
    );
    const extents = dispatch.parameters.filter((each) => typeof each === "object");
    const layout = chooseLayout(entry, extents);
    if (!pipelines.has(layout)) {
      checkDevice(device, entry.name, layout);
      // At once, so that work which is already queued keeps its order.
      pipelines.set(layout, device.createComputePipeline(describePipeline(device, module, layout)));
    }
    const bindings: Bindings = new Map();
    const words = bindBuffers(entry, layout, extents, bindings);
    const block = parameterBlock(dispatch, layout, grid, words);
    checkBindings(device, entry.name, layout, bindings);
    const temporaries = isDropIn ? [] : bindRest(device, layout, bindings);
    try {
      for (const { first, counts } of boxes) {
        block.set(first);
        queue.dispatch(pipelines.get(layout)!, bindings, block, indirect ?? counts, isDropIn);
      }
      const { status } = layout;
      const bytes = await (status
        ? queue.read(bindings.get(status.binding)!.buffer, 0, status.bytes)
        : queue.idle());
      const [failure, ...results] = bytes ? new BigUint64Array(bytes) : [0n];
      if (failure) return { status: "assertion", index: Number(failure) - 1 };
      return { status: "done", results, grid };
    } finally {
      for (const buffer of temporaries) buffer.destroy();
    }
  }

  // Pipelines are garbage collected.
  return { run, destroy() {} };
}
