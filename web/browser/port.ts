// Gives a Web Worker, seen from either side, the shape that the runtime expects.

import type { Port } from "../runtime/thread.js";

interface Channel {
  postMessage(message: unknown, transfer: Transferable[]): void;
  onmessage: ((event: MessageEvent) => unknown) | null;
}

export function portOf(channel: Channel): Port {
  return {
    post: (message, transfer = []) => channel.postMessage(message, transfer),
    listen: (receiver) => (channel.onmessage = ({ data }) => receiver(data as never)),
  };
}
