// What the caller's thread and the workers agree on: the layout of memory, and their messages.

import type { ErrorCode } from "../errors.js";
import type { WorkgroupRange } from "../backend.js";
import type { Spawn } from "../thread.js";
import type { Ticket } from "./ticket.js";

export const MAXIMUM_THREADS = 256;

export const PAGE_BYTES = 1 << 16;
export const MAXIMUM_PAGES = 1 << 16;

/** The bytes on either side of a buffer or scratch that a stray load may touch. */
export const PADDING = 256;

/** The room for a block or for one thread's scratch. */
export function padded(length: number): number {
  return Math.ceil(length / 64) * 64 + PADDING;
}

/** Kernels count on the first page holding nothing. The threads' control words come next. */
export const CONTROL_ADDRESS = PAGE_BYTES;
export const HEAP_ADDRESS = CONTROL_ADDRESS + 1024;

/** Positions, in 32-bit words, in the block that an entry is called with. */
export const BLOCK = { stop: 0, assertion: 1, grid: 2, parameters: 6 } as const;

export interface Span {
  address: number;
  length: number;
}

/** Where a dispatch's block lies. Thread `t` has its scratch at `scratch + t * stride`. */
export interface Workspace {
  block: number;
  scratch: number;
  stride: number;
}

export interface Launch extends WorkgroupRange {
  op: "launch";
  /** The address of the program's code, which names it until it is unloaded. */
  program: number;
  entry: string;
  /** The block's contents from the grid on. The results follow them. */
  words: number[];
  resultCount: number;
  /** Runs the grid at `address`, unless a count is above `most` or their product above `total`. */
  indirect?: { address: number; most: number; total?: number };
}

/** Work on memory, which has no reply. `clock` stores the time in nanoseconds, in 8 bytes. */
export type Move =
  | ({ op: "zero" } & Span)
  | ({ op: "copy"; from: number } & Span)
  | { op: "write"; address: number; bytes: Uint8Array }
  | { op: "clock"; address: number };

/** Steps that run in order until one fails or the run is stopped. */
export interface RunCommand {
  op: "run";
  /** Or their JSON, which reaches a worker sooner. */
  steps: (Launch | Move)[] | string;
  /** A run that may be stopped has this key, and where memory is shared, a value. */
  ticket?: Ticket;
}

/** Addresses come from the caller's side, which can therefore refuse an allocation at once. */
export type Command =
  | RunCommand
  | Move
  // Makes zeros of a span that the heap has handed out, and of its padding. Memory grows to hold it.
  | ({ op: "claim" } & Span)
  | { op: "grow"; pages: number }
  | ({ op: "workspace" } & Workspace)
  | ({ op: "read" } & Span)
  | ({ op: "load"; entries: string[] } & Span)
  | { op: "unload"; program: number };

/** A run gives the results of its last launch, or says which assertion of which step failed. */
export type RunReply = bigint[] | { step: number; assertion: number };

/** A start and each `run`, `read`, `load` and `grow` get a reply. `RUNTIME/LOST` ends them all. */
export type Reply = RunReply | ArrayBuffer | Start["memory"] | { code: ErrorCode; message: string };

/** A worker's first message. Thread 0 owns the memory and makes it; the others are given it. */
export interface Start {
  thread: number;
  threads: number;
  sharesMemory: boolean;
  memory?: WebAssembly.Memory;
}

export interface CpuHost {
  spawn: Spawn;
  cores: number;
  /** Whether memory may pass between threads, as in Node and in cross-origin isolated pages. */
  sharesMemory: boolean;
}
