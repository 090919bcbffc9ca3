// Lays out a launch as docs/targets.md says: the variant, its bindings and its parameter block.

import { RuntimeError } from "../arguments.js";
import type { BufferLayout, Entry, Layout } from "../artifact.js";
import type { Dispatch, Grid, WorkgroupRange } from "../backend.js";
import { BINDING_ALIGNMENT, type Bindings, roundUp } from "./queue.js";

export const LEAST_BINDING_BYTES = 8;

/** The bytes of a buffer argument. */
export interface Extent {
  buffer: GPUBuffer;
  offset: number;
  length: number;
}

/** A part of a grid that one dispatch can run. */
export interface Box {
  first: Grid;
  counts: Grid;
}

export function* splitGrid(grid: Grid, range: WorkgroupRange, most: number): Generator<Box> {
  const [width, height] = grid;
  for (let { first, count } = range; count > 0;) {
    const x = first % width;
    const row = (first - x) / width;
    const y = row % height;
    const z = (row - y) / height;
    // The largest box that starts here: part of a row, whole rows, or whole planes.
    const columns = Math.min(count, width - x);
    const rows = columns < width ? 1 : Math.min(Math.floor(count / width), height - y);
    const planes = columns < width || rows < height ? 1 : Math.floor(count / (width * height));
    for (let k = 0; k < planes; k += most)
      for (let j = 0; j < rows; j += most)
        for (let i = 0; i < columns; i += most) {
          const counts = [columns - i, rows - j, planes - k].map((left) => Math.min(left, most));
          yield { first: [x + i, y + j, z + k], counts: counts as Grid };
        }
    first += columns * rows * planes;
    count -= columns * rows * planes;
  }
}

/** The layout that can take these buffer arguments. */
export function chooseLayout({ name, layout, general }: Entry, extents: Extent[]): Layout {
  const misaligned = ({ buffers }: Layout): BufferLayout | undefined =>
    buffers.find(({ access, alignment }, i) => access !== "none" && extents[i].offset % alignment);
  const used = extents.filter((_, i) => layout!.buffers[i].access !== "none");
  const isShared = layout!.buffers.some(
    ({ access }, i) =>
      access === "read_write" &&
      used.some((other) => other !== extents[i] && other.buffer === extents[i].buffer),
  );
  const chosen = general && (isShared || misaligned(layout!)) ? general : layout!;
  const stray = misaligned(chosen);
  if (!stray) return chosen;
  const { offset } = extents[chosen.buffers.indexOf(stray)];
  throw new RuntimeError(
    "ARGUMENT/RANGE",
    `${name}: argument "${stray.name}" must start at a multiple of ${stray.alignment} bytes on a GPU, not at ${offset}`,
  );
}

/** A range that WebGPU can bind, around some extents of one buffer. */
export function cover(extents: Extent[]): Required<GPUBufferBinding> {
  const { buffer } = extents[0];
  const start = Math.min(...extents.map(({ offset }) => offset));
  const end = roundUp(Math.max(...extents.map(({ offset, length }) => offset + length)), 4);
  const offset =
    Math.max(Math.min(start, buffer.size - LEAST_BINDING_BYTES), 0) & -BINDING_ALIGNMENT;
  const size = Math.min(Math.max(end - offset, LEAST_BINDING_BYTES), buffer.size - offset);
  return { buffer, offset, size };
}

/** Fills `bindings`, but for those left over, and gives the three words of each buffer argument. */
export function bindBuffers(
  entry: Entry,
  { buffers, parameterBytes }: Layout,
  extents: Extent[],
  bindings: Bindings,
): number[][] {
  const usual = entry.layout!.buffers;
  const isUsed = (i: number): boolean => usual[i].access !== "none";
  return extents.map((extent, i) => {
    if (!parameterBytes) {
      // A drop-in measures its bindings, which are the source's.
      const { group, binding } = entry.arguments[i];
      bindings.set((group! << 16) | binding!, { ...extent, size: roundUp(extent.length, 4) });
      return [];
    }
    if (!isUsed(i)) return [0, extent.length, buffers[i].binding];
    const writer = usual.findIndex(
      ({ access }, j) => access === "read_write" && extents[j].buffer === extent.buffer,
    );
    const { binding } = buffers[writer < 0 ? i : writer];
    const sharers = extents.filter(({ buffer }, j) => isUsed(j) && buffer === extent.buffer);
    const range = cover(writer < 0 ? [extent] : sharers);
    bindings.set(binding, range);
    return [extent.length && extent.offset - range.offset, extent.length, binding];
  });
}

/** The block of a launch, in which each dispatch then sets its first workgroup. */
export function parameterBlock(
  { entry, parameters }: Dispatch,
  layout: Layout,
  grid: Grid,
  buffers: number[][],
): Uint32Array {
  const block = new Uint32Array(layout.parameterBytes / 4 || 8);
  block.set(grid, 3);
  let [position, buffer] = [0, 0];
  for (const { type, lanes = 1 } of entry.arguments)
    for (let lane = 0; lane < lanes; lane++, position++) {
      const at = layout.offsets[position] / 4;
      let bits = parameters[position] as bigint;
      if (type === "buffer") block.set(buffers[buffer++], at);
      // The zeros above a narrower scalar are the block's already.
      else for (let word = at; bits; bits >>= 32n) block[word++] = Number(bits & 0xffffffffn);
    }
  return block;
}
