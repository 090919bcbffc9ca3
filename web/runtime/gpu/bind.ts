// Lays out a launch as docs/gpu-hosts.md says: the variant, its bindings and its parameter block.

import { RuntimeError, damaged } from "../errors.js";
import { type BufferLayout, type Entry, type Layout, laneTypes } from "../artifact.js";
import type { Binding, Dispatch, Grid } from "../backend.js";
import { BINDING_ALIGNMENT, type Bindings, roundUp } from "./queue.js";

export const LEAST_BINDING_BYTES = 8;

/** The bytes of a buffer argument. */
export type Extent = Binding<GPUBuffer>;

/** Of the arguments that an entry accesses, those that lie in one buffer. */
function sharersOf({ layout }: Entry, extents: Extent[], { buffer }: Extent): Extent[] {
  return extents.filter(
    (each, i) => layout!.buffers[i].access !== "none" && each.buffer === buffer,
  );
}

/** The layout that can take these buffer arguments. */
export function chooseLayout(entry: Entry, extents: Extent[]): Layout {
  const { name, layout, general } = entry;
  const misaligned = ({ buffers }: Layout): BufferLayout | undefined =>
    buffers.find(({ access, alignment }, i) => access !== "none" && extents[i].offset % alignment);
  const isShared = layout!.buffers.some(
    ({ access }, i) => access === "read_write" && sharersOf(entry, extents, extents[i]).length > 1,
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
  return extents.map((extent, i) => {
    if (!parameterBytes) {
      // A drop-in measures its bindings, which are the source's.
      const { group, binding } = entry.arguments[i];
      bindings.set((group! << 16) | binding!, { ...extent, size: roundUp(extent.length, 4) });
      return [];
    }
    if (usual[i].access === "none") return [0, extent.length, buffers[i].binding];
    const writer = usual.findIndex(
      ({ access }, j) => access === "read_write" && extents[j].buffer === extent.buffer,
    );
    const { binding } = buffers[writer < 0 ? i : writer];
    const range = cover(writer < 0 ? [extent] : sharersOf(entry, extents, extent));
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
  if (layout.parameterBytes > 2 ** 20) throw damaged("parameterBytes");
  const block = new Uint32Array(layout.parameterBytes / 4 || 8);
  block.set(grid, 3);
  let buffer = 0;
  laneTypes(entry.arguments).forEach((type, i) => {
    const at = layout.offsets[i] / 4;
    let bits = parameters[i] as bigint;
    if (type === "buffer") block.set(buffers[buffer++], at);
    // The zeros above a narrower scalar are the block's already.
    else for (let word = at; bits; bits >>= 32n) block[word++] = Number(bits & 0xffffffffn);
  });
  return block;
}
