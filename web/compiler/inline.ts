// The mode with no workers: what a worker would do, done on the caller's thread in later tasks.

import type { Spawn } from "../runtime/thread.js";
import { nextTask } from "./task.js";
import { serve } from "./worker.js";

type Receiver = (message: never) => void;

export const spawnInline: Spawn = (onFailure) => {
  let inside: Receiver | undefined;
  let outside: Receiver | undefined;
  serve({
    post: (message) => outside?.(message as never),
    listen: (receiver) => (inside = receiver),
  });
  return {
    post: (message) => {
      nextTask()
        .then(() => inside?.(message as never))
        .catch(onFailure);
    },
    listen: (receiver) => (outside = receiver),
    keepAlive: () => {},
    terminate: async () => (inside = undefined),
  };
};
