// The CPU runtime as a device needs it: memory that may run out, and work by the submission.

import { RuntimeError, disposed } from "../runtime/errors.js";
import type { Artifact } from "../runtime/artifact.js";
import { Heap } from "../runtime/cpu/heap.js";
import { BLOCK, MAXIMUM_PAGES, PADDING, PAGE_BYTES, padded } from "../runtime/cpu/protocol.js";
import type { Command, CpuHost, Reply, RunCommand, Span } from "../runtime/cpu/protocol.js";
import { Queue } from "../runtime/cpu/queue.js";
import { Refusal } from "./errors.js";
import { IMMEDIATE_BYTES } from "./immediates.js";
import { ADAPTER_LIMITS } from "./limits.js";
import type { Wait } from "./timeline.js";

/** Growing takes a round trip, and pages cost nothing until they are touched. */
const SPARE_PAGES = 1024;

/** The collector of garbage runs its finalizers in a task of its own. */
const FINALIZER_MS = 10;

const MAXIMUM_BINDINGS =
  ADAPTER_LIMITS.maxStorageBuffersPerShaderStage + ADAPTER_LIMITS.maxUniformBuffersPerShaderStage;
const BLOCK_BYTES = padded(4 * BLOCK.parameters + 8 * (MAXIMUM_BINDINGS + 1));

/** Memory that goes back to the heap when it is freed, or when nothing refers to this. */
export type Allocation = Readonly<Span>;

interface Tenant extends Span {
  isProgram?: boolean;
}

/** Only steps of the timeline may allocate, so no two allocations are under way at once. */
export class Machine {
  readonly #queue = new Queue();
  readonly #heap = new Heap();
  readonly #tenants = new WeakMap<Allocation, Tenant>();
  readonly #collected = new FinalizationRegistry<Tenant>((tenant) => this.#evict(tenant));
  #pages = 0;
  #workspace?: Allocation;
  #immediates!: Allocation;
  #scratchBytes = 0;
  /** The latest request, while it is pending. */
  #latest?: Promise<unknown>;

  private constructor(private readonly threads: number) {}

  static async start(host: CpuHost, threads: number): Promise<Machine> {
    const machine = new Machine(threads);
    try {
      // Memory that never passes through this thread is freed without waiting for its collector.
      await machine.#queue.start({ ...host, sharesMemory: threads > 1 }, threads);
      machine.#immediates = await machine.allocateLater(IMMEDIATE_BYTES);
      await machine.#reserveScratch(0);
    } catch (error) {
      machine.close();
      throw error;
    }
    return machine;
  }

  /** Where a dispatch finds its immediate data. */
  get immediateAddress(): number {
    return this.#immediates.address;
  }

  /** Settles after all work so far, if there is any, and after the callers that wait for it. */
  get pending(): Promise<unknown> | undefined {
    return this.#latest;
  }

  /** Gives `use` zeros, at once if it can. Rejects with an out-of-memory refusal. */
  allocate(length: number, use: (allocation: Allocation) => void): Wait {
    const address = this.#heap.allocate(length);
    if (address && this.#pagesFor({ address, length }) <= this.#pages)
      return use(this.#admit({ address, length }));
    if (address) this.#heap.free({ address, length });
    return this.allocateLater(length).then(use);
  }

  async allocateLater(length: number): Promise<Allocation> {
    return this.#admit(await this.#findRoom(length));
  }

  free(allocation: Allocation): void {
    if (this.#collected.unregister(allocation)) this.#evict(this.#tenants.get(allocation)!);
  }

  /** Queues the code without waiting for the worker, which may be busy for long. */
  async load(
    { code, reflection }: Artifact,
    onFailure: (error: Error) => void,
  ): Promise<Allocation> {
    const [{ name, scratchBytes = 0 }] = reflection.entries;
    await this.#reserveScratch(scratchBytes);
    const program = await this.allocateLater(code.length);
    this.#tenants.get(program)!.isProgram = true;
    this.write(program.address, new Uint8Array(code));
    this.#request({ op: "load", ...program, entries: [name] }).catch(onFailure);
    return program;
  }

  /** Takes the bytes away from the caller. */
  write(address: number, bytes: Uint8Array<ArrayBuffer>): void {
    this.#queue.send({ op: "write", address, bytes });
  }

  read(address: number, length: number): Promise<ArrayBuffer> {
    return this.#request({ op: "read", address, length });
  }

  run(steps: RunCommand["steps"]): Promise<unknown> {
    return this.#request({ op: "run", steps, ticket: undefined });
  }

  /** Ends the workers wherever they are, which frees all memory. */
  close(): void {
    void this.#queue.close(disposed());
  }

  #request<T extends Reply>(command: Command): Promise<T> {
    const request = (this.#latest = this.#queue.request<T>(command));
    const forget = (): void => void (this.#latest === request && (this.#latest = undefined));
    request.then(forget, forget);
    return request;
  }

  #pagesFor({ address, length }: Span): number {
    return Math.ceil((address + length + PADDING) / PAGE_BYTES);
  }

  async #findRoom(length: number): Promise<Span> {
    for (let isLastTry = false; ; isLastTry = true) {
      const address = this.#heap.allocate(length);
      if (address) {
        const pages = this.#pagesFor({ address, length });
        const ample = Math.min(pages + SPARE_PAGES, MAXIMUM_PAGES);
        if (pages <= this.#pages || (await this.#grow(ample)) || (await this.#grow(pages)))
          return { address, length };
        this.#heap.free({ address, length });
      }
      if (isLastTry) {
        const cause = address ? "the host gives no more memory" : "a device has 4 GiB in all";
        throw new Refusal(`there is no room for ${length} bytes: ${cause}`, "out-of-memory");
      }
      await new Promise((resolve) => setTimeout(resolve, FINALIZER_MS));
    }
  }

  async #grow(pages: number): Promise<boolean> {
    try {
      await this.#request({ op: "grow", pages });
    } catch (error) {
      if (error instanceof RuntimeError && error.code === "LIMIT/MEMORY") return false;
      throw error;
    }
    this.#pages = pages;
    return true;
  }

  #admit(tenant: Tenant): Allocation {
    this.#queue.send({ op: "claim", ...tenant });
    const allocation = { ...tenant };
    this.#tenants.set(allocation, tenant);
    this.#collected.register(allocation, tenant, allocation);
    return allocation;
  }

  #evict(tenant: Tenant): void {
    if (tenant.isProgram) this.#queue.send({ op: "unload", program: tenant.address });
    this.#heap.free(tenant);
  }

  /** One dispatch runs at a time, so all programs share a workspace that fits the neediest. */
  #reserveScratch(bytes: number): Wait {
    const stride = padded(bytes);
    if (stride <= this.#scratchBytes) return;
    return this.allocate(BLOCK_BYTES + stride * this.threads, (allocation) => {
      if (this.#workspace) this.free(this.#workspace);
      [this.#workspace, this.#scratchBytes] = [allocation, stride];
      const block = allocation.address;
      this.#queue.send({ op: "workspace", block, scratch: block + BLOCK_BYTES, stride });
    });
  }
}
