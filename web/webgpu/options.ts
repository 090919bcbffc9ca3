// The options of `create` and `install`.

import type { CompileOptions, CompilerOptions } from "../compiler/types.js";
import { MAXIMUM_THREADS } from "../runtime/cpu/protocol.js";
import { wasmTargets } from "../runtime/engine.js";
import type { WorkerSource } from "../runtime/thread.js";
import { toDictionary, toEnum, wrongType } from "./idl.js";

const SANITIZERS = ["access", "value", "operation", "race"] as const;
const SUBGROUP_SIZES = [4, 8, 16, 32, 64];
const OPTIONS = ["threads", "subgroupSize", "sanitize", "relaxedSimd", "worker", "compiler"];

type Sanitizer = (typeof SANITIZERS)[number];

export interface GpuOptions {
  /** How many threads run shaders. The default is one a core. */
  threads?: number;
  /** 4, 8, 16, 32 or 64. The default is 32. */
  subgroupSize?: number;
  /** The checks whose reports become validation errors. `true` is all of them. */
  sanitize?: boolean | Sanitizer | readonly Sanitizer[];
  /** Whether to use relaxed SIMD if the engine has it. Without it, all hosts give the same bits. */
  relaxedSimd?: boolean;
  /** Where `loomc/runtime-worker` is, or a function that starts it. */
  worker?: WorkerSource;
  /** Options for `createCompiler`. */
  compiler?: CompilerOptions;
}

export interface Settings {
  threads?: number;
  subgroupSize: number;
  sanitizers: Sanitizer[];
  relaxedSimd: boolean;
}

/** Reads flags such as "threads=2". Those of other implementations mean nothing here. */
export function fromFlags(flags: readonly string[]): GpuOptions {
  const options: Record<string, unknown> = {};
  for (const flag of flags) {
    const [name, value] = flag.split("=");
    if (name === "sanitize") options[name] = value?.split(",") ?? true;
    else if (name === "relaxedSimd") options[name] = value !== "false";
    else if (name === "threads" || name === "subgroupSize") options[name] = Number(value);
  }
  return options;
}

export function toSettings(options: GpuOptions): Settings {
  const given = toDictionary("the options", options);
  for (const name of Object.keys(given)) toEnum("the name of an option", name, OPTIONS);
  const { threads, subgroupSize = 32, sanitize = false, relaxedSimd = true } = given;
  if (
    threads !== undefined &&
    !(threads >>> 0 === threads && threads && threads <= MAXIMUM_THREADS)
  )
    throw wrongType("threads", `an integer from 1 to ${MAXIMUM_THREADS}`, threads);
  if (!SUBGROUP_SIZES.includes(subgroupSize))
    throw wrongType("subgroupSize", `one of ${SUBGROUP_SIZES.join(", ")}`, subgroupSize);
  const names = sanitize === true ? SANITIZERS : sanitize === false ? [] : [sanitize].flat();
  const sanitizers = names.map((name) => toEnum("a sanitizer", name, SANITIZERS));
  if (typeof relaxedSimd !== "boolean") throw wrongType("relaxedSimd", "a boolean", relaxedSimd);
  return { threads, subgroupSize, sanitizers, relaxedSimd };
}

/** Only the reference interpreter sees races. */
export function needsInterpreter({ sanitizers }: Settings): boolean {
  return sanitizers.includes("race");
}

export function compileOptionsOf(settings: Settings): CompileOptions {
  const { subgroupSize, sanitizers: sanitize, relaxedSimd } = settings;
  const target = needsInterpreter(settings) ? "vm:core" : wasmTargets().at(relaxedSimd ? -1 : 0);
  if (sanitize.length === 0) return { subgroupSize, target };
  return { subgroupSize, target, sanitize, sanitizeReporting: "report-only" };
}
