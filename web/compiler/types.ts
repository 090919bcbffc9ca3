// The options and results of the compiler's calls.

import type { Artifact } from "../runtime/artifact.js";
import type { Product } from "../runtime/product.js";
import type { WorkerSource } from "../runtime/thread.js";
import type { StopOptions } from "../runtime/stop.js";
import type { Checks } from "./checks.js";
import type { CompilerError } from "./errors.js";
import type { Library } from "./library.js";
import type { CompileReport, ConfigSymbol, Stage } from "./report.js";
import type { Profile, SavedProfile } from "./profile.js";
import type { ShaderDescription } from "./shader.js";
import type { TargetEnv } from "./target-env.js";

export interface CompilerOptions {
  /** The most workers at once: by default one a free core, up to 8. With 0, the caller works. */
  workers?: number;
  /** The room for recent results: by default 16 MiB. With 0, nothing is kept. */
  cacheBytes?: number;
  /** The URL or bytes of `loomc.wasm`, or its `WebAssembly.Module`, which Node has no type for. */
  wasm?: string | object;
  /** Where `loomc/compile-worker` is, or a function that starts it. */
  worker?: WorkerSource;
}

/** Text, or the bytes of a file in UTF-8 or UTF-16. */
export type Source = string | Uint8Array | ArrayBuffer;

export interface NamedSource {
  source: Source;
  /** What diagnostics call it. */
  filename?: string;
}

/** A source may also be what `Library.save` gave. */
export type LibrarySource = Library | Source | NamedSource;

/** Values by config symbol. The keys of nested objects join with dots. */
export interface Config {
  [key: string]: string | number | bigint | boolean | Config | undefined;
}

/** `timeout` counts from when a worker takes the job. */
export interface FormatOptions extends StopOptions {
  /** What diagnostics call the source. */
  filename?: string;
}

export interface CheckOptions extends FormatOptions {
  /** By default WGSL if `filename` ends in `.wgsl`, and else Loom. */
  language?: "loom" | "wgsl";
  /** Keys that name no config symbol are ignored. A WGSL override is set by its name or id. */
  config?: Config;
  /** More config, as a JSON object that may have comments. `config` wins over it. */
  configJson?: Source;
  /** Where declarations find their definitions, and templates more providers. */
  libraries?: readonly LibrarySource[];
}

export interface LinkOptions extends Omit<CheckOptions, "filename"> {
  /**
   * `merge` keeps all symbols of the inputs and takes none from libraries. `link` keeps what the
   * roots reach, and is the default if there are roots or libraries. Without any root, the inputs'
   * exports and checks are the roots.
   */
  mode?: "merge" | "link";
  roots?: string | readonly string[];
  /** Further libraries, each one file of text, whose exports are all roots. */
  rootLibraries?: readonly (Source | NamedSource)[];
  /** Makes roots of the inputs' kernels and public symbols. */
  includeExports?: boolean;
  /** Makes roots of the inputs' checks. */
  includeChecks?: boolean;
  stripChecks?: boolean;
  /** Leaves a declaration open if nothing defines it. */
  allowUnresolved?: boolean;
  /** Fails if a config symbol is left without a value. */
  requireConfig?: boolean;
  /** Writes this target into the kernels and the `target.decl`s. */
  target?: string;
}

export interface TargetChoice {
  /** A named target, such as `wasm:simd128`, which is the default, or `wgsl:webgpu`. */
  target?: string;
  /** The device, as data or as the contents of a file that `importProfile` takes. */
  profile?: Profile | Source;
  /** What diagnostics call the profile. */
  profileFilename?: string;
}

/** By symbol. A string is a target, and what a choice leaves out comes from the options. */
export type TargetChoices = Record<string, string | TargetChoice | undefined>;

export interface ProfileOptions extends FormatOptions {
  /** Keeps only the facts that this target can use, and adds those that it presumes. */
  target?: string;
  /** Picks one of the profiles in Vulkan Profiles JSON. */
  name?: string;
  /** Picks one of a file's `devices`. */
  device?: number;
}

export interface CompileOptions extends CheckOptions, TargetChoice {
  /** Targets for single entries. The other entries are compiled only if `target` is given. */
  specializations?: TargetChoices;
  /** Likewise, for all the entries that name a `target.decl`. */
  targetBindings?: TargetChoices;
  /** The default is all kernels, or else all public functions, or else all functions. */
  entry?: string | readonly string[];
  /** Sets aside the targets that kernels and templates name, but keeps their subgroup size. */
  retarget?: boolean;
  /** Leaves out bounds checks, so that a stray access may harm other buffers. */
  unchecked?: boolean;
  /** Runs one invocation at a time instead of one in each SIMD lane. */
  scalar?: boolean;
  /** For kernels that require none: 4, 8, 16, 32 or 64. On a CPU the default is 32. */
  subgroupSize?: number;
  /** Adds a note at each use of a template, which says why each provider won or lost. */
  explainTemplates?: boolean;
  /** Whether `llvm:host` holds the runtime that it calls, which is the default, or declares it. */
  llvmRuntime?: "embed" | "ext";
  /** The text of an LLVM module that takes the place of that runtime. */
  llvmRuntimeModule?: string;
  /** The stages whose IR the result holds: `expand` or a pass. `true` is all of them. */
  dumpIrAfter?: boolean | string | readonly string[];
  /** Adds the time of each pass and the vectorizer's decisions to the result. */
  report?: boolean;
  /** Checks that the code makes as it runs. `true` is all that the target can make. */
  sanitize?: boolean | Sanitizer | readonly Sanitizer[];
  /** By default the first failure rejects the launch with a report. */
  sanitizeReporting?: "default" | "trap" | "report-only";
  /** Names of passes, as in `"remove_exits, simplify"`. The rest of the pipeline follows them. */
  passes?: string;
}

export type Sanitizer =
  "access" | "value" | "operation" | "race" | "asan" | "ubsan" | "tsan" | "all";

/** With `passes`, it stops after those. */
export interface LowerOptions extends Omit<CompileOptions, "dumpIrAfter" | "report"> {
  /** Before the target's passes, or by default after them. */
  stopAt?: "source-low" | "prepared-low";
  /** Nested regions, which is the default, or blocks and branches. */
  controlFlow?: "structured" | "cfg";
}

export interface BuildOptions extends Omit<
  CompileOptions,
  "specializations" | "targetBindings" | "dumpIrAfter" | "report"
> {
  /** The command programs, which may be private. Their order and repeats are kept. */
  entry?: string | readonly string[];
  /** Adds the public programs that `entry` does not name. The default is true without `entry`. */
  includeExports?: boolean;
  /** Values for the specializations of those programs, by name. */
  arguments?: Config;
  /**
   * What each requirement with a body gets: its artifact, which is the default, or only its request.
   * With `none`, no kernel's body is opened.
   */
  kernels?: "compiled" | "requests" | "none";
}

/** A message about a range, if it has one. Lines and columns count from 1; the end is exclusive. */
export interface Message {
  message: string;
  file?: string;
  line?: number;
  column?: number;
  endLine?: number;
  endColumn?: number;
}

export interface Diagnostic extends Message {
  severity: "error" | "warning" | "note";
  /** Stable, as in `TYPE/MISMATCH`. */
  code: string;
  /** All of it for a terminal, with source lines, carets and a final newline. */
  rendered: string;
  related: Message[];
  /** For WGSL given as a string, these three count UTF-16 units, as `GPUCompilationMessage` does. */
  offset?: number;
  length?: number;
  linePos?: number;
}

/** `Output` is there exactly when no diagnostic is an error. */
type ResultWith<Output> = { diagnostics: Diagnostic[] } & (
  ({ ok: true } & Output) | ({ ok: false } & { [Key in keyof Output]?: undefined })
);

export type Verdict = ResultWith<unknown>;
/** There is an artifact for each target and profile, and `artifact` is the first. */
export type CompileResult = ResultWith<{
  artifact: Artifact;
  artifacts: Artifact[];
  stages?: Stage[];
  report?: CompileReport;
}>;
export type BuildResult = ResultWith<{ product: Product }>;
export type DescribeResult = ResultWith<{ config: ConfigSymbol[]; shader?: ShaderDescription }>;
export type ProfileResult = ResultWith<{ profile: SavedProfile; targetEnv: TargetEnv }>;
export type FormatResult = ResultWith<{ text: string }>;
export type LibraryResult = ResultWith<{ library: Library }>;
/** `plan` has a line for each symbol, which says where it is from. */
export type LinkResult = ResultWith<{ text: string; plan: string }>;
export type ChecksResult = ResultWith<{ checks: Checks }>;

export interface BatchJob extends Omit<CompileOptions, "signal"> {
  source: Source;
}

/** `error` is what `compile` would have rejected with. */
export type BatchResult = CompileResult & { error?: CompilerError };

export interface Progress {
  done: number;
  total: number;
  /** The position of the job that has just ended. */
  index: number;
  result: BatchResult;
}

/** `signal` stops the whole batch. `timeout` is for each job that has none of its own. */
export interface BatchOptions extends StopOptions {
  onProgress?: (progress: Progress) => void;
}
