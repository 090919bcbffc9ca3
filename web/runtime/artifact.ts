// What the compiler hands to a runtime: plain data that survives structured cloning.

import { damaged } from "./errors.js";
import type { Check } from "./reports.js";

/** The layout of reflection that this runtime reads. */
export const REFLECTION_VERSION = 1;

export type ScalarType =
  "i1" | "i8" | "i16" | "i32" | "i64" | "index" | "offset" | "f16" | "bf16" | "f32" | "f64";

/** An argument, a result or a workload size. */
export interface Parameter {
  name: string;
  type: ScalarType | "buffer";
  /** Present for a vector. */
  lanes?: number;
  /** Present for the buffer of a global variable, which starts as so many zeros. */
  globalBytes?: number;
  /** The rest describe a buffer of a WGSL entry point. `minSize` is in bytes. */
  group?: number;
  binding?: number;
  space?: "uniform" | "storage" | "immediate";
  access?: "read" | "read_write";
  minSize?: number;
}

export interface Assertion {
  message: string;
  /** `file:line:column` */
  location: string;
}

export interface BufferLayout {
  name: string;
  binding: number;
  access: "none" | "read" | "read_write";
  element: string;
  /** Of the argument's byte offset. */
  alignment: number;
}

/** How a host runs an entry point on a GPU. docs/gpu-hosts.md explains each field. */
export interface Layout {
  entryPoint: string;
  /** 0 for a drop-in: a WGSL entry point that keeps the bindings of its `arguments`. */
  parameterBytes: number;
  offsets: number[];
  buffers: BufferLayout[];
  status?: { binding: number; bytes: number };
  features?: string[];
  limits?: Record<string, number>;
  /** The size that the device's subgroups must have. */
  subgroupSize?: number;
}

/** A function of an LLVM module. docs/llvm.md explains each field. */
export interface NativeFunction {
  symbol: string;
  /** These two are for `llvm:nvptx`. */
  parameters?: {
    role: "value" | "address" | "length" | "status";
    type: "i32" | "i64" | "u64" | "f32" | "f64";
    position?: number;
  }[];
  dynamicSharedBytes?: number;
}

export interface Entry {
  name: string;
  /** Its name in the source, which `export("name")` may have replaced. */
  symbol: string;
  kind: "kernel" | "function";
  arguments: Parameter[];
  results: Parameter[];
  /** The sizes from which a kernel works out its grid. */
  workload?: Parameter[];
  /** The text of each predicate that the arguments must satisfy. */
  where: string[];
  assertions: Assertion[];
  /** The bits of the sanitizers that it was compiled with. */
  sanitizers?: number;
  /** If present, the code takes one more buffer: a log with a record for each. */
  checks?: Check[];
  /** The positions of parameters that are promised not to overlap one another. */
  noalias: number[];
  workgroupSize?: [number, number, number];
  subgroupSize?: number;
  workgroupBytes?: number;
  /** On a CPU, the memory that each thread needs for itself. */
  scratchBytes?: number;
  /** On a GPU. */
  layout?: Layout;
  /** The variant for arguments that share a buffer, or whose offsets `layout` does not allow. */
  general?: Layout;
  /** In LLVM IR: its function, and those that work out its grid and test its predicates. */
  native?: NativeFunction & { grid?: NativeFunction; where?: NativeFunction };
}

export interface Reflection {
  version: number;
  target: string;
  /** In base64, a wasm module that checks predicates and works out grids. */
  launcher?: string;
  entries: Entry[];
}

/** An entry with its code for each target, as the bundler plugin exports it. */
export interface CompiledEntry<Run = unknown> {
  name: string;
  artifacts: readonly Artifact[];
  /** Never present. It only carries the type of the function that `load` gives. */
  signature?: Run;
}

export interface Artifact {
  target: string;
  code: Uint8Array;
  reflection: Reflection;
  /** For `llvm:host`: the C header, and the runtime as an LLVM module of its own. */
  header?: string;
  runtime?: string;
}

/** Any other damage to reflection fails soon, but a count past this would first fill all memory. */
const MAXIMUM_LANES = 1 << 14;

/** The type of each scalar or buffer that some parameters are passed as: one a lane. */
export function laneTypes(parameters: Parameter[]): Parameter["type"][] {
  const types: Parameter["type"][] = [];
  for (const { type, lanes = 1 } of parameters) {
    if (lanes > MAXIMUM_LANES) throw damaged(`${lanes} lanes`);
    for (let i = 0; i < lanes; i++) types.push(type);
  }
  return types;
}

/** Takes bytes, or base64. */
export function bytesOf(data: Uint8Array | string): Uint8Array<ArrayBuffer> {
  return typeof data === "string"
    ? Uint8Array.from(atob(data), (character) => character.charCodeAt(0))
    : (data as Uint8Array<ArrayBuffer>);
}
