// Runs many compilations, a few at a time, and reports each as it ends.

import { checkStopOptions, onAbort } from "../runtime/stop.js";
import { CompilerError, mismatch } from "./errors.js";
import { checkOptionNames } from "./options.js";
import { nextTask } from "./task.js";
import type {
  BatchJob,
  BatchOptions,
  BatchResult,
  CompileOptions,
  CompileResult,
  Source,
} from "./types.js";

const OPTIONS = ["signal", "timeout", "onProgress"];

function checkBatch(jobs: Iterable<BatchJob>, options: BatchOptions): void {
  if (typeof jobs !== "object" || !jobs?.[Symbol.iterator])
    throw mismatch("the jobs", "an array of { source, ...options }", jobs);
  checkOptionNames(options, OPTIONS);
  checkStopOptions(options, mismatch);
  const { onProgress } = options;
  if (onProgress !== undefined && typeof onProgress !== "function")
    throw mismatch("onProgress", "a function", onProgress);
}

/** Only `width` jobs are prepared at once, so a long batch stalls neither a page nor other calls. */
export async function runBatch(
  compile: (source: Source, options: CompileOptions) => Promise<CompileResult>,
  width: number,
  given: Iterable<BatchJob>,
  options: BatchOptions,
): Promise<BatchResult[]> {
  checkBatch(given, options);
  options.signal?.throwIfAborted();
  const jobs = [...given];
  const results = new Array<BatchResult>(jobs.length);
  const controller = new AbortController();
  const { signal } = controller;
  let [next, done] = [0, 0];

  async function attempt(job: BatchJob): Promise<BatchResult> {
    try {
      if (typeof job !== "object" || !job || (job as CompileOptions).signal)
        throw mismatch("a job", "{ source, ...options } without a signal of its own", job);
      const { source, timeout = options.timeout, ...rest } = job;
      return await compile(source, { ...rest, timeout, signal });
    } catch (error) {
      if (!(error instanceof CompilerError) || error.code === "COMPILER/DISPOSED") throw error;
      await nextTask();
      return { ok: false, diagnostics: [], error };
    }
  }

  async function work(): Promise<void> {
    for (let index; (index = next++) < jobs.length;) {
      const result = (results[index] = await attempt(jobs[index]));
      signal.throwIfAborted();
      options.onProgress?.({ done: ++done, total: jobs.length, index, result });
    }
  }

  const unwatch = onAbort(options.signal, () => controller.abort(options.signal!.reason));
  try {
    await Promise.all(Array.from({ length: Math.min(width, jobs.length) }, work));
    return results;
  } catch (error) {
    controller.abort(error);
    throw error;
  } finally {
    unwatch();
  }
}
