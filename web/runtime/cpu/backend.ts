// The CPU back end, on the caller's thread: lays out the shared memory and writes the commands.

import { checkInteger } from "../arguments.js";
import { RuntimeError, disposed, lostByStopping } from "../errors.js";
import { type Artifact, type Entry, laneTypes } from "../artifact.js";
import type { Backend, Binding, Dispatch, Executable, Outcome, Storage } from "../backend.js";
import { engineProblem, wasmTargets } from "../engine.js";
import { selectWorkgroups } from "../grid.js";
import { type Launcher, loadLauncher } from "../launcher.js";
import { RECORD_BYTES, readReports } from "../reports.js";
import { Runtime } from "../runtime.js";
import type { OnStop } from "../stop.js";
import { Heap } from "./heap.js";
import { BLOCK, MAXIMUM_THREADS, padded } from "./protocol.js";
import type { CpuHost, Launch, RunReply } from "./protocol.js";
import { Queue } from "./queue.js";
import { createTicket, stopRun } from "./ticket.js";

/** The handle of a buffer is its address. */
class CpuBackend implements Backend<number> {
  readonly targets = wasmTargets();
  readonly #heap = new Heap();
  readonly #queue: Queue;
  readonly #memory?: WebAssembly.Memory;
  #workspace?: Storage<number>;
  #blockBytes = 0;
  #scratchBytes = 0;

  constructor(
    readonly threads: number,
    queue: Queue,
    memory?: WebAssembly.Memory,
  ) {
    this.#queue = queue;
    this.#memory = memory;
  }

  async load({ code, reflection }: Artifact): Promise<Executable<number>> {
    const launcher = await loadLauncher(reflection);
    reflection.entries.forEach((entry) => this.#reserveWorkspace(entry));
    const { length } = code;
    const storage = this.createBuffer(length);
    const program = storage.buffer;
    const entries = reflection.entries.map(({ name }) => name);
    const destroy = (): void => {
      this.#queue.send({ op: "unload", program });
      storage.destroy();
    };
    this.write({ buffer: program, offset: 0, length }, new Uint8Array(code));
    try {
      await this.#queue.request({ op: "load", address: program, length, entries });
    } catch (error) {
      destroy();
      throw error;
    }
    return { run: (dispatch, onStop) => this.#run(program, launcher, dispatch, onStop), destroy };
  }

  createBuffer(length: number): Storage<number> {
    const address = this.#heap.allocate(length);
    if (!address) {
      const message = `no room for ${length} bytes: a CPU runtime has 4 GiB in all`;
      throw new RuntimeError("LIMIT/MEMORY", message);
    }
    this.#queue.send({ op: "claim", address, length });
    return { buffer: address, length, destroy: () => this.#heap.free({ address, length }) };
  }

  write({ buffer, offset }: Binding<number>, bytes: Uint8Array<ArrayBuffer>): void {
    this.#queue.send({ op: "write", address: buffer + offset, bytes });
  }

  read({ buffer, offset, length }: Binding<number>): Promise<ArrayBuffer> {
    return this.#queue.request({ op: "read", address: buffer + offset, length });
  }

  dispose(): Promise<void> {
    return this.#queue.close(disposed());
  }

  /** One dispatch runs at a time, so all programs share a workspace that fits the neediest. */
  #reserveWorkspace(entry: Entry): void {
    const slots = laneTypes([...entry.arguments, ...entry.results]).length;
    const blockBytes = Math.max(padded(4 * BLOCK.parameters + 8 * slots), this.#blockBytes);
    const stride = Math.max(padded(entry.scratchBytes ?? 0), this.#scratchBytes);
    if (blockBytes === this.#blockBytes && stride === this.#scratchBytes) return;
    const storage = this.createBuffer(blockBytes + stride * this.threads);
    this.#workspace?.destroy();
    [this.#workspace, this.#blockBytes, this.#scratchBytes] = [storage, blockBytes, stride];
    const block = storage.buffer;
    this.#queue.send({ op: "workspace", block, scratch: block + blockBytes, stride });
  }

  async #run(
    program: number,
    launcher: Launcher,
    dispatch: Dispatch<number>,
    onStop?: OnStop,
  ): Promise<Outcome> {
    const grid = launcher(dispatch);
    if (typeof grid === "number") return { status: "predicate", index: grid };
    const { first, count } = selectWorkgroups(dispatch, grid);
    const { entry, indirect } = dispatch;
    const { checks } = entry;
    const words = [...grid, 0];
    for (const value of dispatch.parameters) {
      if (typeof value === "bigint") words.push(Number(value & 0xffffffffn), Number(value >> 32n));
      else words.push(value.buffer + value.offset, value.length);
    }
    // Its slot lies in the block's padding, if not before.
    const log = checks && this.createBuffer(RECORD_BYTES * checks.length);
    if (log) words.push(log.buffer, log.length);
    if (log || !dispatch.steps) {
      const launch: Launch = {
        op: "launch",
        program,
        entry: entry.name,
        words,
        resultCount: laneTypes(entry.results).length,
        first,
        count,
        indirect: indirect && { address: indirect.buffer + indirect.offset, most: 2 ** 31 - 1 },
      };
      dispatch.steps = JSON.stringify([launch]);
    }
    // Without shared memory, nothing reaches a busy worker but its end.
    const ticket = onStop && this.#memory && createTicket();
    onStop?.(() =>
      ticket ? stopRun(ticket, this.#memory) : void this.#queue.close(lostByStopping()),
    );
    const { steps } = dispatch;
    const run = this.#queue.request<RunReply>({ op: "run", steps, ...(onStop && { ticket }) });
    const logged = log && this.read({ ...log, offset: 0 });
    log?.destroy();
    const [reply, records] = logged ? await Promise.all([run, logged]) : [await run];
    const reports = records && readReports(checks!, records);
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
  const problem = engineProblem(true);
  if (problem) throw new RuntimeError("RUNTIME/UNSUPPORTED", problem);
  const threads = host.sharesMemory ? wanted : 1;
  const queue = new Queue();
  return new Runtime(new CpuBackend(threads, queue, await queue.start(host, threads)));
}
