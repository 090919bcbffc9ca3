// The entry point `loomc` in a page.

import type { Compiler } from "../compiler/compiler.js";
import { compilerFactory } from "../compiler/create.js";
import type { CompilerOptions } from "../compiler/types.js";
import { platform } from "./platform.js";

export * from "../compiler/index.js";

/** A compiler that works in a pool of Web Workers. */
export const createCompiler: (options?: CompilerOptions) => Promise<Compiler> =
  compilerFactory(platform);
