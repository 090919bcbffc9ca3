// Starts the workers, sends commands to the memory's owner in batches, and matches up its replies.

import { RuntimeError } from "../arguments.js";
import { type Thread, explainBlockedWorker, firstAnswer } from "../thread.js";
import type { Command, CpuHost, Reply, Start } from "./protocol.js";

interface Waiter {
  resolve(reply: never): void;
  reject(error: RuntimeError): void;
}

export class Queue {
  readonly #threads: Thread[] = [];
  #batch: Command[] = [];
  #transfer: ArrayBuffer[] = [];
  /** By the number of the request. */
  readonly #waiters = new Map<number, Waiter>();
  #requestCount = 0;
  #replyCount = 0;
  #failure?: RuntimeError;

  /** Resolves when every worker is ready, with their memory if this thread may have it. */
  async start({ spawn, sharesMemory }: CpuHost, threads: number): Promise<Start["memory"]> {
    const lose = (cause: unknown): void => {
      const failure =
        this.#replyCount < threads
          ? new RuntimeError("RUNTIME/WORKER", explainBlockedWorker("runtime-worker.js", cause))
          : new RuntimeError("RUNTIME/LOST", `a worker ended: ${String(cause)}`);
      void this.close(failure);
    };
    const start: Start = { thread: 0, threads, sharesMemory };
    try {
      for (let thread = 0; thread < threads; thread++) this.#threads.push(spawn(lose));
      start.memory = await this.#greet(start);
      // No closure may hold `start`, or the memory would outlive the workers.
      const helpers = [];
      for (let thread = 1; thread < threads; thread++)
        helpers.push(this.#greet({ ...start, thread }));
      await Promise.all(helpers);
    } catch (error) {
      lose(error);
      throw this.#failure!;
    }
    for (const thread of this.#threads) thread.keepAlive(false);
    this.#threads[0].listen((replies: Reply[]) => this.#receive(replies));
    return start.memory;
  }

  /** Queues a command. All that are queued before the caller next yields go as one message. */
  send(command: Command, transfer?: ArrayBuffer): void {
    if (this.#failure) return;
    if (transfer) this.#transfer.push(transfer);
    if (this.#batch.push(command) === 1) queueMicrotask(() => this.#flush());
  }

  request<T extends Reply>(command: Command): Promise<T> {
    if (this.#waiters.size === 0) this.#threads[0].keepAlive(true);
    this.send(command);
    return this.#nextReply();
  }

  /** Ends the workers wherever they are. Everything pending, and everything later, fails. */
  async close(failure: RuntimeError): Promise<void> {
    this.#failure ??= failure;
    for (const waiter of this.#waiters.values()) waiter.reject(this.#failure);
    this.#waiters.clear();
    await Promise.all(this.#threads.map((thread) => thread.terminate()));
  }

  #greet(start: Start): Promise<Start["memory"]> {
    const thread = this.#threads[start.thread];
    thread.listen((memory: Start["memory"]) => this.#nextWaiter()?.resolve(memory as never));
    thread.post(start);
    return firstAnswer(this.#nextReply());
  }

  #nextReply<T>(): Promise<T> {
    if (this.#failure) return Promise.reject(this.#failure);
    return new Promise((resolve, reject) => {
      this.#waiters.set(this.#requestCount++, { resolve, reject });
    });
  }

  #nextWaiter(): Waiter | undefined {
    const waiter = this.#waiters.get(this.#replyCount);
    this.#waiters.delete(this.#replyCount++);
    return waiter;
  }

  #flush(): void {
    if (!this.#failure) this.#threads[0].post(this.#batch, this.#transfer);
    this.#batch = [];
    this.#transfer = [];
  }

  #receive(replies: Reply[]): void {
    if (this.#failure) return;
    for (const reply of replies) {
      const waiter = this.#nextWaiter();
      if (reply && typeof reply === "object" && "code" in reply)
        waiter?.reject(new RuntimeError(reply.code, reply.message));
      else waiter?.resolve(reply as never);
    }
    if (this.#waiters.size === 0) this.#threads[0].keepAlive(false);
  }
}
