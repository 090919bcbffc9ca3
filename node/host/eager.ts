// Keeps a thread awake for a moment after it posts. Waking it for the answer would take longer than
// a small launch does.

import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers";
import type { Port } from "../../web/runtime/thread.js";

/** Turns of the event loop, each about a microsecond. With one core, the other side needs it. */
const TURNS = availableParallelism() > 1 ? 64 : 1;

export function eager<P extends Port>(port: P): P {
  let turnsLeft = 0;
  const turn = (): void => void (--turnsLeft > 0 && setImmediate(turn));
  return {
    ...port,
    post(message, transfer) {
      port.post(message, transfer);
      if (turnsLeft === 0) setImmediate(turn);
      turnsLeft = TURNS;
    },
  };
}
