// Checks what is bound against a pipeline, and makes the launch.

import type { Launch } from "../runtime/cpu/protocol.js";
import type { BindGroupState, Bound } from "./bind-group.js";
import type { BufferState } from "./buffer.js";
import { refuse } from "./errors.js";
import type { PipelineState } from "./pipeline.js";

/** A bind group as `setBindGroup` left it. */
export interface Placed {
  group: BindGroupState;
  bounds: Bound[];
}

/** All that the pipeline's layout names, whether or not the shader uses it. */
function boundFor(pipeline: PipelineState, placed: (Placed | undefined)[]): Bound[] {
  const all: Bound[] = [];
  pipeline.groups.forEach((layout, index) => {
    if (!layout) return;
    const { group, bounds } = placed[index] ?? refuse(`no bind group is set at index ${index}`);
    if (group.layout.key !== layout.key) {
      const isAutomatic = layout.owner !== group.layout.owner;
      const hint = isAutomatic ? ', since layout "auto" fits only its own pipeline' : "";
      refuse(`${group.name} at index ${index} lacks the layout of ${pipeline.name}${hint}`);
    }
    all.push(...bounds);
  });
  return all;
}

/** A buffer that is written may not also be read as something else, nor written twice in one place. */
function checkHazards(bounds: Bound[], indirect?: BufferState): void {
  for (const written of bounds) {
    if (written.layout.type !== "storage") continue;
    const { buffer, offset, size, visibility } = written;
    if (buffer === indirect) refuse(`${buffer.name} is both writable and the indirect buffer`);
    for (const other of bounds) {
      if (other.buffer !== buffer || other === written) continue;
      if (other.layout.type !== "storage")
        refuse(`${buffer.name} is bound both as "storage" and as "${other.layout.type}"`);
      const overlaps = offset < other.offset + other.size && other.offset < offset + size;
      if (overlaps && visibility & other.visibility)
        refuse(`two writable bindings of ${buffer.name} overlap`);
    }
  }
}

export function makeLaunch(
  pipeline: PipelineState | undefined,
  placed: (Placed | undefined)[],
  [x, y, z]: number[],
  indirect?: BufferState,
): Launch {
  if (!pipeline) refuse("no pipeline is set");
  checkHazards(boundFor(pipeline, placed), indirect);
  const words = [x, y, z, 0];
  for (const { name, group, binding, minSize } of pipeline.variables) {
    const { buffer, offset, size } = placed[group]!.bounds.find((b) => b.binding === binding)!;
    if (size < minSize) refuse(`"${name}" needs at least ${minSize} bytes, but ${size} are bound`);
    words.push(buffer.address + offset, size);
  }
  const { entry, program } = pipeline;
  const count = x * y * z;
  return { op: "launch", program: program.address, entry, words, resultCount: 0, first: 0, count };
}
