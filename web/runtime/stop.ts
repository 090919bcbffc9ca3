// Gives work up when its signal aborts or its time runs out.

export interface StopOptions {
  /** Stops the work. The call then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Milliseconds after which the work is stopped. The call then rejects with `LIMIT/TIME`. */
  timeout?: number;
}

/** A timer that is set for longer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A thread that was busy runs its timers first, though the answer may be waiting for it. */
const GRACE_MS = 4;

const watchers = new WeakMap<AbortSignal, Set<() => void>>();

/** Gives a function that undoes it. A signal gets one listener, since Node warns of the eleventh. */
export function onAbort(signal: AbortSignal | undefined, watcher: () => void): () => void {
  if (!signal) return () => {};
  const all = watchers.get(signal) ?? new Set();
  if (!watchers.has(signal)) signal.addEventListener("abort", () => all.forEach((run) => run()));
  watchers.set(signal, all.add(watcher));
  return () => void all.delete(watcher);
}

export function checkStopOptions(
  { signal, timeout }: StopOptions,
  mismatch: (subject: string, expected: string, value: unknown) => Error,
): void {
  if (signal !== undefined && typeof signal?.throwIfAborted !== "function")
    throw mismatch("signal", "an AbortSignal", signal);
  if (timeout !== undefined && !(typeof timeout === "number" && timeout > 0))
    throw mismatch("timeout", "a positive number of milliseconds", timeout);
}

/** Takes what ends some work, which is called only if that is given up while it is pending. */
export type OnStop = (halt: () => void) => void;

/** Rejects as soon as there is a cause. `work` gets `onStop` only if there can be one. */
export function stoppable<T>(
  { signal, timeout = Infinity }: StopOptions,
  late: () => Error,
  work: (onStop?: OnStop) => Promise<T>,
): Promise<T> {
  const isTimed = timeout <= LONGEST_TIMER_MS;
  if (!signal && !isTimed) return work();
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    let halt: (() => void) | undefined;
    const pending = work((given) => (halt = given));
    const stop = (reason: Error): void => {
      finish();
      reject(reason);
      halt?.();
    };
    const unwatch = onAbort(signal, () => stop(signal!.reason as Error));
    const expire = (): void => void (timer = setTimeout(() => stop(late()), GRACE_MS));
    let timer = isTimed ? setTimeout(expire, timeout) : undefined;
    const finish = (): void => {
      unwatch();
      clearTimeout(timer);
    };
    pending.finally(finish).then(resolve, reject);
  });
}
