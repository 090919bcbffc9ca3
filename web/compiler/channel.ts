// The caller's end of one worker: calls go out in order, and their answers come back in order.

import { type Spawn, type Thread, explainBlockedWorker, firstAnswer } from "../runtime/thread.js";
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
  blocked(message: string): Error;
}

interface Waiter {
  resolve(value: never): void;
  reject(error: Error): void;
}

export class Channel {
  /** Settles when the worker has answered, or cannot. */
  readonly started: Promise<void>;
  /** Absent if the host refused to start it. */
  #thread?: Thread;
  /** By the number of the call. */
  readonly #waiters = new Map<number, Waiter>();
  #callCount = 0;
  #answerCount = 0;
  #failure?: Error;

  constructor(
    { spawn, module }: Host,
    private readonly errors: Errors,
    private readonly onClose?: () => void,
  ) {
    try {
      this.#thread = spawn((cause) => this.#lose(cause));
      this.#thread.listen((answer: Answer) => this.#receive(answer));
      this.#thread.post(module);
    } catch (error) {
      this.#lose(error);
    }
    this.started = firstAnswer(this.call("ready")).catch((error: unknown) => {
      this.#lose(error);
      throw this.#failure!;
    });
    // The failure also reaches every call, so nobody has to wait for the start.
    this.started.catch(() => {});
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
      this.#waiters.set(this.#callCount++, { resolve, reject });
      this.#thread!.keepAlive(true);
      try {
        this.#thread!.post({ method, values } satisfies Call);
      } catch (error) {
        // Later calls would count on what this one was to bring.
        this.#lose(error);
      }
    });
  }

  /** Ends the worker wherever it is. Everything pending, and everything later, fails. */
  async close(failure: Error): Promise<void> {
    this.#failure ??= failure;
    for (const waiter of this.#waiters.values()) waiter.reject(this.#failure);
    this.#waiters.clear();
    await this.#thread?.terminate();
    this.onClose?.();
  }

  #lose(cause: unknown): void {
    if (this.#failure) return;
    if (this.#answerCount > 0) return void this.close(this.errors.lost(String(cause)));
    const problem = explainBlockedWorker("compile-worker.js", cause);
    void this.close(this.errors.blocked(`${problem}. With "workers: 0", none is needed`));
  }

  #receive(answer: Answer): void {
    if (this.#failure) return;
    if ("crash" in answer) return this.#lose(answer.crash);
    const waiter = this.#waiters.get(this.#answerCount)!;
    this.#waiters.delete(this.#answerCount++);
    if (this.#waiters.size === 0) this.#thread!.keepAlive(false);
    if ("value" in answer) waiter.resolve(answer.value as never);
    else waiter.reject(this.errors.refused(answer.error.code, answer.error.message));
  }
}
