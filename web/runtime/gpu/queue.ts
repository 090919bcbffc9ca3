// Gathers the commands of one turn into one submission, and reports how it ended.

import { RuntimeError } from "../errors.js";
import type { Grid } from "../backend.js";
import type { Extent } from "./bind.js";

// GPUBufferUsage, which is no global in Node.
export const MAP_READ = 1;
export const COPY_SRC = 4;
export const COPY_DST = 8;
export const UNIFORM = 64;
export const STORAGE = 128;
export const INDIRECT = 256;

/** Any device can bind a buffer at a multiple of this. */
export const BINDING_ALIGNMENT = 256;

/** Where a parameter block has the workgroup counts, and also how long they are. */
const COUNTS_BYTES = 12;

export function roundUp(size: number, unit: number): number {
  return Math.ceil(size / unit) * unit;
}

/** By the binding's number, plus its group's shifted left by 16. */
export type Bindings = Map<number, GPUBufferBinding>;

/** What is queued until the next submission. */
interface Batch {
  /** Each calls one of these for what it records into. */
  steps: ((copies: () => GPUCommandEncoder, pass: () => GPUComputePassEncoder) => void)[];
  buffers: Set<GPUBuffer>;
  /** Mapping these waits for the batch. */
  reads: GPUBuffer[];
  /** The parameter blocks, each at an offset that can be bound. */
  words: number[];
  done: Promise<void>;
  resolve: () => void;
  reject: (error: RuntimeError) => void;
}

export class GpuQueue {
  /** As large as the largest submission has needed. */
  #blocks?: GPUBuffer;
  readonly #pending = new Set<Batch>();
  #open?: Batch;
  #failure?: RuntimeError;

  constructor(readonly device: GPUDevice) {
    // The app's device may outlive any number of runtimes.
    const queue = new WeakRef(this);
    void device.lost.then(({ reason, message }) =>
      queue
        .deref()
        ?.close(new RuntimeError("RUNTIME/LOST", `the device is lost (${reason}): ${message}`)),
    );
  }

  checkOpen(): void {
    if (this.#failure) throw this.#failure;
  }

  /**
   * The pipeline's binding 0 is the parameter block, unless it is a drop-in.
   * Stored counts are copied into the block, where no writable binding is in their way.
   */
  dispatch(
    pipeline: GPUComputePipeline,
    bindings: Bindings,
    block: Uint32Array,
    counts: Grid | Extent,
    isDropIn?: boolean,
  ): void {
    const { steps, buffers, words } = this.#batch();
    const offset = roundUp(4 * words.length, BINDING_ALIGNMENT);
    words.length = offset / 4;
    words.push(...block);
    const groups: GPUBindGroupEntry[][] = [[]];
    for (const [key, resource] of bindings) {
      buffers.add(resource.buffer);
      (groups[key >> 16] ??= []).push({ binding: key & 0xffff, resource });
    }
    steps.push((copies, begin) => {
      const buffer = this.#blocks!;
      const stored = offset + COUNTS_BYTES;
      if ("buffer" in counts)
        copies().copyBufferToBuffer(counts.buffer, counts.offset, buffer, stored, COUNTS_BYTES);
      if (!isDropIn)
        groups[0].push({ binding: 0, resource: { buffer, offset, size: block.byteLength } });
      const pass = begin();
      pass.setPipeline(pipeline);
      groups.forEach((entries, group) => {
        const layout = pipeline.getBindGroupLayout(group);
        pass.setBindGroup(group, this.device.createBindGroup({ layout, entries }));
      });
      if ("buffer" in counts) pass.dispatchWorkgroupsIndirect(buffer, stored);
      else pass.dispatchWorkgroups(...counts);
    });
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
    batch.buffers.add(buffer);
    batch.steps.push((copies) =>
      copies().copyBufferToBuffer(buffer, offset - skipped, readback, 0, size),
    );
    try {
      await batch.done;
      this.checkOpen();
      return readback.getMappedRange().slice(skipped, skipped + length);
    } finally {
      readback.destroy();
    }
  }

  /** With a buffer, only if that is in use. This comes before all that takes effect on it at once. */
  flush(buffer?: GPUBuffer): void {
    const batch = this.#open;
    if (!batch || (buffer && !batch.buffers.has(buffer))) return;
    this.#open = undefined;
    void this.#submit(batch)
      .then(batch.resolve, batch.reject)
      .then(() => this.#pending.delete(batch));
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
    const batch = { steps: [], buffers: new Set(), reads: [], words: [] } as object as Batch;
    batch.done = new Promise((resolve, reject) => Object.assign(batch, { resolve, reject }));
    this.#pending.add(batch);
    // Nobody waits for a batch that only writes.
    batch.done.catch(() => {});
    queueMicrotask(() => this.flush());
    return (this.#open = batch);
  }

  #readback(batch: Batch, size: number): GPUBuffer {
    const readback = this.device.createBuffer({ size, usage: MAP_READ | COPY_DST });
    batch.reads.push(readback);
    return readback;
  }

  #encode({ steps, words }: Batch): GPUCommandEncoder {
    const { device } = this;
    if (!this.#blocks || this.#blocks.size < 4 * words.length) {
      this.#blocks?.destroy();
      const usage = UNIFORM | COPY_DST | INDIRECT;
      this.#blocks = device.createBuffer({ size: 8 * words.length, usage });
    }
    device.queue.writeBuffer(this.#blocks, 0, new Uint32Array(words));
    const encoder = device.createCommandEncoder();
    let pass: GPUComputePassEncoder | undefined;
    const copies = (): GPUCommandEncoder => {
      pass?.end();
      pass = undefined;
      return encoder;
    };
    for (const step of steps) step(copies, () => (pass ??= encoder.beginComputePass()));
    return copies();
  }

  async #submit(batch: Batch): Promise<void> {
    const { device } = this;
    // Unlike onSubmittedWorkDone, a mapping fails if the device is lost before the work is done.
    const fence = batch.reads.length > 0 ? undefined : this.#readback(batch, 4);
    device.pushErrorScope("validation");
    const encoder = this.#encode(batch);
    if (fence) encoder.clearBuffer(fence);
    device.queue.submit([encoder.finish()]);
    const mappings = Promise.allSettled(batch.reads.map((readback) => readback.mapAsync(MAP_READ)));
    const error = await device.popErrorScope().catch(() => null);
    const unmapped = (await mappings).find((mapping) => "reason" in mapping);
    fence?.destroy();
    if (error) throw new RuntimeError("DEVICE/REFUSED", error.message);
    if (unmapped) throw new RuntimeError("RUNTIME/LOST", `the device is lost: ${unmapped.reason}`);
  }
}
