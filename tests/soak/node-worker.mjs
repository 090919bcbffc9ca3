// One of the package's workers in Node, which also tells how much memory it holds when asked.

import { getHeapStatistics } from "node:v8";
import { parentPort, workerData } from "node:worker_threads";
import { createRequire } from "node:module";
import { memories } from "./cramp.mjs";

const { script, gauge, leaks } = workerData;

gauge?.on("message", () => {
  globalThis.gc();
  const { used_heap_size: heap } = getHeapStatistics();
  const wasm = [...memories].reduce((sum, each) => sum + (each.deref()?.buffer.byteLength ?? 0), 0);
  gauge.postMessage({ heap, wasm });
});

if (leaks) {
  const kept = [];
  parentPort.on("message", () => kept.push(new Array(4096).fill(0.5)));
}

createRequire(import.meta.url)(`loomc/${script}-worker`);
