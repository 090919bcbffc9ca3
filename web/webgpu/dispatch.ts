// Checks what is bound against a pipeline, and makes the steps of a dispatch.

import type { Launch, Move } from "../runtime/cpu/protocol.js";
import type { BindGroupState, Bound } from "./bind-group.js";
import type { BufferState } from "./buffer.js";
import { refuse } from "./errors.js";
import type { Immediates } from "./immediates.js";
import type { PipelineState, Variable } from "./pipeline.js";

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

/** Its address and length. */
function rangeFor(variable: Variable, placed: Bindings["placed"]): [number, number] {
  const { name, group, binding, minSize } = variable;
  const { buffer, offset, size } = placed[group]!.bounds.find((b) => b.binding === binding)!;
  if (size < minSize) refuse(`"${name}" needs at least ${minSize} bytes, but ${size} are bound`);
  return [buffer.address + offset, size];
}

/** What a pass has set. */
export interface Bindings {
  pipeline?: PipelineState;
  placed: (Placed | undefined)[];
  immediates: Immediates;
}

/** Where the workgroup counts are. */
export interface Indirect {
  buffer: BufferState;
  offset: number;
}

export function dispatchSteps(
  { pipeline, placed, immediates }: Bindings,
  grid: number[] | Indirect,
): (Launch | Move)[] {
  if (!pipeline) refuse("no pipeline is set");
  const { core, entry, program, mostWorkgroups: total } = pipeline;
  const [counts, source] = Array.isArray(grid) ? [grid] : [[0, 0, 0], grid];
  const count = counts[0] * counts[1] * counts[2];
  if (count > total)
    refuse(`with over ${total} workgroups, the shader's flat index would overflow`);
  checkHazards(boundFor(pipeline, placed), source?.buffer);
  const words = [...counts, 0];
  const steps: (Launch | Move)[] = [];
  for (const variable of pipeline.variables) {
    if (variable.space === "immediate") {
      const address = core.machine.immediateAddress;
      steps.push({ op: "write", address, bytes: immediates.take(pipeline.immediateWords) });
      words.push(address, variable.minSize);
    } else words.push(...rangeFor(variable, placed));
  }
  const launch: Launch = {
    op: "launch",
    program: program.address,
    entry,
    words,
    resultCount: 0,
    first: 0,
    count,
  };
  if (source) {
    const most = core.limits.maxComputeWorkgroupsPerDimension;
    launch.indirect = { address: source.buffer.address + source.offset, most, total };
  }
  steps.push(launch);
  return steps;
}
