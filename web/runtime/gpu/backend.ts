// The WebGPU back end: makes, writes and reads buffers, and passes the rest on.

import { checkInteger } from "../arguments.js";
import { RuntimeError, disposed, mismatch } from "../errors.js";
import type { Artifact } from "../artifact.js";
import type { Backend, Executable, Storage } from "../backend.js";
import { type Extent, LEAST_BINDING_BYTES, cover } from "./bind.js";
import { loadGpuProgram } from "./program.js";
import { COPY_DST, COPY_SRC, GpuQueue, STORAGE, UNIFORM, roundUp } from "./queue.js";

/** WebGPU writes only whole words. This sets the bits y of word x to z. */
const PATCH = `@group(0) @binding(0) var<uniform> p: vec4u;
@group(0) @binding(1) var<storage, read_write> w: array<u32>;
@compute @workgroup_size(1) fn f() { w[p.x] = (w[p.x] & ~p.y) | p.z; }`;

const USAGE = { STORAGE, COPY_SRC, COPY_DST };

function checkUsage(subject: string, buffer: GPUBuffer, usage: keyof typeof USAGE): void {
  if (buffer.usage & USAGE[usage]) return;
  throw new RuntimeError("BUFFER/USAGE", `${subject}: the GPUBuffer needs the usage ${usage}`);
}

export class GpuBackend implements Backend<GPUBuffer> {
  readonly targets = ["wgsl:webgpu"];
  readonly #queue: GpuQueue;
  /** The buffers that are not the app's. */
  readonly #own = new Set<GPUBuffer>();
  #patcher?: GPUComputePipeline;

  constructor(
    readonly device: GPUDevice,
    private readonly ownsDevice?: boolean,
  ) {
    this.#queue = new GpuQueue(device);
  }

  load(artifact: Artifact): Promise<Executable<GPUBuffer>> {
    return loadGpuProgram(this.#queue, artifact);
  }

  createBuffer(length: number): Storage<GPUBuffer> {
    const size = Math.max(roundUp(length, 4), LEAST_BINDING_BYTES);
    const most = this.device.limits.maxBufferSize;
    if (size > most) {
      throw new RuntimeError(
        "LIMIT/MEMORY",
        `no room for ${length} bytes: maxBufferSize is ${most}`,
      );
    }
    const usage = STORAGE | UNIFORM | COPY_SRC | COPY_DST;
    const buffer = this.device.createBuffer({ size, usage });
    this.#own.add(buffer);
    const destroy = (): void => {
      this.#queue.flush(buffer);
      this.#own.delete(buffer);
      buffer.destroy();
    };
    return { buffer, length, destroy };
  }

  importBuffer(given: GPUBuffer): Storage<GPUBuffer> {
    if (typeof given?.mapAsync !== "function")
      throw mismatch("importBuffer: the buffer", "a GPUBuffer", given);
    checkUsage("importBuffer", given, "STORAGE");
    if (given.size % 4) throw mismatch("importBuffer: the size", "a multiple of 4", given.size);
    checkInteger("importBuffer: the size", given.size, 1, 2 ** 31 - 1);
    return { buffer: given, length: given.size, destroy: () => this.#queue.flush(given) };
  }

  flush(): void {
    this.#queue.flush();
  }

  write(to: Extent, bytes: Uint8Array<ArrayBuffer>): void {
    const { buffer } = to;
    checkUsage("write", buffer, "COPY_DST");
    const head = Math.min(-to.offset & 3, to.length);
    const tail = to.length - ((to.length - head) % 4);
    const { queue } = this.device;
    this.#queue.flush(buffer);
    if (tail > head) queue.writeBuffer(buffer, to.offset + head, bytes, head, tail - head);
    if (head > 0) this.#patch(buffer, to.offset, bytes.subarray(0, head));
    if (tail < to.length) this.#patch(buffer, to.offset + tail, bytes.subarray(tail));
  }

  read({ buffer, offset, length }: Extent): Promise<ArrayBuffer> {
    checkUsage("read", buffer, "COPY_SRC");
    return this.#queue.read(buffer, offset, length);
  }

  async dispose(): Promise<void> {
    this.#queue.close(disposed());
    for (const buffer of this.#own) buffer.destroy();
    if (this.ownsDevice) this.device.destroy();
  }

  /** Writes part of one word. */
  #patch(buffer: GPUBuffer, offset: number, bytes: Uint8Array): void {
    const { device } = this;
    this.#patcher ??= device.createComputePipeline({
      layout: "auto",
      compute: { module: device.createShaderModule({ code: PATCH }) },
    });
    const range = cover([{ buffer, offset, length: bytes.length }]);
    const block = Uint32Array.of((offset - range.offset) >> 2, 0, 0, 0);
    const first = offset % 4;
    new Uint8Array(block.buffer)
      .fill(0xff, 4 + first, 4 + first + bytes.length)
      .set(bytes, 8 + first);
    this.#queue.dispatch(this.#patcher, new Map([[1, range]]), block, [1, 1, 1]);
  }
}
