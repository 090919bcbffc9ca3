// What a build of command programs gives: plain data that survives structured cloning.

import type { Artifact } from "./artifact.js";
import type { Grid } from "./backend.js";
import type { Buffer } from "./buffer.js";

/** The layout of products that this runtime reads. */
export const PRODUCT_VERSION = 1;

/** Some bytes of the program's buffer of that name. Without a length they reach to its end. */
export interface Extent {
  buffer: string;
  offset: number;
  length?: number;
}

export interface CommandBuffer {
  /** A binding's name in the source. A slot's is `#` and its position. */
  name: string;
  /** A `fixed` binding holds parameters, and a `scratch` slot holds allocations in turn. */
  role: "fixed" | "rebindable" | "scratch";
  /** The least that will do. */
  length: number;
  alignment: number;
  /** Where a slot lies, for a host that keeps all scratch in one slab. */
  offset: number;
}

export interface CommandParameter extends Required<Extent> {
  key: string;
}

export interface Command {
  /** `static` counts are in a parameter, and `dynamic` ones may be written by an earlier command. */
  kind: "direct" | "static" | "dynamic";
  /** Commands are in the order of their waves. Those of one wave may run together. */
  wave: number;
  /** A position among the product's requirements. */
  requirement: number;
  counts: Grid | Extent;
  /** A scalar is its bits in decimal. */
  arguments: (string | Extent)[];
}

export interface CommandProgram {
  name: string;
  /** The bindings in the order of the source, and then the slots of scratch. */
  buffers: CommandBuffer[];
  parameters: CommandParameter[];
  commands: Command[];
  /** Those of the product that its commands use. */
  requirements: number[];
  /** The `loom-command` image. Bytes may be in base64 here and in artifacts, as JSON needs them. */
  image?: Uint8Array | string;
}

/** A kernel that the programs launch. One that is only declared has neither request nor artifact. */
export interface KernelRequirement {
  name: string;
  /** Loom text that compiles alone. */
  request?: string;
  artifact?: Omit<Artifact, "code"> & { code: Uint8Array | string };
}

export interface Product<Bindings = Record<string, Buffer>> {
  version: number;
  target: string;
  programs: CommandProgram[];
  requirements: KernelRequirement[];
  /** Never present. It only carries the type of what a run of the first program takes. */
  bindings?: Bindings;
}
