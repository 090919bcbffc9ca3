// A worker of the CPU back end. The first owns the memory and obeys commands; the rest help it.

import type { ErrorCode } from "../errors.js";
import type { Port } from "../thread.js";
import { BLOCK, HEAP_ADDRESS, MAXIMUM_PAGES, PADDING, PAGE_BYTES } from "./protocol.js";
import type { Command, Launch, Reply, RunCommand, Span, Start } from "./protocol.js";
import { type Job, type Kernel, Team, instantiate } from "./team.js";
import { beginRun, endRun } from "./ticket.js";

/** Work shorter than this is over before another thread could help. */
const TINY_MS = 0.02;

/** Several chunks a thread even out uneven work, and let the engine switch to optimized code. */
const CHUNKS_A_THREAD = 16;
const TINY_CHUNKS = 4;

/** A kernel takes the size of its chunk as an `i32`. */
const LARGEST_CHUNK = 2 ** 28;

/** How long finished work waits for the rest of its batch before it is reported. */
const REPLY_MS = 10;

/** The runtime survives these. After any other, its memory is not what the caller takes it to be. */
const FAILURES: Partial<Record<Command["op"], ErrorCode>> = {
  load: "ARTIFACT/INVALID",
  read: "LIMIT/MEMORY",
  grow: "LIMIT/MEMORY",
};

interface LoadedEntry {
  code: Span;
  index: number;
  kernel: Kernel;
  /** The milliseconds a workgroup recently took. It rises at once and falls slowly. */
  cost?: number;
}

class Owner {
  readonly #team: Team;
  readonly #programs = new Map<number, Map<string, LoadedEntry>>();
  /** Memory from here on has never been used, so it holds zeros. */
  #untouched = 0;
  /** The dispatch that runs or has last run. The rest of it changes only on command. */
  readonly #job = { unloads: 0 } as Job;
  #bytes!: Uint8Array;
  #words!: Uint32Array;

  constructor(
    private readonly memory: WebAssembly.Memory,
    private readonly threads: number,
  ) {
    this.#team = new Team(memory, 0);
    this.#grow(0);
  }

  obey(batch: Command[], port: Port): void {
    const replies: Reply[] = [];
    const report = (): void => {
      const copies = replies.filter((reply) => reply instanceof ArrayBuffer);
      if (replies.length > 0) port.post(replies.splice(0), copies);
    };
    let due = performance.now() + REPLY_MS;
    for (const command of batch) {
      // A run that may be stopped may be long. Earlier replies must not wait for it, or time out.
      const isStoppable = "ticket" in command;
      if (isStoppable) report();
      try {
        const reply = this.#execute(command);
        if (reply) replies.push(reply);
      } catch (error) {
        const message = `${command.op === "load" ? "the code does not load" : "out of memory"}: ${String(error)}`;
        replies.push({ code: FAILURES[command.op] ?? "RUNTIME/LOST", message });
      }
      if (!isStoppable && performance.now() < due) continue;
      report();
      due = performance.now() + REPLY_MS;
    }
    report();
  }

  #execute(command: Command): Reply {
    switch (command.op) {
      case "run":
        return this.#run(command);
      case "read":
        return this.#bytes.slice(command.address, command.address + command.length).buffer;
      case "load":
        return this.#load(command);
      case "write":
        this.#bytes.set(command.bytes, command.address);
        break;
      case "zero":
        this.#bytes.fill(0, command.address, command.address + command.length);
        break;
      case "copy":
        this.#bytes.copyWithin(command.address, command.from, command.from + command.length);
        break;
      case "clock": {
        const nanoseconds = performance.now() * 1e6;
        this.#words.set([nanoseconds, nanoseconds / 2 ** 32], command.address / 4);
        break;
      }
      case "claim": {
        const end = command.address + command.length + PADDING;
        this.#bytes.fill(0, command.address - PADDING, Math.min(end, this.#untouched));
        this.#untouched = Math.max(end, this.#untouched);
        if (end > this.#bytes.length) this.#grow(Math.ceil(end / PAGE_BYTES));
        break;
      }
      case "grow":
        return this.#grow(command.pages);
      case "workspace":
        Object.assign(this.#job, command);
        break;
      case "unload":
        this.#programs.delete(command.program);
        this.#job.unloads++;
    }
    return undefined;
  }

  #grow(pages: number): [] {
    this.memory.grow(Math.max(pages - this.memory.buffer.byteLength / PAGE_BYTES, 0));
    this.#bytes = new Uint8Array(this.memory.buffer);
    this.#words = new Uint32Array(this.memory.buffer);
    return [];
  }

  #load(code: Span & { entries: string[] }): [] {
    const entries = new Map<string, LoadedEntry>();
    Object.entries(instantiate(this.memory, code)).forEach(([name, kernel], index) =>
      entries.set(name, { code, index, kernel: kernel as Kernel }),
    );
    for (const name of code.entries)
      if (!entries.has(name)) throw new Error(`it does not export ${name}`);
    this.#programs.set(code.address, entries);
    return [];
  }

  #run({ ticket, steps }: RunCommand): Reply {
    if (typeof steps === "string") steps = JSON.parse(steps) as Launch[];
    const block = this.#job.block / 4;
    const stop = block + BLOCK.stop;
    let reply: Reply = [];
    this.#words.fill(0, block, block + BLOCK.grid);
    if (ticket && !beginRun(ticket, stop)) return reply;
    for (let i = 0; i < steps.length && !this.#words[stop]; i++) {
      const step = steps[i];
      if (step.op === "launch") reply = this.#launch(step, i, block);
      else this.#execute(step);
    }
    if (ticket) endRun(ticket, stop);
    return reply;
  }

  #launch(launch: Launch, step: number, block: number): Reply {
    const { program, entry: name, words, resultCount, first, indirect } = launch;
    const entry = this.#programs.get(program)!.get(name)!;
    let { count } = launch;
    if (indirect) {
      count = 1;
      for (let axis = 0; axis < 3; axis++) {
        words[axis] = this.#words[indirect.address / 4 + axis];
        count *= words[axis] > indirect.most ? 0 : words[axis];
      }
      if (count > indirect.total!) count = 0;
    }
    this.#words.set(words, block + BLOCK.grid);
    const isWhole = count === 0 || this.#dispatch(entry, first, count);
    const assertion = this.#words[block + BLOCK.assertion];
    if (assertion) return { step, assertion: assertion - 1 };
    if (!isWhole) return { code: "KERNEL/TRAP", message: `${name} trapped` };
    const results = 4 * (block + BLOCK.grid + words.length);
    return [...new BigUint64Array(this.memory.buffer, results, resultCount)];
  }

  #dispatch(entry: LoadedEntry, first: number, count: number): boolean {
    const isTiny = count * (entry.cost ?? Infinity) < TINY_MS;
    const chunks = isTiny ? TINY_CHUNKS : CHUNKS_A_THREAD * this.threads;
    const job = this.#job;
    job.address = entry.code.address;
    job.length = entry.code.length;
    job.entry = entry.index;
    job.first = first;
    job.end = first + count;
    job.chunk = Math.min(Math.ceil(count / chunks), LARGEST_CHUNK);
    job.bytes = this.#bytes.length;
    const start = performance.now();
    // Cost may depend on the arguments, so even work that seemed tiny gets help if it drags on.
    const patience = this.threads === 1 ? Infinity : isTiny ? TINY_MS : 0;
    const isWhole = this.#team.lead(entry.kernel, job, start + patience);
    entry.cost = Math.max((performance.now() - start) / count, (entry.cost ?? 0) / 2);
    return isWhole;
  }
}

/** An engine may reserve all of a shared memory's maximum at once, and on a phone then refuses. */
function createMemory(maximum: number): WebAssembly.Memory {
  const initial = Math.ceil(HEAP_ADDRESS / PAGE_BYTES);
  try {
    return new WebAssembly.Memory({ initial, maximum, shared: true });
  } catch (error) {
    if (maximum < initial) throw error;
    return createMemory(maximum >> 1);
  }
}

/** What a worker does with its port. */
export function serve(port: Port): void {
  port.listen(({ thread, threads, sharesMemory, memory }: Start) => {
    if (memory) {
      port.post([undefined]);
      new Team(memory, thread).help();
    }
    memory = createMemory(MAXIMUM_PAGES);
    const owner = new Owner(memory, threads);
    port.listen((batch: Command[]) => owner.obey(batch, port));
    port.post([sharesMemory ? memory : undefined]);
  });
}
