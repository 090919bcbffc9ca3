// Lets the caller's thread stop one run, whether queued or running, and never the run after it.

/** One shared word. While its run is on, it holds the position of that run's stop flag. */
export type Ticket = Int32Array;

const QUEUED = 0;
const STOPPING = 1;
const OVER = 2;

export function createTicket(): Ticket {
  return new Int32Array(new SharedArrayBuffer(4));
}

/** The worker's part, once the flag is clear. Gives false if the run is not wanted any more. */
export function beginRun(ticket: Ticket, flag: number): boolean {
  return Atomics.compareExchange(ticket, 0, QUEUED, flag) === QUEUED;
}

/** Waits out a caller that is about to set the flag, which the next run will use. */
export function endRun(ticket: Ticket, flag: number): void {
  while (Atomics.compareExchange(ticket, 0, flag, OVER) === STOPPING);
}

/** The caller's part. It never waits. */
export function stopRun(ticket: Ticket, memory: WebAssembly.Memory): void {
  const flag = Atomics.exchange(ticket, 0, STOPPING);
  if (flag > OVER) {
    memory.grow(0); // This thread may not have learned that the memory grew.
    Atomics.store(new Int32Array(memory.buffer), flag, 1);
  }
  Atomics.store(ticket, 0, OVER);
}
