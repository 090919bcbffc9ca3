// `createCompiler` for any platform: checks its options, loads the module and starts a worker.

import { engineProblem } from "../runtime/engine.js";
import { type Spawn, type WorkerSource, keepAwake } from "../runtime/thread.js";
import { Compiler } from "./compiler.js";
import { CompilerError, mismatch } from "./errors.js";
import { spawnInline } from "./inline.js";
import { checkOptionNames } from "./options.js";
import type { CompilerOptions } from "./types.js";

/** What differs between a page and Node. An absent argument means the package's own file. */
export interface Platform {
  loadModule(url?: string | URL): Promise<WebAssembly.Module>;
  /** What to do when `loadModule` fails. */
  moduleAdvice: string;
  spawnerOf(worker?: WorkerSource): Spawn;
  /** How many cores the workers may fill. */
  cores(): number;
}

const OPTIONS = ["workers", "cacheBytes", "wasm", "worker"];

/** Each worker costs memory, and few callers have the work for more. */
const DEFAULT_WORKERS = 8;
const DEFAULT_CACHE_BYTES = 16 << 20;

function isUrl(value: unknown): value is string | URL {
  return typeof value === "string" || value instanceof URL;
}

function isBytes(value: unknown): value is BufferSource {
  return value instanceof ArrayBuffer || ArrayBuffer.isView(value);
}

function checkOptions(options: CompilerOptions): void {
  checkOptionNames(options, OPTIONS);
  for (const name of ["workers", "cacheBytes"] as const) {
    const { [name]: count = 0 } = options;
    if (!Number.isInteger(count) || count < 0) throw mismatch(name, "an integer from 0", count);
  }
  const { wasm = "", worker = "" } = options;
  if (!isUrl(wasm) && !isBytes(wasm) && !(wasm instanceof WebAssembly.Module))
    throw mismatch("wasm", "a URL, bytes or a WebAssembly.Module", wasm);
  if (!isUrl(worker) && typeof worker !== "function")
    throw mismatch("worker", "a URL or a function that starts a worker", worker);
}

export function compilerFactory(
  platform: Platform,
): (options?: CompilerOptions) => Promise<Compiler> {
  /** The package's own module is compiled once for all compilers. */
  let own: Promise<WebAssembly.Module> | undefined;

  async function load(wasm: CompilerOptions["wasm"]): Promise<WebAssembly.Module> {
    if (isUrl(wasm)) return platform.loadModule(wasm);
    return isBytes(wasm) ? WebAssembly.compile(wasm) : (wasm ?? (own ??= platform.loadModule()));
  }

  async function moduleOf(wasm: CompilerOptions["wasm"]): Promise<WebAssembly.Module> {
    try {
      const module = await keepAwake(load(wasm));
      if (WebAssembly.Module.exports(module).some(({ name }) => name === "perform")) return module;
      throw new Error("it is some other module");
    } catch (error) {
      if (wasm === undefined) own = undefined;
      const message = `cannot load loomc.wasm (${String(error)}); ${platform.moduleAdvice}`;
      throw new CompilerError("COMPILER/MISSING", message);
    }
  }

  return async (options = {}) => {
    const problem = engineProblem(false);
    if (problem) throw new CompilerError("COMPILER/UNSUPPORTED", problem);
    checkOptions(options);
    const { workers = Math.min(platform.cores(), DEFAULT_WORKERS) } = options;
    const spawn = workers === 0 ? spawnInline : platform.spawnerOf(options.worker);
    const host = { spawn, module: await moduleOf(options.wasm) };
    return Compiler.start(host, Math.max(workers, 1), options.cacheBytes ?? DEFAULT_CACHE_BYTES);
  };
}
