// Spreads a dispatch's workgroups over threads, which take them in chunks from one counter.
// Threads talk only through shared memory. One that wakes late finds the gate shut and delays nobody.

import { BLOCK, CONTROL_ADDRESS, type Span, type Workspace } from "./protocol.js";

// Control words, each on a cache line of its own.
const EPOCH = 0; // changes when there is work
const GATE = 32; // OPEN while helpers may join, plus the number inside
const NEXT_CHUNK = 64;
const TRAPPED = 96;
const CONTROL_WORDS = 128;
const OPEN = 1 << 30;

/** A sleeping thread takes tens of microseconds to wake, and launches often come in a row. */
const SPIN_MS = 0.1;

/** What a thread needs to take part in a dispatch. */
const FIELDS = [
  ...["address", "length", "unloads", "entry", "block", "scratch", "stride"],
  ...["first", "end", "chunk", "bytes"],
] as const;

export interface Job extends Span, Workspace {
  /** How many programs have been unloaded. When it changes, an address may mean other code. */
  unloads: number;
  /** A position among the program's exports. */
  entry: number;
  first: number;
  end: number;
  chunk: number;
  bytes: number;
}

export type Kernel = (...values: number[]) => void;

export function instantiate(memory: WebAssembly.Memory, code: Span): WebAssembly.Exports {
  const bytes = new Uint8Array(memory.buffer, code.address, code.length).slice();
  return new WebAssembly.Instance(new WebAssembly.Module(bytes), { env: { memory } }).exports;
}

export class Team {
  readonly #control: Int32Array;
  readonly #fields: Float64Array;
  #words: Int32Array;

  constructor(
    private readonly memory: WebAssembly.Memory,
    private readonly thread: number,
  ) {
    this.#words = new Int32Array(memory.buffer);
    this.#fields = new Float64Array(memory.buffer, CONTROL_ADDRESS + 4 * CONTROL_WORDS);
    this.#control = new Int32Array(memory.buffer, CONTROL_ADDRESS);
  }

  /**
   * The owner's part. Works alone until the clock passes `callTime`, and from then on with the
   * helpers. Gives false if any thread trapped.
   */
  lead(kernel: Kernel, job: Job, callTime: number): boolean {
    const control = this.#control;
    control[NEXT_CHUNK] = control[TRAPPED] = 0;
    let isAlone = true;
    do {
      const isWorthSharing = job.first + (control[NEXT_CHUNK] + 1) * job.chunk < job.end;
      if (isAlone && isWorthSharing && performance.now() >= callTime) {
        isAlone = false;
        FIELDS.forEach((field, i) => (this.#fields[i] = job[field]));
        Atomics.or(control, GATE, OPEN);
        Atomics.add(control, EPOCH, 1);
        Atomics.notify(control, EPOCH, Math.ceil((job.end - job.first) / job.chunk) - 1);
      }
    } while (this.#runChunk(kernel, job));
    if (!isAlone) {
      Atomics.and(control, GATE, ~OPEN);
      for (let inside; (inside = Atomics.load(control, GATE));) this.#awaitChange(GATE, inside);
    }
    return control[TRAPPED] === 0;
  }

  /** A helper's whole life. It compiles a program when it first meets it. */
  help(): never {
    const control = this.#control;
    const programs = new Map<number, Kernel[]>();
    const job = { unloads: 0 } as Job;
    for (let epoch = 0; ;) {
      this.#awaitChange(EPOCH, epoch);
      epoch = Atomics.load(control, EPOCH);
      if (Atomics.add(control, GATE, 1) & OPEN) {
        const { unloads } = job;
        FIELDS.forEach((field, i) => (job[field] = this.#fields[i]));
        if (job.unloads !== unloads) programs.clear();
        // A thread learns that shared memory has grown at a time of the engine's choosing, or now.
        if (this.memory.buffer.byteLength < job.bytes) this.memory.grow(0);
        let kernels = programs.get(job.address);
        kernels ??= Object.values(instantiate(this.memory, job)) as Kernel[];
        programs.set(job.address, kernels);
        while (this.#runChunk(kernels[job.entry], job));
      }
      if (Atomics.sub(control, GATE, 1) === 1) Atomics.notify(control, GATE);
    }
  }

  /** Gives false when nothing was left to run. */
  #runChunk(kernel: Kernel, job: Job): boolean {
    if (this.#words.byteLength < job.bytes) this.#words = new Int32Array(this.memory.buffer);
    const words = this.#words;
    const block = job.block / 4;
    const first = job.first + Atomics.add(this.#control, NEXT_CHUNK, 1) * job.chunk;
    if (first >= job.end || Atomics.load(words, block + BLOCK.stop)) return false;
    const width = words[block + BLOCK.grid];
    const height = words[block + BLOCK.grid + 1];
    const x = first % width;
    const row = (first - x) / width;
    const y = row % height;
    const scratch = job.scratch + this.thread * job.stride;
    try {
      kernel(job.block, scratch, x, y, (row - y) / height, Math.min(job.chunk, job.end - first));
    } catch {
      Atomics.store(this.#control, TRAPPED, 1);
      Atomics.store(words, block + BLOCK.stop, 1);
    }
    return true;
  }

  /** May return early. */
  #awaitChange(index: number, value: number): void {
    for (const until = performance.now() + SPIN_MS; performance.now() < until;)
      if (Atomics.load(this.#control, index) !== value) return;
    Atomics.wait(this.#control, index, value);
  }
}
