// The options of the bundler plugin.

import type { CompileOptions, TargetChoice } from "../../web/compiler/types.js";

export interface Options extends Omit<
  CompileOptions,
  "target" | "filename" | "signal" | "libraries"
> {
  /** Paths from the bundler's root, which are watched. Any of them may be a saved link index. */
  libraries?: readonly string[];
  /** A runtime takes the first that it can run. The default is `wgsl:webgpu`, `wasm:simd128`. */
  targets?: readonly (string | TargetChoice)[];
  /** Keeps `FILE.d.ts` beside each imported file outside node_modules. The default is true. */
  declarations?: boolean;
  /** Compiles `.wgsl` imports too, which are otherwise left to other plugins. */
  wgsl?: boolean;
}

/** One set of options for all files, or a function from a file's absolute path to its own. */
export type PluginOptions = Options | ((path: string) => Options | undefined);
