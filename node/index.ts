// The entry point `loomc` in Node.

import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import type { Compiler } from "../web/compiler/compiler.js";
import { compilerFactory } from "../web/compiler/create.js";
import type { CompilerOptions } from "../web/compiler/types.js";
import { fileOf, spawnerOf } from "./spawn.js";

export * from "../web/compiler/index.js";

/** A compiler that works in a pool of threads. While it is idle, it does not keep Node running. */
export const createCompiler: (options?: CompilerOptions) => Promise<Compiler> = compilerFactory({
  loadModule: async (file = new URL("../loomc.wasm", import.meta.url)) =>
    WebAssembly.compile(await readFile(fileOf(file))),
  moduleAdvice:
    'install the package again, run `npm run build` in a checkout, or set the option "wasm"',
  spawnerOf: (worker = new URL("compile-worker.js", import.meta.url)) => spawnerOf(worker),
  cores: availableParallelism,
});
