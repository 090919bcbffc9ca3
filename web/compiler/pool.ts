// Compile workers that start on demand. Each holds one job at a time, so its end fails no other.

import { type StopOptions, onAbort, stoppable } from "../runtime/stop.js";
import { Channel, type Errors, type Host } from "./channel.js";
import { CompilerError, type CompilerErrorCode } from "./errors.js";
import { ImageSender } from "./frozen.js";
import type { Reply } from "./reply.js";
import type { Request } from "./request.js";

const ERRORS: Errors = {
  refused: (code, message) => new CompilerError(code as CompilerErrorCode, message),
  lost: (cause) => new CompilerError("COMPILER/CRASHED", `the compiler's worker ended: ${cause}`),
  blocked: (message) => new CompilerError("COMPILER/WORKER", message),
};

interface Waiter {
  resolve(channel: Channel): void;
  reject(error: Error): void;
}

export class Pool {
  /** Those that are starting, idle or busy. */
  readonly #channels = new Set<Channel>();
  readonly #idle: Channel[] = [];
  #isStarting = false;
  /** Fewer than `size` once a worker could not start, until no job waits any more. */
  #limit: number;
  /** The jobs that wait for a worker, in order. */
  readonly #waiters = new Set<Waiter>();
  readonly #images = new ImageSender();
  #failure?: Error;

  constructor(
    private readonly host: Host,
    readonly size: number,
  ) {
    this.#limit = size;
  }

  /** Resolves when a worker is ready. */
  async start(): Promise<void> {
    this.#release(await this.#acquire());
  }

  /** The time limit counts from when a worker takes the job. Stopping a job ends its worker. */
  async perform(request: Request, options: StopOptions): Promise<Reply> {
    const channel = await this.#acquire(options.signal);
    const late = (): Error =>
      new CompilerError("LIMIT/TIME", `${request.filename} took over ${options.timeout} ms`);
    try {
      return await stoppable(options, late, (onStop) => {
        onStop?.(() => void channel.close(ERRORS.lost("its job was stopped")));
        return channel.call("perform", ...this.#images.pack(request, channel));
      });
    } finally {
      this.#release(channel);
    }
  }

  /** Ends the workers wherever they are. Everything pending, and everything later, fails. */
  async close(failure: Error): Promise<void> {
    this.#failure = failure;
    this.#failWaiters(failure);
    this.#images.clear();
    await Promise.all([...this.#channels].map((channel) => channel.close(failure)));
  }

  #acquire(signal?: AbortSignal): Promise<Channel> {
    let unwatch: (() => void) | undefined;
    return new Promise<Channel>((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      signal?.throwIfAborted();
      const waiter = { resolve, reject };
      this.#waiters.add(waiter);
      unwatch = onAbort(signal, () => {
        if (this.#waiters.delete(waiter)) reject(signal!.reason as Error);
      });
      this.#assign();
    }).finally(() => unwatch?.());
  }

  #release(channel: Channel): void {
    // A closed one keeps an error, whose stack may hold on to the caller and so to the compiler.
    if (channel.isClosed) this.#channels.delete(channel);
    else this.#idle.push(channel);
    this.#assign();
  }

  /** A job goes to whichever worker is free first, so it never waits for a slow start. */
  #assign(): void {
    for (let channel; this.#waiters.size > 0 && (channel = this.#idle.pop());) {
      if (channel.isClosed) {
        this.#channels.delete(channel);
        continue;
      }
      const [waiter] = this.#waiters;
      this.#waiters.delete(waiter);
      waiter.resolve(channel);
    }
    if (this.#waiters.size === 0) this.#limit = this.size;
    // One at a time, because starting a worker takes some of the caller's thread.
    else if (!this.#isStarting && this.#channels.size < this.#limit) void this.#grow();
  }

  async #grow(): Promise<void> {
    const channel = new Channel(this.host, ERRORS);
    this.#channels.add(channel);
    this.#isStarting = true;
    try {
      await channel.started;
      this.#idle.push(channel);
    } catch (error) {
      this.#channels.delete(channel);
      // A host that refuses further workers leaves the pool with those that it has.
      if (this.#channels.size > 0) this.#limit = this.#channels.size;
      else this.#failWaiters(error as Error);
    }
    this.#isStarting = false;
    this.#assign();
  }

  #failWaiters(error: Error): void {
    for (const waiter of this.#waiters) waiter.reject(error);
    this.#waiters.clear();
  }
}
