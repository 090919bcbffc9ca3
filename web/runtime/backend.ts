// What a device implements to become a Runtime. Everything that reaches it is already checked.

import type { Artifact, Entry } from "./artifact.js";
import type { GpuBuffer, GpuDevice } from "./gpu/types.js";
import type { SanitizerReport } from "./reports.js";

/** Some bytes of the buffer that `Backend.createBuffer` was given this number for. */
export interface Binding {
  buffer: number;
  offset: number;
  length: number;
}

/** Workgroups by flat number, x fastest. */
export interface WorkgroupRange {
  first: number;
  count: number;
}

/** One run of an entry. A scalar is its bits, zero-extended, and a vector is one scalar a lane. */
export interface Dispatch {
  /** What the CPU back end sent for it, which serves again in a replay. */
  steps?: string;
  entry: Entry;
  parameters: (bigint | Binding)[];
  workload: bigint[];
  /** Instead of what the workload gives. */
  grid?: Grid;
  /** Where the grid is when the run starts, as three 32-bit counts. `grid` is then one workgroup. */
  indirect?: Binding;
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
export interface Executable {
  /**
   * Checks the predicates, works out the grid (1, 1, 1 for a function) and runs it.
   * If `signal` aborts, nobody waits any more, and it stops the run if it can.
   */
  run(dispatch: Dispatch, signal?: AbortSignal): Promise<Outcome>;
  destroy(): void;
}

/** What a back end on WebGPU shares with the app. */
export interface Sharing {
  readonly device: GpuDevice;
  /** Like `createBuffer`, for a buffer that stays the app's. Gives its length. */
  adopt(buffer: number, given: GpuBuffer): number;
  find(buffer: number): GpuBuffer;
  /** Submits what is queued. */
  flush(): void;
}

/** Commands take effect in the order of the calls, whether or not the caller waits for them. */
export interface Backend {
  /** The targets whose artifacts it runs. */
  readonly targets: readonly string[];
  readonly sharing?: Sharing;
  load(artifact: Artifact): Promise<Executable>;
  /** The new buffer holds zeros. Throws if there is no room. Numbers are never used again. */
  createBuffer(buffer: number, length: number): void;
  destroyBuffer(buffer: number): void;
  /** `bytes` is a copy that the back end may keep or transfer. */
  write(to: Binding, bytes: Uint8Array<ArrayBuffer>): void;
  read(from: Binding): Promise<ArrayBuffer>;
  /** How many threads run kernels, on a CPU. */
  readonly threads?: number;
  /** Stops whatever runs, and rejects whatever is pending. */
  dispose(): Promise<void>;
}
