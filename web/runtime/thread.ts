// Work on other threads as any host provides it, for the compiler and the CPU back end alike.

import { stoppable } from "./stop.js";

/** One end of the channel between the caller's thread and a worker. */
export interface Port {
  post(message: unknown, transfer?: ArrayBuffer[]): void;
  /** Replaces the receiver. */
  listen(receiver: (message: never) => void): void;
}

/** A worker that runs `serve`, as its host provides it. */
export interface Thread extends Port {
  /** Whether the worker keeps the process running. It does at first. */
  keepAlive(wanted: boolean): void;
  terminate(): Promise<unknown>;
}

export type Spawn = (onFailure: (error: unknown) => void) => Thread;

/** The URL of a worker's script, or a function that starts the host's kind of `Worker` on it. */
export type WorkerSource = string | URL | (() => { terminate(): unknown });

/** How long a new worker may take to answer. */
const START_MS = 30_000;

/** A worker's first answer. One that runs some other script would never give it. */
export function firstAnswer<T>(answer: Promise<T>): Promise<T> {
  const late = (): Error => new Error(`it did not answer in ${START_MS / 1000} s`);
  return stoppable({ timeout: START_MS }, late, () => answer);
}

/**
 * For what the engine compiles in the background. If Node's event loop is empty meanwhile, it blocks
 * until all background tasks end, and for good if one of them waits for it to collect garbage.
 */
export function keepAwake<T>(work: Promise<T>): Promise<T> {
  const timer = setInterval(() => {}, START_MS);
  return work.finally(() => clearInterval(timer));
}

export function explainBlockedWorker(script: string, cause: unknown): string {
  return (
    `a worker could not start (${String(cause)}): serve ${script} from the page's origin or give ` +
    `its URL as the option "worker", and add 'self' (blob: if it is embedded) to the ` +
    `Content-Security-Policy`
  );
}
