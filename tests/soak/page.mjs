// Runs a soak in a page.

/* global Worker, collectGarbage, crossOriginIsolated */

import { createCompiler } from "../../dist/web/browser/index.js";
import { createRuntime } from "../../dist/web/browser/runtime.js";
import { create as createGpu } from "../../dist/web/browser/webgpu.js";
import { crampedModule } from "../support/cramped.mjs";
import { PATIENCE_MS, Soak } from "./soak.mjs";
import { sleep } from "./steps.mjs";
import { track } from "./tracked.mjs";

const SCRIPTS = { compile: "/dist/web/browser/compile-worker.js", runtime: "page-worker.mjs" };

const living = new Set();

function startWorker(script, workers) {
  const worker = new Worker(SCRIPTS[script], { type: "module" });
  // A page hears of a worker's end only by an error, which `terminate` does not raise.
  const kill = () => {
    worker.terminate();
    worker.dispatchEvent(new ErrorEvent("error", { message: "killed" }));
  };
  const forget = track(worker, [workers, living], { script, kill });
  worker.terminate = () => (forget(), Worker.prototype.terminate.call(worker));
  return worker;
}

globalThis.soak = async (rounds) => {
  const host = {
    createCompiler,
    createRuntime,
    createGpu,
    startWorker,
    workers: living,
    crampedModule: crampedModule(await (await fetch("/dist/loomc.wasm")).arrayBuffer(), 8),
    spin: await (await fetch("/tests/runtime/spin.loom")).text(),
    sharesMemory: crossOriginIsolated,
    collect: collectGarbage,
  };
  const soak = new Soak(host, 1);
  const inTime = (work) => Promise.race([work.then(() => true), sleep(PATIENCE_MS)]);
  let left = rounds;
  while (left > 0 && (await inTime(soak.round()))) left--;
  if (left === 0) await inTime(soak.finish());
  return soak.ledger.close();
};
