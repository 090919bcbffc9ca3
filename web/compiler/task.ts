// Lets the event loop turn.

let pending: Promise<void> | undefined;

/** Resolves in a later task. A timer would do, but hidden pages delay timers by a second. */
export function nextTask(): Promise<void> {
  return (pending ??= new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      pending = undefined;
      resolve();
    };
    port2.postMessage(undefined);
  }));
}
