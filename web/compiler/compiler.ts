// The compiler's public face, on any host that can start workers.

import { Runtime } from "../runtime/runtime.js";
import type { StopOptions } from "../runtime/stop.js";
import { runBatch } from "./batch.js";
import { Cache, contentKey } from "./cache.js";
import type { Host } from "./channel.js";
import type { Checks } from "./checks.js";
import { CompilerError } from "./errors.js";
import { type Indexed, Library, resolveLibraries } from "./library.js";
import { Pool } from "./pool.js";
import { readProduct } from "./product.js";
import type { Profile } from "./profile.js";
import { ReferenceBackend } from "./reference.js";
import { type Outputs, type Reply, copyReply, decodeJson, decodeText } from "./reply.js";
import { readArtifacts, readProfile, readReport, readText } from "./reply.js";
import type { ConfigSymbol } from "./report.js";
import { type Request, librariesOf, makeBuildRequest, makeLinkRequest } from "./request.js";
import { makeLowerRequest, makeProfileRequest, makeRequest } from "./request.js";
import { makeKernelRequest, takeArtifact } from "./requirement.js";
import { nextTask } from "./task.js";
import type {
  BatchJob,
  BatchOptions,
  BatchResult,
  BuildOptions,
  BuildResult,
  CheckOptions,
  ChecksResult,
  CompileOptions,
  CompileResult,
  DescribeResult,
  Diagnostic,
  FormatOptions,
  FormatResult,
  LibraryResult,
  LibrarySource,
  LinkOptions,
  LinkResult,
  LowerOptions,
  NamedSource,
  ProfileOptions,
  ProfileResult,
  Source,
  Verdict,
} from "./types.js";

const NO_LIBRARIES = { diagnostics: [], libraries: [] };

function disposed(): CompilerError {
  return new CompilerError("COMPILER/DISPOSED", "the compiler is disposed; create another");
}

/** Ends the workers of a compiler that nothing refers to any more. */
const abandoned = new FinalizationRegistry<Pool>((pool) => void pool.close(disposed()));

export class Compiler {
  readonly #host: Host;
  readonly #runtimes = new Set<Runtime>();
  readonly #pool: Pool;
  readonly #replies: Cache<Reply>;
  readonly #libraries: Cache<Indexed>;
  #disposal?: Promise<void>;

  private constructor(host: Host, workers: number, cacheBytes: number) {
    this.#host = host;
    this.#pool = new Pool(host, workers);
    this.#replies = new Cache(cacheBytes);
    this.#libraries = new Cache(cacheBytes);
    abandoned.register(this, this.#pool, this);
  }

  /** @internal For `createCompiler`. Resolves when a worker is ready. */
  static async start(host: Host, workers = 1, cacheBytes = 0): Promise<Compiler> {
    const compiler = new Compiler(host, workers, cacheBytes);
    await compiler.#pool.start();
    return compiler;
  }

  compile(source: Source, options: CompileOptions = {}): Promise<CompileResult> {
    return this.#perform(
      () => makeRequest("compile", source, options),
      options,
      (outputs) => ({
        ...readArtifacts(outputs),
        ...readReport(outputs, options),
      }),
    );
  }

  /** Gives low IR as text, which `compile` takes as a source. */
  lower(source: Source, options: LowerOptions = {}): Promise<FormatResult> {
    return this.#perform(() => makeLowerRequest(source, options), options, readText);
  }

  /** Gives the results in the order of the jobs. A job that fails, fails alone. */
  async compileBatch(jobs: Iterable<BatchJob>, options: BatchOptions = {}): Promise<BatchResult[]> {
    this.#checkWanted();
    // With a job waiting for each worker, none idles while the next is prepared.
    return runBatch(this.compile.bind(this), 2 * this.#pool.size, jobs, options);
  }

  /** Builds command programs into a product, and compiles the kernels that they launch. */
  async buildCommands(source: Source, options: BuildOptions = {}): Promise<BuildResult> {
    let request!: Request;
    const built = await this.#perform(
      () => (request = makeBuildRequest(source, options)),
      options,
      (outputs) => ({ product: readProduct(outputs, request.target!) }),
    );
    if (!built.ok || options.kernels === "requests") return built;
    const open = built.product.requirements.filter((requirement) => requirement.request);
    const { signal, timeout } = options;
    const results = await runBatch(
      (text, stop) =>
        this.#perform(() => makeKernelRequest(request, text as string), stop, readArtifacts),
      2 * this.#pool.size,
      open.map((requirement) => ({ source: requirement.request! })),
      { signal, timeout },
    );
    const diagnostics = built.diagnostics;
    results.forEach((result, i) => {
      if (result.error) throw result.error;
      diagnostics.push(...takeArtifact(open[i], result));
    });
    return results.every(({ ok }) => ok) ? built : { ok: false, diagnostics };
  }

  /** Parses and verifies, and checks any config values that are given. */
  check(source: Source, options: CheckOptions = {}): Promise<Verdict> {
    return this.#perform(
      () => makeRequest("check", source, options),
      options,
      () => ({}),
    );
  }

  /** Prints in the canonical layout and the current spellings. Comments and names stay. */
  format(source: Source, options: FormatOptions = {}): Promise<FormatResult> {
    return this.#perform(() => makeRequest("format", source, options), options, readText);
  }

  /** Checks the source, and lists its config symbols, or all that a WGSL module declares. */
  describe(source: Source, options: CheckOptions = {}): Promise<DescribeResult> {
    return this.#perform(
      () => makeRequest("describe", source, options),
      options,
      ([json]) => {
        const { configs, ...rest } = decodeJson<{ configs: ConfigSymbol[] }>(json);
        return { config: configs, ...rest };
      },
    );
  }

  /** The source's `check.*` ops as data, from which `runChecks` works. */
  queryChecks(source: Source, options: CheckOptions = {}): Promise<ChecksResult> {
    return this.#perform(
      () => makeRequest("queryChecks", source, options),
      options,
      ([json]) => ({ checks: decodeJson<Checks>(json) }),
    );
  }

  /** Parses and verifies sources once, for the option `libraries` of any number of jobs. */
  async createLibrary(
    sources: LibrarySource | readonly LibrarySource[],
    options: StopOptions = {},
  ): Promise<LibraryResult> {
    this.#checkWanted(options.signal);
    const { diagnostics, libraries } = await this.#resolve(
      librariesOf("library", sources),
      options,
    );
    if (!libraries) return { ok: false, diagnostics };
    return { ok: true, diagnostics, library: new Library(libraries.map(({ image }) => image)) };
  }

  /** Makes the text of one module from inputs and libraries. */
  link(
    inputs: Source | NamedSource | readonly (Source | NamedSource)[],
    options: LinkOptions = {},
  ): Promise<LinkResult> {
    return this.#perform(
      () => makeLinkRequest(inputs, options),
      options,
      ([plan, text]) => ({ text: decodeText(text), plan: decodeText(plan) }),
    );
  }

  /** Checks a profile, or reads a saved one, `vulkaninfo --json` output or Vulkan Profiles JSON. */
  importProfile(facts: Profile | Source, options: ProfileOptions = {}): Promise<ProfileResult> {
    return this.#perform(() => makeProfileRequest(undefined, facts, options), options, readProfile);
  }

  /** A new profile, in which `facts` add to those of `base`. They cannot change one. */
  refineProfile(
    base: Profile | Source,
    facts: Profile | Source,
    options: ProfileOptions = {},
  ): Promise<ProfileResult> {
    return this.#perform(() => makeProfileRequest(base, facts, options), options, readProfile);
  }

  /** A runtime that interprets `vm:core` artifacts, in a worker of its own. */
  createReferenceRuntime(): Runtime {
    this.#checkWanted();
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
    // The closed pool keeps an error, whose stack would keep this compiler for good.
    abandoned.unregister(this);
    this.#replies.clear();
    this.#libraries.clear();
    await Promise.all([this.#pool.close(disposed()), ...runtimes]);
  }

  #checkWanted(signal?: AbortSignal): void {
    if (this.#disposal) throw disposed();
    signal?.throwIfAborted();
  }

  async #perform<Output>(
    request: () => Request,
    options: StopOptions,
    read: (outputs: Outputs) => Output,
  ): Promise<{ diagnostics: Diagnostic[] } & (({ ok: true } & Output) | { ok: false })> {
    const job = request();
    const linked =
      job.libraries.length > 0 ? await this.#resolve(job.libraries, options) : NO_LIBRARIES;
    if (!linked.libraries) return { ok: false, diagnostics: linked.diagnostics };
    const reply = await this.#schedule({ ...job, libraries: linked.libraries }, options);
    const [diagnostics, outputs] = [[...linked.diagnostics, ...reply.diagnostics], reply.outputs];
    if (diagnostics.some(({ severity }) => severity === "error")) return { ok: false, diagnostics };
    return { ok: true, diagnostics, ...read(outputs) };
  }

  #resolve(
    libraries: Request["libraries"],
    { signal, timeout }: StopOptions,
  ): ReturnType<typeof resolveLibraries> {
    return resolveLibraries(libraries, this.#libraries, (job) =>
      this.#pool.perform(job, { signal, timeout }),
    );
  }

  async #schedule(request: Request, { signal, timeout }: StopOptions): Promise<Reply> {
    this.#checkWanted(signal);
    const key = this.#replies.capacity > 0 ? contentKey(request) : "";
    const known = this.#replies.find(key);
    // A loop over cached results must not starve a page any more than a loop over new ones.
    if (known) return nextTask().then(() => (this.#checkWanted(signal), copyReply(known)));
    const reply = await this.#pool.perform(request, { signal, timeout });
    if (key) this.#replies.add(key, copyReply(reply), reply);
    return reply;
  }
}
