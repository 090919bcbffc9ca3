// The compiler's public face, on any host that can start workers.

import type { Reflection } from "../runtime/artifact.js";
import { Runtime } from "../runtime/runtime.js";
import { type Reply, decodeText } from "./binding.js";
import { Channel, type Errors, type Host } from "./channel.js";
import type { Checks } from "./checks.js";
import { ReferenceBackend } from "./reference.js";
import { type Request, makeRequest } from "./request.js";
import type {
  CheckOptions,
  ChecksResult,
  CompileOptions,
  CompileResult,
  CompilerErrorCode,
} from "./types.js";
import type { Diagnostic, FormatOptions, FormatResult, Source, Verdict } from "./types.js";
import { CompilerError } from "./types.js";

const ERRORS: Errors = {
  refused: (code, message) => new CompilerError(code as CompilerErrorCode, message),
  lost: (cause) => new CompilerError("COMPILER/CRASHED", `the compiler's worker ended: ${cause}`),
};

function disposed(): CompilerError {
  return new CompilerError("COMPILER/DISPOSED", "the compiler is disposed; create another");
}

export class Compiler {
  readonly #host: Host;
  readonly #runtimes = new Set<Runtime>();
  #channel: Channel;
  /** Settles when the latest job has. */
  #queue: Promise<unknown> = Promise.resolve();
  #disposal?: Promise<void>;

  private constructor(host: Host) {
    this.#host = host;
    this.#channel = new Channel(host, ERRORS);
  }

  /** For the hosts' `createCompiler`. Resolves when a worker is ready. */
  static async start(host: Host): Promise<Compiler> {
    const compiler = new Compiler(host);
    await compiler.#channel.call("ready");
    return compiler;
  }

  compile(source: Source, options: CompileOptions = {}): Promise<CompileResult> {
    return this.#perform("compile", source, options, ([code, json]) => {
      const reflection = JSON.parse(decodeText(json)) as Reflection;
      return { artifact: { target: reflection.target, code, reflection } };
    });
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
    await Promise.all([this.#channel.close(disposed()), ...runtimes]);
  }

  async #perform<Output>(
    action: Request["action"],
    source: Source,
    options: CompileOptions,
    read: (outputs: Reply["outputs"]) => Output,
  ): Promise<{ diagnostics: Diagnostic[] } & (({ ok: true } & Output) | { ok: false })> {
    const { diagnostics, outputs } = await this.#schedule(makeRequest(action, source, options));
    if (diagnostics.some(({ severity }) => severity === "error")) return { ok: false, diagnostics };
    return { ok: true, diagnostics, ...read(outputs) };
  }

  /** A worker holds one job at a time, so that its crash fails no other. */
  #schedule(request: Request): Promise<Reply> {
    const reply = this.#queue.then(() => {
      if (this.#disposal) throw disposed();
      if (this.#channel.isClosed) this.#channel = new Channel(this.#host, ERRORS);
      return this.#channel.call("perform", request);
    });
    this.#queue = reply.then(
      () => undefined,
      () => undefined,
    );
    return reply;
  }
}
