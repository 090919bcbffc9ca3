// The caller's end of one worker: calls go out in order, and their answers come back in order.

import type { Spawn, Thread } from "../runtime/cpu/protocol.js";
import type { Answer, Call, Service } from "./worker.js";

/** How a host starts workers that run `serve`, and the module that they share. */
export interface Host {
  spawn: Spawn;
  module: WebAssembly.Module;
}

/** Makes the errors that a channel's owner wants its callers to see. */
export interface Errors {
  refused(code: string, message: string): Error;
  lost(cause: string): Error;
}

interface Waiter {
  resolve(value: never): void;
  reject(error: Error): void;
}

export class Channel {
  readonly #thread: Thread;
  /** By the number of the call. */
  readonly #waiters = new Map<number, Waiter>();
  #callCount = 0;
  #answerCount = 0;
  #failure?: Error;

  constructor(
    { spawn, module }: Host,
    private readonly errors: Errors,
  ) {
    this.#thread = spawn((cause) => void this.close(errors.lost(String(cause))));
    this.#thread.listen((answer: Answer) => this.#receive(answer));
    this.#thread.post(module);
    this.#thread.keepAlive(false);
  }

  get isClosed(): boolean {
    return this.#failure !== undefined;
  }

  call<Method extends keyof Service>(
    method: Method,
    ...values: Parameters<Service[Method]>
  ): Promise<ReturnType<Service[Method]>> {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      this.#thread.post({ method, values } satisfies Call);
      this.#waiters.set(this.#callCount++, { resolve, reject });
      this.#thread.keepAlive(true);
    });
  }

  /** Ends the worker wherever it is. Everything pending, and everything later, fails. */
  async close(failure: Error): Promise<void> {
    this.#failure ??= failure;
    for (const waiter of this.#waiters.values()) waiter.reject(this.#failure);
    this.#waiters.clear();
    await this.#thread.terminate();
  }

  #receive(answer: Answer): void {
    if (this.#failure) return;
    if ("crash" in answer) return void this.close(this.errors.lost(answer.crash));
    const waiter = this.#waiters.get(this.#answerCount)!;
    this.#waiters.delete(this.#answerCount++);
    if (this.#waiters.size === 0) this.#thread.keepAlive(false);
    if ("value" in answer) waiter.resolve(answer.value as never);
    else waiter.reject(this.errors.refused(answer.error.code, answer.error.message));
  }
}
