// Lets the event loop turn.

/** Node has it, and there a channel takes ten times as long. */
const { setImmediate } = globalThis as { setImmediate?: (task: () => void) => void };

let pending: Promise<void> | undefined;

/** Resolves in a later task. A timer would do, but hidden pages delay timers by a second. */
export function nextTask(): Promise<void> {
  return (pending ??= new Promise((resolve) => {
    const arrive = (): void => {
      pending = undefined;
      resolve();
    };
    if (setImmediate) return setImmediate(arrive);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => (port1.close(), arrive());
    port2.postMessage(undefined);
  }));
}
