// Gathers the commands of one turn into one submission, and reports how it ended.

import { RuntimeError } from "../arguments.js";
import type { Grid } from "../backend.js";
import type { Extent } from "./bind.js";

/** GPUBufferUsage, which is no global in Node. */
export const USAGE = {
  MAP_READ: 1,
  COPY_SRC: 4,
  COPY_DST: 8,
  UNIFORM: 64,
  STORAGE: 128,
  INDIRECT: 256,
};

/** Any device can bind a buffer at a multiple of this. */
export const BINDING_ALIGNMENT = 256;

/** Where a parameter block has the workgroup counts, and how long they are. */
const COUNTS_BYTES = 12;

export function roundUp(size: number, unit: number): number {
  return Math.ceil(size / unit) * unit;
}

/** A pipeline whose binding 0 is a parameter block at a dynamic offset. */
export interface Kernel {
  pipeline: GPUComputePipeline;
  layout: GPUBindGroupLayout;
}

export type Bindings = Map<number, GPUBufferBinding>;

class Batch {
  readonly steps: (() => void)[] = [];
  readonly touched = new Set<GPUBuffer>();
  /** Mapping these waits for the batch. */
  readonly readbacks: GPUBuffer[] = [];
  /** The parameter blocks, each at an offset that can be bound. */
  readonly words: number[] = [];
  encoder!: GPUCommandEncoder;
  pass?: GPUComputePassEncoder;
  resolve!: () => void;
  reject!: (error: RuntimeError) => void;
  readonly done = new Promise<void>((resolve, reject) => {
    [this.resolve, this.reject] = [resolve, reject];
  });

  endPass(): GPUCommandEncoder {
    this.pass?.end();
    this.pass = undefined;
    return this.encoder;
  }
}

export class GpuQueue {
  /** As large as the largest submission has needed. */
  #blocks?: GPUBuffer;
  readonly #pending = new Set<Batch>();
  #open?: Batch;
  #failure?: RuntimeError;

  constructor(readonly device: GPUDevice) {
    void device.lost.then(({ reason, message }) =>
      this.close(new RuntimeError("RUNTIME/LOST", `the device is lost (${reason}): ${message}`)),
    );
  }

  checkOpen(): void {
    if (this.#failure) throw this.#failure;
  }

  /** Stored counts are copied into the block, where no writable binding can get in their way. */
  dispatch(
    kernel: Kernel,
    bindings: Bindings,
    block: Uint32Array,
    counts: Grid | Extent,
  ): Promise<void> {
    const batch = this.#batch();
    const offset = roundUp(4 * batch.words.length, BINDING_ALIGNMENT);
    batch.words.length = offset / 4;
    batch.words.push(...block);
    const entries = [...bindings].map(([binding, resource]) => ({ binding, resource }));
    for (const { resource } of entries) batch.touched.add(resource.buffer);
    batch.steps.push(() => {
      const buffer = this.#blocks!;
      const isStored = "buffer" in counts;
      if (isStored)
        batch
          .endPass()
          .copyBufferToBuffer(
            counts.buffer,
            counts.offset,
            buffer,
            offset + COUNTS_BYTES,
            COUNTS_BYTES,
          );
      entries.push({ binding: 0, resource: { buffer, size: 4 * block.length } });
      const pass = (batch.pass ??= batch.encoder.beginComputePass());
      pass.setPipeline(kernel.pipeline);
      pass.setBindGroup(0, this.device.createBindGroup({ layout: kernel.layout, entries }), [
        offset,
      ]);
      if (isStored) pass.dispatchWorkgroupsIndirect(buffer, offset + COUNTS_BYTES);
      else pass.dispatchWorkgroups(...counts);
    });
    return batch.done;
  }

  /** Resolves when all that is queued has run. */
  idle(): Promise<void> {
    return this.#batch().done;
  }

  async read(buffer: GPUBuffer, offset: number, length: number): Promise<ArrayBuffer> {
    const batch = this.#batch();
    const skipped = offset % 4;
    const size = roundUp(skipped + length, 4);
    const readback = this.#readback(batch, size);
    batch.touched.add(buffer);
    batch.steps.push(() =>
      batch.endPass().copyBufferToBuffer(buffer, offset - skipped, readback, 0, size),
    );
    try {
      await batch.done;
      this.checkOpen();
      return readback.getMappedRange().slice(skipped, skipped + length);
    } finally {
      readback.destroy();
    }
  }

  /** Comes before anything that takes effect on `buffer` at once. */
  flushUsesOf(buffer: GPUBuffer): void {
    if (this.#open?.touched.has(buffer)) this.flush();
  }

  flush(): void {
    const { device } = this;
    const batch = this.#open;
    if (!batch) return;
    this.#open = undefined;
    // Unlike onSubmittedWorkDone, a mapping fails if the device is lost before the work is done.
    const fence = batch.readbacks.length === 0 ? this.#readback(batch, 4) : undefined;
    device.pushErrorScope("validation");
    const words = new Uint32Array(batch.words);
    if (!this.#blocks || this.#blocks.size < words.byteLength) {
      const usage = USAGE.UNIFORM | USAGE.COPY_DST | USAGE.INDIRECT;
      this.#blocks?.destroy();
      this.#blocks = device.createBuffer({ size: 2 * words.byteLength, usage });
    }
    device.queue.writeBuffer(this.#blocks, 0, words);
    batch.encoder = device.createCommandEncoder();
    for (const step of batch.steps) step();
    batch.endPass();
    if (fence) batch.encoder.clearBuffer(fence);
    device.queue.submit([batch.encoder.finish()]);
    const mappings = batch.readbacks.map((readback) => readback.mapAsync(USAGE.MAP_READ));
    void this.#settle(batch, Promise.allSettled(mappings), device.popErrorScope()).then(() =>
      fence?.destroy(),
    );
  }

  /** Rejects all that is pending, and all that comes later. */
  close(failure: RuntimeError): void {
    this.#failure ??= failure;
    this.#open = undefined;
    for (const batch of this.#pending) batch.reject(this.#failure);
    this.#pending.clear();
    this.#blocks?.destroy();
  }

  #batch(): Batch {
    this.checkOpen();
    if (this.#open) return this.#open;
    const batch = (this.#open = new Batch());
    this.#pending.add(batch);
    // Nobody waits for a batch that only writes.
    batch.done.catch(() => {});
    queueMicrotask(() => this.flush());
    return batch;
  }

  #readback(batch: Batch, size: number): GPUBuffer {
    const usage = USAGE.MAP_READ | USAGE.COPY_DST;
    const readback = this.device.createBuffer({ size, usage });
    batch.readbacks.push(readback);
    return readback;
  }

  async #settle(
    batch: Batch,
    mappings: Promise<PromiseSettledResult<undefined>[]>,
    scope: Promise<GPUError | null>,
  ): Promise<void> {
    const error = await scope.catch(() => null);
    const unmapped = (await mappings).find((mapping) => mapping.status === "rejected");
    this.#pending.delete(batch);
    if (error) batch.reject(new RuntimeError("DEVICE/REFUSED", error.message));
    else if (unmapped)
      batch.reject(new RuntimeError("RUNTIME/LOST", `the device is lost: ${unmapped.reason}`));
    else batch.resolve();
  }
}
