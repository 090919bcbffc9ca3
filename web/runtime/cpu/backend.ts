// The CPU back end, on the caller's thread: lays out the shared memory and writes the commands.

import { RuntimeError, checkInteger, disposed, lostByStopping } from "../arguments.js";
import type { Artifact, Entry, Parameter } from "../artifact.js";
import type { Backend, Binding, Dispatch, Executable, Outcome } from "../backend.js";
import { engineProblem, wasmTargets } from "../engine.js";
import { selectWorkgroups } from "../grid.js";
import { type Launcher, loadLauncher } from "../launcher.js";
import { RECORD_BYTES, readReports } from "../reports.js";
import { Runtime } from "../runtime.js";
import { onAbort } from "../stop.js";
import { Heap } from "./heap.js";
import { BLOCK, HEAP_ADDRESS, MAXIMUM_THREADS, PADDING, PAGE_BYTES, padded } from "./protocol.js";
import type { CpuHost, Launch, RunReply, Span } from "./protocol.js";
import { Queue } from "./queue.js";
import { type Ticket, createTicket, stopRun } from "./ticket.js";

function laneCount(parameters: Parameter[]): number {
  return parameters.reduce((sum, { lanes = 1 }) => sum + lanes, 0);
}

class CpuBackend implements Backend {
  readonly targets = wasmTargets();
  readonly #heap = new Heap();
  readonly #buffers = new Map<number, Span>();
  /** Memory from here on has never been used, so it holds zeros. */
  #untouched = HEAP_ADDRESS;
  #workspace?: Span;
  #blockBytes = 0;
  #scratchBytes = 0;

  constructor(
    private readonly queue: Queue,
    readonly threads: number,
    private readonly memory?: WebAssembly.Memory,
  ) {}

  async load({ code, reflection }: Artifact): Promise<Executable> {
    const launcher = await loadLauncher(reflection);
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
    return { run: (dispatch, signal) => this.#run(program, launcher, dispatch, signal), destroy };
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
    return this.queue.close(disposed());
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
      const growth = this.queue.request({ op: "grow", pages: Math.ceil(end / PAGE_BYTES) });
      growth.catch((error: RuntimeError) => this.queue.close(error));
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

  /** Without shared memory, nothing reaches a busy worker but its end. */
  #stopOn(signal: AbortSignal): Ticket | undefined {
    const { memory, queue } = this;
    const ticket = memory && createTicket();
    onAbort(signal, () => (ticket ? stopRun(ticket, memory) : void queue.close(lostByStopping())));
    return ticket;
  }

  async #run(
    program: number,
    launcher: Launcher,
    dispatch: Dispatch,
    signal?: AbortSignal,
  ): Promise<Outcome> {
    const grid = launcher(dispatch);
    if (typeof grid === "number") return { status: "predicate", index: grid };
    const { first, count } = selectWorkgroups(dispatch, grid);
    const words = [...grid, 0];
    for (const value of dispatch.parameters) {
      if (typeof value === "bigint") words.push(Number(value & 0xffffffffn), Number(value >> 32n));
      else words.push(this.#address(value), value.length);
    }
    const { name: entry, checks } = dispatch.entry;
    // Its slot lies in the block's padding, if not before.
    const log = checks && this.#allocate("a buffer", RECORD_BYTES * checks.length);
    if (log) words.push(log.address, log.length);
    const resultCount = laneCount(dispatch.entry.results);
    const indirect = dispatch.indirect && {
      address: this.#address(dispatch.indirect),
      most: 2 ** 31 - 1,
    };
    const launch: Launch = {
      op: "launch",
      program,
      entry,
      words,
      resultCount,
      first,
      count,
      indirect,
    };
    if (log || !dispatch.steps) dispatch.steps = JSON.stringify([launch]);
    const stop = signal && { ticket: this.#stopOn(signal) };
    const reply = await this.queue.request<RunReply>({ op: "run", steps: dispatch.steps, ...stop });
    const reports = log && readReports(checks, await this.queue.request({ op: "read", ...log }));
    if (log) this.#heap.free(log);
    return "assertion" in reply
      ? { status: "assertion", index: reply.assertion, reports }
      : { status: "done", results: reply, grid, reports };
  }
}

/** A host that shares no memory gets one thread, however many it asks for. */
export async function createCpuRuntime(
  host: CpuHost,
  wanted = Math.min(host.cores, MAXIMUM_THREADS),
): Promise<Runtime> {
  checkInteger("createRuntime: threads", wanted, 1, MAXIMUM_THREADS);
  const problem = await engineProblem(true);
  if (problem) throw new RuntimeError("RUNTIME/UNSUPPORTED", problem);
  const threads = host.sharesMemory ? wanted : 1;
  const queue = new Queue();
  return new Runtime(new CpuBackend(queue, threads, await queue.start(host, threads)));
}
