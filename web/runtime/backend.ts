// What a device implements to become a Runtime. Everything that reaches it is already checked.

import type { Artifact, Entry } from "./artifact.js";
import type { GpuBuffer, GpuDevice } from "./gpu/types.js";
import type { SanitizerReport } from "./reports.js";
import type { OnStop } from "./stop.js";

/** A whole buffer. Each back end has its own kind of `Handle` for one. */
export interface Storage<Handle = unknown> {
  buffer: Handle;
  length: number;
  /** Frees it after the queued work, even of a disposed back end. It must not refer to this object. */
  destroy: () => void;
}

/** Some bytes of a buffer. */
export interface Binding<Handle = unknown> {
  buffer: Handle;
  offset: number;
  length: number;
}

/** Workgroups by flat number, x fastest. */
export interface WorkgroupRange {
  first: number;
  count: number;
}

/** One run of an entry. A scalar is its bits, zero-extended, and a vector is one scalar a lane. */
export interface Dispatch<Handle = unknown> {
  /** What the CPU back end sent for it, which serves again in a replay. */
  steps?: string;
  entry: Entry;
  parameters: (bigint | Binding<Handle>)[];
  workload: bigint[];
  /** Instead of what the workload gives. */
  grid?: Grid;
  /** Where the grid is when the run starts, as three 32-bit counts. `grid` is then one workgroup. */
  indirect?: Binding<Handle>;
  /** The whole grid if absent. Workgroups past the grid's end are left out. */
  range?: WorkgroupRange;
}

export type Grid = [x: number, y: number, z: number];

/** Predicates and assertions are numbered from 0, as the entry lists them. */
export type Outcome = {
  /** Of an entry with sanitizers. */
  reports?: SanitizerReport[];
} & (
  | { status: "done"; results: bigint[]; grid: Grid }
  | { status: "predicate"; index: number }
  | { status: "assertion"; index: number }
);

/** A loaded artifact. */
export interface Executable<Handle = unknown> {
  /**
   * Checks the predicates, works out the grid (1, 1, 1 for a function) and runs it.
   * A back end that can stop the run tells `onStop` how.
   */
  run(dispatch: Dispatch<Handle>, onStop?: OnStop): Promise<Outcome>;
  destroy(): void;
}

/** Commands take effect in the order of the calls, whether or not the caller waits for them. */
export interface Backend<Handle = unknown> {
  /** The targets whose artifacts it runs. */
  readonly targets: readonly string[];
  /** How many threads run kernels, on a CPU. */
  readonly threads?: number;
  load(artifact: Artifact): Promise<Executable<Handle>>;
  /** The new buffer holds zeros. Throws if there is no room. */
  createBuffer(length: number): Storage<Handle>;
  /** `bytes` is a copy that the back end may keep or transfer. */
  write(to: Binding<Handle>, bytes: Uint8Array<ArrayBuffer>): void;
  read(from: Binding<Handle>): Promise<ArrayBuffer>;
  /** These three are for a back end on WebGPU, whose handles are `GPUBuffer`s. */
  readonly device?: GpuDevice;
  importBuffer?(buffer: GpuBuffer): Storage<Handle>;
  flush?(): void;
  /** Stops whatever runs, and rejects whatever is pending. */
  dispose(): Promise<void>;
}
