// Gives Node's message channels the shape that the runtime expects.

import type { MessagePort, Worker } from "node:worker_threads";
import type { Port } from "../../web/runtime/thread.js";

export function portOf(channel: MessagePort | Worker): Port {
  let current: ((message: never) => void) | undefined;
  channel.on("message", (message: unknown) => current?.(message as never));
  return {
    post: (message, transfer) => channel.postMessage(message, transfer),
    listen: (receiver) => (current = receiver),
  };
}
