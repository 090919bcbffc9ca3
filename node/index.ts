// The entry point `loomc` in Node.

import type { Compiler } from "../web/compiler/compiler.js";
import { compilerFactory } from "../web/compiler/create.js";
import type { CompilerOptions } from "../web/compiler/types.js";
import { platform } from "./host/platform.js";

export * from "../web/compiler/index.js";

/** A compiler that works in a pool of threads. While it is idle, it does not keep Node running. */
export const createCompiler: (options?: CompilerOptions) => Promise<Compiler> =
  compilerFactory(platform);
