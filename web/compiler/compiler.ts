// The compiler's public face, on any host that can start workers.

import type { Reflection } from "../runtime/artifact.js";
import { Runtime } from "../runtime/runtime.js";
import type { StopOptions } from "../runtime/stop.js";
import { runBatch } from "./batch.js";
import { type Reply, decodeText } from "./binding.js";
import { Cache, contentKey } from "./cache.js";
import type { Host } from "./channel.js";
import type { Checks } from "./checks.js";
import { Pool } from "./pool.js";
import { ReferenceBackend } from "./reference.js";
import { type Request, makeRequest } from "./request.js";
import { nextTask } from "./task.js";
import type { BatchJob, BatchOptions, BatchResult } from "./types.js";
import type { CheckOptions, ChecksResult, CompileOptions, CompileResult } from "./types.js";
import type { Diagnostic, FormatOptions, FormatResult, Source, Verdict } from "./types.js";
import { CompilerError } from "./types.js";

function disposed(): CompilerError {
  return new CompilerError("COMPILER/DISPOSED", "the compiler is disposed; create another");
}

export class Compiler {
  readonly #host: Host;
  readonly #runtimes = new Set<Runtime>();
  readonly #pool: Pool;
  readonly #cache: Cache;
  #disposal?: Promise<void>;

  private constructor(host: Host, workers: number, cacheBytes: number) {
    this.#host = host;
    this.#pool = new Pool(host, workers);
    this.#cache = new Cache(cacheBytes);
  }

  /** For `createCompiler`. Resolves when a worker is ready. */
  static async start(host: Host, workers = 1, cacheBytes = 0): Promise<Compiler> {
    const compiler = new Compiler(host, workers, cacheBytes);
    await compiler.#pool.start();
    return compiler;
  }

  compile(source: Source, options: CompileOptions = {}): Promise<CompileResult> {
    return this.#perform("compile", source, options, ([code, json]) => {
      const reflection = JSON.parse(decodeText(json)) as Reflection;
      return { artifact: { target: reflection.target, code, reflection } };
    });
  }

  /** Gives the results in the order of the jobs. A job that fails, fails alone. */
  async compileBatch(jobs: Iterable<BatchJob>, options: BatchOptions = {}): Promise<BatchResult[]> {
    if (this.#disposal) throw disposed();
    // With a job waiting for each worker, none idles while the next is prepared.
    return runBatch(this.compile.bind(this), 2 * this.#pool.size, jobs, options);
  }

  /** Parses and verifies, and checks any config values that are given. */
  check(source: Source, options: CheckOptions = {}): Promise<Verdict> {
    return this.#perform("check", source, options, () => ({}));
  }

  /** Prints in the canonical layout and the current spellings. Comments and names stay. */
  format(source: Source, options: FormatOptions = {}): Promise<FormatResult> {
    return this.#perform("format", source, options, ([text]) => ({ text: decodeText(text) }));
  }

  /** The source's `check.*` ops as data, from which `runChecks` works. */
  queryChecks(source: Source, options: CheckOptions = {}): Promise<ChecksResult> {
    return this.#perform("queryChecks", source, options, ([json]) => ({
      checks: JSON.parse(decodeText(json)) as Checks,
    }));
  }

  /** A runtime that interprets `vm:core` artifacts, in a worker of its own. */
  createReferenceRuntime(): Runtime {
    if (this.#disposal) throw disposed();
    const runtime: Runtime = new Runtime(
      new ReferenceBackend(this.#host, () => this.#runtimes.delete(runtime)),
    );
    this.#runtimes.add(runtime);
    return runtime;
  }

  /** Ends the workers, those of reference runtimes too, and rejects whatever is pending. */
  dispose(): Promise<void> {
    return (this.#disposal ??= this.#close());
  }

  async #close(): Promise<void> {
    const runtimes = [...this.#runtimes].map((runtime) => runtime.dispose());
    this.#cache.clear();
    await Promise.all([this.#pool.close(disposed()), ...runtimes]);
  }

  async #perform<Output>(
    action: Request["action"],
    source: Source,
    options: CompileOptions,
    read: (outputs: Reply["outputs"]) => Output,
  ): Promise<{ diagnostics: Diagnostic[] } & (({ ok: true } & Output) | { ok: false })> {
    const { diagnostics, outputs } = await this.#schedule(
      makeRequest(action, source, options),
      options,
    );
    if (diagnostics.some(({ severity }) => severity === "error")) return { ok: false, diagnostics };
    return { ok: true, diagnostics, ...read(outputs) };
  }

  async #schedule(request: Request, { signal, timeout }: StopOptions): Promise<Reply> {
    if (this.#disposal) throw disposed();
    signal?.throwIfAborted();
    const key = this.#cache.capacity > 0 ? contentKey(request) : "";
    const known = this.#cache.find(key);
    // A loop over cached results must not starve a page any more than a loop over new ones.
    if (known) return nextTask().then(() => (signal?.throwIfAborted(), known));
    const reply = await this.#pool.perform(request, { signal, timeout });
    this.#cache.add(key, reply);
    return reply;
  }
}
