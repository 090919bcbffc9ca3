// Buffers and their mapping. A mapped range is a copy, because wasm memory cannot be detached.

import { nextTask } from "../compiler/task.js";
import type { RuntimeError } from "../runtime/errors.js";
import { BufferUsage, MapMode } from "./constants.js";
import type { Core } from "./core.js";
import { checkMultiple, refuse } from "./errors.js";
import { operationError, toDictionary, toOptionalUint64, toUint32, toUint64 } from "./idl.js";
import { Handle, stateOf, toLabel } from "./object.js";
import { Storage } from "./storage.js";

const ALL_USAGES = 2 * BufferUsage.QUERY_RESOLVE - 1;

export class BufferState extends Storage {
  /** Mapped, or about to be, as the timeline sees it. */
  isMapped = false;

  constructor(
    core: Core,
    label: string,
    readonly size: number,
    readonly usage: number,
  ) {
    super(core, "buffer", label);
  }

  override checkAvailable(): void {
    super.checkAvailable();
    if (this.isMapped) refuse(`${this.name} is mapped, or about to be`);
  }

  /** That `core` may use these bytes in this way. */
  checkUse(core: Core, usage: keyof typeof BufferUsage, offset: number, size: number): void {
    this.checkUsable(core);
    if (!(this.usage & BufferUsage[usage])) refuse(`${this.name} lacks the usage ${usage}`);
    this.checkRange(offset, size);
  }

  checkRange(offset: number, size: number): void {
    if (offset + size > this.size)
      refuse(`${size} bytes from ${offset} do not fit ${this.name}, which has ${this.size}`);
  }

  /** The size of a range for which none was given. */
  sizeFrom(offset: number): number {
    return Math.max(this.size - offset, 0);
  }
}

interface Range {
  offset: number;
  size: number;
}

interface View extends Range {
  bytes: ArrayBuffer;
}

interface Mapping extends Range {
  isWritable: boolean;
  contents: ArrayBuffer;
  views: View[];
}

function checkUsage(usage: number): void {
  const { MAP_READ, MAP_WRITE, COPY_SRC, COPY_DST } = BufferUsage;
  if (usage === 0 || usage > ALL_USAGES) refuse(`${usage} is not a set of GPUBufferUsage flags`);
  if (usage & MAP_READ && usage & ~(MAP_READ | COPY_DST))
    refuse("the usage MAP_READ goes only with COPY_DST");
  if (usage & MAP_WRITE && usage & ~(MAP_WRITE | COPY_SRC))
    refuse("the usage MAP_WRITE goes only with COPY_SRC");
}

/** Moves the contents to a new ArrayBuffer, unless the user has already moved them elsewhere. */
function detach(core: Core, { bytes, size }: View): ArrayBuffer | undefined {
  if (bytes.byteLength !== size) return undefined;
  try {
    const moved = structuredClone(bytes, { transfer: [bytes] });
    core.equipment.onDetached?.(bytes);
    return moved;
  } catch {
    return undefined;
  }
}

function aborted(cause: string): DOMException {
  return new DOMException(`mapAsync: ${cause}`, "AbortError");
}

export class Buffer extends Handle<BufferState> implements GPUBuffer {
  declare readonly __brand: "GPUBuffer";
  #mapping?: Mapping;
  /** Rejects the pending `mapAsync`, and so also tells one call from another. */
  #rejectPending?: (error: Error) => void;
  #reference?: WeakRef<Buffer>;

  static create(core: Core, descriptor: GPUBufferDescriptor): Buffer {
    const given = toDictionary("createBuffer: the descriptor", descriptor);
    const size = toUint64("createBuffer: size", given.size);
    const usage = toUint32("createBuffer: usage", given.usage);
    const state = new BufferState(core, toLabel(given), size, usage);
    const buffer = new Buffer(state);
    if (given.mappedAtCreation) {
      if (size % 4)
        throw new RangeError(`createBuffer: a mapped size must be a multiple of 4, not ${size}`);
      const contents = new ArrayBuffer(size);
      buffer.#mapping = { offset: 0, size, isWritable: true, contents, views: [] };
      buffer.#noteMapped();
      state.isMapped = true;
    }
    state.create("createBuffer", () => {
      checkUsage(usage);
      core.checkLimit("the size", size, "maxBufferSize");
      return state.allocate(size);
    });
    return buffer;
  }

  get size(): number {
    return stateOf(this).size;
  }

  get usage(): number {
    return stateOf(this).usage;
  }

  get mapState(): GPUBufferMapState {
    return this.#mapping ? "mapped" : this.#rejectPending ? "pending" : "unmapped";
  }

  mapAsync(mode: number, offset: number = 0, size?: number): Promise<undefined> {
    return new Promise((resolve, reject) => {
      const state = stateOf(this);
      const flags = toUint32("mapAsync: the mode", mode);
      const start = toUint64("mapAsync: the offset", offset);
      const length = toOptionalUint64("mapAsync: the size", size) ?? state.sizeFrom(start);
      if (this.mapState !== "unmapped") {
        const problem = `${state.name} is already mapped, or about to be`;
        state.core.perform("mapAsync", () => refuse(problem));
        throw operationError(`mapAsync: ${problem}`);
      }
      this.#rejectPending = reject;
      this.#noteMapped();
      this.#map(flags, { offset: start, size: length }, () => resolve(undefined));
    });
  }

  getMappedRange(offset: number = 0, size?: number): ArrayBuffer {
    const state = stateOf(this);
    const start = toUint64("getMappedRange: the offset", offset);
    const length = toOptionalUint64("getMappedRange: the size", size) ?? state.sizeFrom(start);
    const end = start + length;
    const mapping = this.#mapping;
    const fail = (problem: string): Error =>
      operationError(`getMappedRange: the range from ${start} to ${end} ${problem}`);
    if (!mapping) throw operationError(`getMappedRange: ${state.name} is not mapped`);
    if (start % 8 || length % 4) throw fail("must start at a multiple of 8, and end at one of 4");
    if (start < mapping.offset || end > mapping.offset + mapping.size)
      throw fail(`is outside the mapped ${mapping.size} bytes from ${mapping.offset}`);
    if (mapping.views.some((view) => start < view.offset + view.size && view.offset < end))
      throw fail("overlaps one that was given before");
    const { contents } = mapping;
    const from = start - mapping.offset;
    let bytes = new ArrayBuffer(0);
    if (length > 0)
      bytes = length === mapping.size ? contents : contents.slice(from, from + length);
    mapping.views.push({ offset: start, size: length, bytes });
    return bytes;
  }

  unmap(): undefined {
    this.#unmap(true);
  }

  destroy(): undefined {
    this.#unmap(false);
    stateOf(this).destroy();
  }

  #noteMapped(): void {
    const { mapped, dropped } = stateOf(this).core;
    if (!this.#reference) dropped.register(this, (this.#reference = new WeakRef(this)));
    mapped.add(this.#reference);
  }

  #map(mode: number, { offset, size }: Range, resolve: () => void): void {
    const state = stateOf(this);
    const { core } = state;
    const reject = this.#rejectPending!;
    const settle = (outcome: ArrayBuffer | string): void => {
      if (this.#rejectPending !== reject) return;
      if (typeof outcome === "string") {
        reject(
          core.isLost ? aborted("the device is lost") : operationError(`mapAsync: ${outcome}`),
        );
        return this.#unmap(false);
      }
      this.#rejectPending = undefined;
      const isWritable = mode === MapMode.WRITE;
      this.#mapping = { offset, size, isWritable, contents: outcome, views: [] };
      resolve();
    };
    const step = (): void => {
      if (mode !== MapMode.READ && mode !== MapMode.WRITE)
        refuse(`the mode must be GPUMapMode.READ or WRITE, not ${mode}`);
      state.checkUse(core, mode === MapMode.READ ? "MAP_READ" : "MAP_WRITE", offset, size);
      state.checkAvailable();
      checkMultiple("the offset", offset, 8);
      checkMultiple("the size", size, 4);
      state.isMapped = true;
      core.machine.read(state.address + offset, size).then(settle, (error: RuntimeError) => {
        if (error.code !== "LIMIT/MEMORY") core.crash(error);
        settle(error.message);
      });
    };
    core.perform("mapAsync", step, (refusal) => {
      core.report("mapAsync", refusal);
      void nextTask().then(() => settle(refusal.message));
    });
  }

  #unmap(keepsWrites: boolean): void {
    const state = stateOf(this);
    const { core } = state;
    const mapping = this.#mapping;
    if (this.mapState === "unmapped") return;
    this.#rejectPending?.(aborted(`${state.name} was unmapped or destroyed`));
    this.#mapping = this.#rejectPending = undefined;
    core.mapped.delete(this.#reference!);
    const views = mapping?.views.map((view) => ({ ...view, bytes: detach(core, view) }));
    core.timeline.add(() => {
      state.isMapped = false;
      if (!keepsWrites || !mapping?.isWritable || !state.allocation) return;
      for (const { offset, bytes } of views!)
        if (bytes?.byteLength) core.machine.write(state.address + offset, new Uint8Array(bytes));
    });
  }
}
