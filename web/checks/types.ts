// What `runChecks` and `runBenchmarks` take and give.

import type { CompileOptions, Diagnostic } from "../compiler/types.js";
import type { CheckFiles } from "./npy.js";
import type { Verdict } from "./verdict.js";

export interface CheckResult extends Verdict {
  name: string;
  /** A case's parameters, as in `n = 3, seed = 7`, or as in `trial = 0, ordinal = 5`. May be empty. */
  sample: string;
  location: string;
}

export interface RunChecksOptions extends CompileOptions {
  /** Called with each result as soon as it is known. */
  onResult?: (result: CheckResult) => void;
  /** Without it, checks that read or write files are not run. */
  files?: CheckFiles;
}

export interface RunBenchmarksOptions extends RunChecksOptions {
  /** The names of those to run. One without a name goes by that of its case. The default is all. */
  benchmarks?: readonly string[];
  /** How long each sample is timed for. The default is 200. */
  milliseconds?: number;
}

export interface CheckReport {
  /** If any is an error, nothing ran. */
  diagnostics: Diagnostic[];
  results: CheckResult[];
}
