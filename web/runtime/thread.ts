// Workers as any host provides them, for the compiler and the CPU back end alike.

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

export function explainBlockedWorker(script: string, cause: unknown): string {
  return (
    `a worker could not start (${String(cause)}): serve ${script} from the page's origin or give ` +
    `its URL as the option "worker", and add 'self' (blob: if it is embedded) to the ` +
    `Content-Security-Policy`
  );
}
