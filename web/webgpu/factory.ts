// `create` and `install` for any platform.

import type { Compiler } from "../compiler/compiler.js";
import type { CompilerOptions } from "../compiler/types.js";
import type { CpuHost } from "../runtime/cpu/protocol.js";
import type { WorkerSource } from "../runtime/thread.js";
import { Gpu } from "./adapter.js";
import { globals } from "./globals.js";
import { type GpuOptions, fromFlags, toSettings } from "./options.js";

export interface InstallOptions extends GpuOptions {
  /** Replaces `navigator.gpu` even if it has an adapter. */
  force?: boolean;
}

/** Gives WebGPU's entry point. It takes options, or flags such as "threads=2". */
export type Create = (options?: GpuOptions | readonly string[]) => GPU;

/**
 * Provides `navigator.gpu` and WebGPU's globals, unless there is a working adapter. Resolves with
 * whether it did. Where there is no `navigator.gpu` at all, it has done so when it returns.
 */
export type Install = (options?: InstallOptions) => Promise<boolean>;

type CreateCompiler = (options?: CompilerOptions) => Promise<Compiler>;

/** Starts the compiler when it is first wanted, and again if that failed. */
function lazily(start: () => Promise<Compiler>): () => Promise<Compiler> {
  let compiler: Promise<Compiler> | undefined;
  return () =>
    (compiler ??= start().catch((error: unknown) => {
      compiler = undefined;
      throw error;
    }));
}

async function hasAdapter(gpu: GPU): Promise<boolean> {
  try {
    return !!(await gpu.requestAdapter());
  } catch {
    return false;
  }
}

function define(holder: object, name: string, value: unknown): void {
  Object.defineProperty(holder, name, { value, writable: true, configurable: true });
}

export function webgpuFactory(
  createCompiler: CreateCompiler,
  hostOf: (worker?: WorkerSource) => CpuHost,
  onDetached?: (range: ArrayBuffer) => void,
): { create: Create; install: Install } {
  const findSharedCompiler = lazily(createCompiler);

  const create: Create = (given = {}) => {
    const options = Array.isArray(given) ? fromFlags(given as string[]) : (given as GpuOptions);
    const settings = toSettings(options);
    const { compiler, worker } = options ?? {};
    const findCompiler = compiler ? lazily(() => createCompiler(compiler)) : findSharedCompiler;
    return new Gpu({ settings, host: hostOf(worker), findCompiler, onDetached });
  };

  const install: Install = async ({ force, ...options } = {}) => {
    const gpu = create(options);
    const present = (globalThis.navigator as Partial<NavigatorGPU> | undefined)?.gpu;
    if (present && !force && (await hasAdapter(present))) return false;
    // Node 20 has none, and libraries take it for granted that any navigator has these.
    const basics = { userAgent: "loomc", hardwareConcurrency: hostOf().cores };
    if (!globalThis.navigator) define(globalThis, "navigator", basics);
    define(navigator, "gpu", gpu);
    for (const [name, value] of Object.entries(globals)) define(globalThis, name, value);
    return true;
  };

  return { create, install };
}
