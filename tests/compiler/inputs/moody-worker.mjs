// A compile worker that hangs or dies when a job's file name says so.

import { createRequire } from "node:module";
import { parentPort } from "node:worker_threads";

parentPort.on("message", ({ values }) => {
  const filename = values?.[0]?.filename;
  while (filename === "endless");
  if (filename === "fatal") process.exit(1);
});

// An import would listen first.
createRequire(import.meta.url)("loomc/compile-worker");
