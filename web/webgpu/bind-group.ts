// Bind groups: the ranges of buffers that fill a layout.

import { Buffer, type BufferState } from "./buffer.js";
import type { Core } from "./core.js";
import { checkMultiple, refuse } from "./errors.js";
import { toDictionary, toList, toOptionalUint64, toUint32, toUint64 } from "./idl.js";
import { BindGroupLayout, type GroupLayout } from "./layouts.js";
import { Handle, State, toLabel, toState } from "./object.js";
import type { Slot } from "./slots.js";

interface Entry {
  binding: number;
  buffer: BufferState;
  offset: number;
  size: number;
}

/** A range of a buffer in its place in a layout. */
export interface Bound extends Entry {
  visibility: number;
  layout: Required<GPUBufferBindingLayout>;
}

function toEntry(entry: GPUBindGroupEntry): Entry {
  const { binding, resource } = toDictionary("createBindGroup: an entry", entry);
  const whole = resource instanceof Buffer ? { buffer: resource } : (resource as GPUBufferBinding);
  const given = toDictionary<GPUBufferBinding>("createBindGroup: resource", whole);
  const buffer = toState("createBindGroup: resource.buffer", given.buffer, Buffer);
  const offset = toUint64("createBindGroup: resource.offset", given.offset ?? 0);
  const size = toOptionalUint64("createBindGroup: resource.size", given.size);
  const index = toUint32("createBindGroup: binding", binding);
  return { binding: index, buffer, offset, size: size ?? buffer.sizeFrom(offset) };
}

function checkOffset(core: Core, { binding, layout }: Bound, offset: number): void {
  const kind = layout.type === "uniform" ? "Uniform" : "Storage";
  const alignment = core.limits[`min${kind}BufferOffsetAlignment`];
  checkMultiple(`the offset of binding ${binding}`, offset, alignment);
}

function bind(core: Core, { binding, visibility, buffer: layout }: Slot, entry?: Entry): Bound {
  if (!entry) refuse(`binding ${binding} of the layout has no entry`);
  if (!layout) refuse(`binding ${binding} of the layout is not for a buffer`);
  const { buffer, offset, size } = entry;
  const bound = { binding, buffer, offset, size, visibility, layout };
  const isUniform = layout.type === "uniform";
  const subject = `the size of binding ${binding}`;
  buffer.checkUse(core, isUniform ? "UNIFORM" : "STORAGE", offset, size);
  checkOffset(core, bound, offset);
  const least = Math.max(layout.minBindingSize, 1);
  if (size < least) refuse(`${subject} must be at least ${least}, not ${size}`);
  core.checkLimit(subject, size, `max${isUniform ? "Uniform" : "Storage"}BufferBindingSize`);
  if (!isUniform) checkMultiple(subject, size, 4);
  return bound;
}

export class BindGroupState extends State {
  layout!: GroupLayout;
  /** In order of binding. */
  bounds!: Bound[];

  /** The ranges once the dynamic ones have moved. */
  shifted(offsets: number[]): Bound[] {
    const count = this.bounds.filter(({ layout }) => layout.hasDynamicOffset).length;
    if (offsets.length !== count)
      refuse(`${this.name} takes ${count} dynamic offsets, not ${offsets.length}`);
    let next = 0;
    return this.bounds.map((bound) => {
      if (!bound.layout.hasDynamicOffset) return bound;
      const shift = offsets[next++];
      const offset = bound.offset + shift;
      checkOffset(this.core, bound, shift);
      bound.buffer.checkRange(offset, bound.size);
      return { ...bound, offset };
    });
  }
}

export class BindGroup extends Handle<BindGroupState> implements GPUBindGroup {
  declare readonly __brand: "GPUBindGroup";

  static create(core: Core, descriptor: GPUBindGroupDescriptor): BindGroup {
    const given = toDictionary("createBindGroup: the descriptor", descriptor);
    const source = toState("createBindGroup: layout", given.layout, BindGroupLayout);
    const entries = toList("createBindGroup: entries", given.entries).map(toEntry);
    const state = new BindGroupState(core, "bind group", toLabel(given));
    state.create("createBindGroup", () => {
      source.checkUsable(core);
      const layout = (state.layout = source.layout);
      const byBinding = new Map<number, Entry>();
      for (const entry of entries) {
        const { binding } = entry;
        const hint = layout.owner ? ', since layout "auto" has only what the entry point uses' : "";
        if (!layout.find(binding)) refuse(`${source.name} has no binding ${binding}${hint}`);
        if (byBinding.has(binding)) refuse(`binding ${binding} is listed twice`);
        byBinding.set(binding, entry);
      }
      state.bounds = layout.slots.map((slot) => bind(core, slot, byBinding.get(slot.binding)));
    });
    return new BindGroup(state);
  }
}
