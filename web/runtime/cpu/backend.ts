// The CPU back end, on the caller's thread: lays out the shared memory and writes the commands.

import { RuntimeError, checkInteger } from "../arguments.js";
import type { Artifact, Entry, Parameter } from "../artifact.js";
import type { Backend, Binding, Dispatch, Executable, Outcome } from "../backend.js";
import { selectWorkgroups } from "../grid.js";
import { Launcher } from "../launcher.js";
import { Runtime } from "../runtime.js";
import { Heap } from "./heap.js";
import { BLOCK, HEAP_ADDRESS, PADDING, PAGE_BYTES } from "./protocol.js";
import type { RunReply, Span, Spawn } from "./protocol.js";
import { Queue } from "./queue.js";

export const MAXIMUM_THREADS = 256;

function laneCount(parameters: Parameter[]): number {
  return parameters.reduce((sum, { lanes = 1 }) => sum + lanes, 0);
}

function padded(length: number): number {
  return Math.ceil(length / 64) * 64 + PADDING;
}

class CpuBackend implements Backend {
  readonly targets = ["wasm:simd128"];
  readonly #heap = new Heap();
  readonly #buffers = new Map<number, Span>();
  /** Memory from here on has never been used, so it holds zeros. */
  #untouched = HEAP_ADDRESS;
  #workspace?: Span;
  #blockBytes = 0;
  #scratchBytes = 0;

  constructor(
    private readonly queue: Queue,
    private readonly threads: number,
  ) {}

  async load({ code, reflection }: Artifact): Promise<Executable> {
    const launcher = await Launcher.load(reflection);
    reflection.entries.forEach((entry) => this.#reserveWorkspace(entry));
    const span = this.#allocate("the program", code.length);
    const program = span.address;
    const entries = reflection.entries.map(({ name }) => name);
    const destroy = (): void => {
      this.queue.send({ op: "unload", program });
      this.#heap.free(span);
    };
    this.#writeAt(program, new Uint8Array(code));
    try {
      await this.queue.request({ op: "load", ...span, entries });
    } catch (error) {
      destroy();
      throw error;
    }
    return { run: (dispatch) => this.#run(program, launcher, dispatch), destroy };
  }

  createBuffer(buffer: number, length: number): void {
    this.#buffers.set(buffer, this.#allocate("a buffer", length));
  }

  destroyBuffer(buffer: number): void {
    this.#heap.free(this.#buffers.get(buffer)!);
    this.#buffers.delete(buffer);
  }

  write(to: Binding, bytes: Uint8Array<ArrayBuffer>): void {
    this.#writeAt(this.#address(to), bytes);
  }

  read(from: Binding): Promise<ArrayBuffer> {
    return this.queue.request({ op: "read", address: this.#address(from), length: from.length });
  }

  dispose(): Promise<void> {
    return this.queue.close(new RuntimeError("RUNTIME/DISPOSED", "the runtime was disposed"));
  }

  #address({ buffer, offset }: Binding): number {
    return this.#buffers.get(buffer)!.address + offset;
  }

  #writeAt(address: number, bytes: Uint8Array<ArrayBuffer>): void {
    this.queue.send({ op: "write", address, bytes }, bytes.buffer);
  }

  /** Zeros, with zeros for padding. */
  #allocate(purpose: string, length: number): Span {
    const address = this.#heap.allocate(length);
    if (!address) {
      const message = `no room for ${purpose} of ${length} bytes: a CPU runtime has 4 GiB in all`;
      throw new RuntimeError("LIMIT/MEMORY", message);
    }
    const [start, end] = [address - PADDING, address + length + PADDING];
    const stale = Math.min(end, this.#untouched) - start;
    if (stale > 0) this.queue.send({ op: "zero", address: start, length: stale });
    if (end > this.#untouched) {
      this.queue.send({ op: "grow", pages: Math.ceil(end / PAGE_BYTES) });
      this.#untouched = end;
    }
    return { address, length };
  }

  /** One dispatch runs at a time, so all programs share a workspace that fits the neediest. */
  #reserveWorkspace(entry: Entry): void {
    const slots = laneCount(entry.arguments) + laneCount(entry.results);
    const blockBytes = Math.max(padded(4 * BLOCK.parameters + 8 * slots), this.#blockBytes);
    const stride = Math.max(padded(entry.scratchBytes ?? 0), this.#scratchBytes);
    if (blockBytes === this.#blockBytes && stride === this.#scratchBytes) return;
    const span = this.#allocate("scratch memory", blockBytes + stride * this.threads);
    if (this.#workspace) this.#heap.free(this.#workspace);
    [this.#workspace, this.#blockBytes, this.#scratchBytes] = [span, blockBytes, stride];
    const workspace = { block: span.address, scratch: span.address + blockBytes, stride };
    this.queue.send({ op: "workspace", workspace });
  }

  async #run(program: number, launcher: Launcher, dispatch: Dispatch): Promise<Outcome> {
    const predicate = launcher.failedPredicate(dispatch);
    if (predicate >= 0) return { status: "predicate", index: predicate };
    const grid = launcher.grid(dispatch);
    const { first, count } = selectWorkgroups(dispatch, grid);
    const words = [0, 0, ...grid, 0];
    for (const value of dispatch.parameters) {
      if (typeof value === "bigint") words.push(Number(value & 0xffffffffn), Number(value >> 32n));
      else words.push(this.#address(value), value.length);
    }
    const entry = dispatch.entry.name;
    const resultCount = laneCount(dispatch.entry.results);
    const command = { op: "run", program, entry, words, resultCount, first, count } as const;
    const reply = await this.queue.request<RunReply>(command);
    return typeof reply === "number"
      ? { status: "assertion", index: reply }
      : { status: "done", results: reply, grid };
  }
}

/** More than one thread needs a host on which workers can share memory. */
export async function createCpuRuntime(spawn: Spawn, threads: number): Promise<Runtime> {
  checkInteger("createRuntime: threads", threads, 1, MAXIMUM_THREADS);
  const queue = new Queue();
  await queue.start(spawn, threads);
  return new Runtime(new CpuBackend(queue, threads));
}
