// Bind group layouts and pipeline layouts, whether the user writes them or a shader implies them.

import type { Core } from "./core.js";
import { checkMultiple, refuse } from "./errors.js";
import { toDictionary, toList, toUint32 } from "./idl.js";
import { Handle, State, toLabel, toState } from "./object.js";
import { type Slot, checkSlot, checkSlotCounts, toSlot } from "./slots.js";

export class GroupLayout {
  /** In order of binding. */
  readonly slots: Slot[];
  /** Equal for layouts that may stand in for one another. */
  readonly key: string;

  /** An automatic layout has the number of its pipeline as `owner`, and fits no other. */
  constructor(
    core: Core,
    slots: Slot[],
    readonly owner = 0,
  ) {
    this.slots = slots.sort((a, b) => a.binding - b.binding);
    this.key = JSON.stringify([owner, slots]);
    slots.forEach((slot, i) => {
      if (slot.binding === slots[i - 1]?.binding) refuse(`binding ${slot.binding} is listed twice`);
      checkSlot(core, slot);
    });
    checkSlotCounts(core, slots);
  }

  find(binding: number): Slot | undefined {
    return this.slots.find((slot) => slot.binding === binding);
  }
}

/** By group. A group without entries needs no bind group, and is left out. */
export type Groups = (GroupLayout | undefined)[];

export function joinGroups(core: Core, groups: Groups): Groups {
  core.checkLimit("the number of groups", groups.length, "maxBindGroups");
  const slots = groups.flatMap((group) => group?.slots ?? []);
  checkSlotCounts(core, slots);
  return groups.map((group) => (group?.slots.length ? group : undefined));
}

export class BindGroupLayoutState extends State {
  layout!: GroupLayout;

  constructor(core: Core, label: string) {
    super(core, "bind group layout", label);
  }
}

export class BindGroupLayout extends Handle<BindGroupLayoutState> implements GPUBindGroupLayout {
  declare readonly __brand: "GPUBindGroupLayout";

  static create(core: Core, descriptor: GPUBindGroupLayoutDescriptor): BindGroupLayout {
    const given = toDictionary("createBindGroupLayout: the descriptor", descriptor);
    const slots = toList("createBindGroupLayout: entries", given.entries).map(toSlot);
    const state = new BindGroupLayoutState(core, toLabel(given));
    state.create("createBindGroupLayout", () => void (state.layout = new GroupLayout(core, slots)));
    return new BindGroupLayout(state);
  }
}

export class PipelineLayoutState extends State {
  groups!: Groups;
  immediateSize!: number;
}

export class PipelineLayout extends Handle<PipelineLayoutState> implements GPUPipelineLayout {
  declare readonly __brand: "GPUPipelineLayout";

  static create(core: Core, descriptor: GPUPipelineLayoutDescriptor): PipelineLayout {
    const call = "createPipelineLayout";
    const given = toDictionary(`${call}: the descriptor`, descriptor);
    const parts = toList(`${call}: bindGroupLayouts`, given.bindGroupLayouts).map((part) =>
      part === null || part === undefined
        ? undefined
        : toState(`${call}: a layout`, part, BindGroupLayout),
    );
    const immediateSize = toUint32(`${call}: immediateSize`, given.immediateSize ?? 0);
    const state = new PipelineLayoutState(core, "pipeline layout", toLabel(given));
    state.create(call, () => {
      checkMultiple("immediateSize", immediateSize, 4);
      core.checkLimit("immediateSize", immediateSize, "maxImmediateSize");
      state.immediateSize = immediateSize;
      const groups = parts.map((part) => {
        part?.checkUsable(core);
        if (part?.layout.owner) refuse(`${part.name} comes from a pipeline with layout "auto"`);
        return part?.layout;
      });
      state.groups = joinGroups(core, groups);
    });
    return new PipelineLayout(state);
  }
}
