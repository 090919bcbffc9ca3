// Starts the workers, sends commands to the memory's owner in batches, and matches up its replies.

import { RuntimeError } from "../errors.js";
import { type Thread, explainBlockedWorker, firstAnswer } from "../thread.js";
import type { Command, CpuHost, Reply, Start } from "./protocol.js";

interface Waiter {
  resolve(reply: never): void;
  reject(error: RuntimeError): void;
}

export class Queue {
  readonly #threads: Thread[] = [];
  readonly #batch: Command[] = [];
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
      for (let i = 0; i < threads; i++) {
        const thread = (this.#threads[i] = spawn(lose));
        thread.listen((replies: Reply[]) => this.#receive(replies));
        thread.keepAlive(false);
      }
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
    return start.memory;
  }

  /** All that are sent before the caller next yields go as one message, which takes their bytes. */
  send(command: Command): void {
    if (!this.#failure && this.#batch.push(command) === 1) queueMicrotask(() => this.#flush());
  }

  request<T extends Reply>(command: Command): Promise<T> {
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
    this.#threads[start.thread].post(start);
    return firstAnswer(this.#nextReply());
  }

  #nextReply<T>(): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      if (this.#waiters.size === 0) this.#threads[0].keepAlive(true);
      this.#waiters.set(this.#requestCount++, { resolve, reject });
    });
  }

  #flush(): void {
    const batch = this.#batch.splice(0);
    const transfer = batch.filter((each) => each.op === "write").map(({ bytes }) => bytes.buffer);
    this.#threads[0].post(batch, transfer as ArrayBuffer[]);
  }

  #receive(replies: Reply[]): void {
    if (this.#failure) return;
    for (const reply of replies) {
      const { code, message } = (reply ?? {}) as Partial<RuntimeError>;
      const error = code && new RuntimeError(code, message!);
      if (code === "RUNTIME/LOST") return void this.close(error!);
      const waiter = this.#waiters.get(this.#replyCount)!;
      this.#waiters.delete(this.#replyCount++);
      if (error) waiter.reject(error);
      else waiter.resolve(reply as never);
    }
    if (this.#waiters.size === 0) this.#threads[0].keepAlive(false);
  }
}
