// Compute pipelines. Compiling starts within the call, and only its result waits for the timeline.

import type { ShaderDescription, ShaderEntry } from "../compiler/shader.js";
import type { Artifact, Entry, Parameter } from "../runtime/artifact.js";
import { ShaderStage } from "./constants.js";
import type { Core } from "./core.js";
import { PipelineError, Refusal, refuse } from "./errors.js";
import { toDictionary, toText, toUint32, wrongType } from "./idl.js";
import { requiredWords } from "./immediates.js";
import { BindGroupLayout, BindGroupLayoutState, GroupLayout, type Groups } from "./layouts.js";
import { PipelineLayout, type PipelineLayoutState, joinGroups } from "./layouts.js";
import type { Allocation } from "./machine.js";
import { Handle, State, stateOf, toLabel, toState } from "./object.js";
import { compileOptionsOf } from "./options.js";
import { ShaderModule, type ShaderModuleState, renderErrors } from "./shader-module.js";
import type { Slot } from "./slots.js";

/** A buffer that an entry point uses. */
export type Variable = Required<Omit<Parameter, "lanes" | "globalBytes">>;

interface Stage {
  module: ShaderModuleState;
  entryPoint?: string;
  constants: Map<string, number>;
}

interface Compiled {
  artifact: Artifact;
  /** A bit for each word of immediate data that a pass must set. */
  immediateWords: number;
  mostWorkgroups: number;
}

let pipelineCount = 0;

function toStage(call: string, stage: GPUProgrammableStage | undefined): Stage {
  const { module, entryPoint, constants: given } = toDictionary(`${call}: compute`, stage);
  const constants = new Map<string, number>();
  for (const [key, value] of Object.entries(toDictionary(`${call}: constants`, given))) {
    if (!Number.isFinite(+value!)) throw wrongType(`${call}: "${key}"`, "a finite number", value);
    constants.set(key, +value!);
  }
  return {
    module: toState(`${call}: compute.module`, module, ShaderModule),
    entryPoint: entryPoint === undefined ? undefined : toText("entryPoint", entryPoint),
    constants,
  };
}

function chooseEntry({ module, entryPoint }: Stage, { entries }: ShaderDescription): ShaderEntry {
  const all = entries.filter(({ stage }) => stage === "compute");
  const fitting = all.filter(({ name }) => name === (entryPoint ?? name));
  if (fitting.length === 1) return fitting[0];
  const wanted = entryPoint === undefined ? "exactly one" : `"${entryPoint}" as a`;
  const found = all.map(({ name }) => name).join(", ") || "none";
  return refuse(`${module.name} must have ${wanted} compute entry point, but it has ${found}`);
}

function checkWorkgroup(core: Core, { workgroupSize, workgroupBytes = 0 }: Entry): void {
  const [x, y, z] = workgroupSize!;
  core.checkLimit("the workgroup's size in x", x, "maxComputeWorkgroupSizeX");
  core.checkLimit("the workgroup's size in y", y, "maxComputeWorkgroupSizeY");
  core.checkLimit("the workgroup's size in z", z, "maxComputeWorkgroupSizeZ");
  core.checkLimit("the workgroup's size", x * y * z, "maxComputeInvocationsPerWorkgroup");
  core.checkLimit("the workgroup's memory", workgroupBytes, "maxComputeWorkgroupStorageSize");
}

/** A flat index must fit a `u32`. */
function mostWorkgroups({ builtins }: ShaderEntry, { workgroupSize }: Entry): number {
  const most = 2 ** 32 - 1;
  if (builtins.includes("global_invocation_index"))
    return Math.floor(most / workgroupSize!.reduce((a, b) => a * b));
  return builtins.includes("workgroup_index") ? most : Infinity;
}

async function compile(core: Core, stage: Stage): Promise<Compiled> {
  const { module, constants } = stage;
  module.checkUsable(core);
  const shader = await module.describe();
  const entry = chooseEntry(stage, shader);
  const keys = new Set(shader.overrides.map(({ name, id }) => `${id ?? name}`));
  for (const key of constants.keys())
    if (!keys.has(key))
      refuse(`${module.name} has no override "${key}" (it has ${[...keys].join(", ") || "none"})`);
  const { compiler, settings } = core.equipment;
  const config = Object.fromEntries(constants);
  const options = { ...module.options, ...compileOptionsOf(settings), entry: entry.name, config };
  const { artifact, diagnostics } = await compiler.compile(module.code, options);
  if (!artifact) refuse(renderErrors(diagnostics));
  const [kernel] = artifact.reflection.entries;
  checkWorkgroup(core, kernel);
  const data = entry.resources.map((i) => shader.resources[i]).find((r) => r.kind === "immediate");
  core.checkLimit("the size of the immediate data", data?.minSize ?? 0, "maxImmediateSize");
  const immediateWords = data ? requiredWords(data.type, shader.structs) : 0;
  return { artifact, immediateWords, mostWorkgroups: mostWorkgroups(entry, kernel) };
}

function bindingType({ space, access }: Variable): GPUBufferBindingType {
  if (space === "uniform") return space;
  return access === "read" ? "read-only-storage" : "storage";
}

function deriveGroups(core: Core, variables: Variable[], owner: number): Groups {
  const groups: Slot[][] = [];
  for (const variable of variables.filter(({ space }) => space !== "immediate")) {
    const { group, binding, minSize: minBindingSize } = variable;
    core.checkLimit("the number of groups", group + 1, "maxBindGroups");
    const buffer = { type: bindingType(variable), hasDynamicOffset: false, minBindingSize };
    (groups[group] ??= []).push({ binding, visibility: ShaderStage.COMPUTE, buffer });
  }
  const layouts = Array.from(groups, (slots) => slots && new GroupLayout(core, slots, owner));
  return joinGroups(core, layouts);
}

function checkFit(layout: PipelineLayoutState, variable: Variable): void {
  const { name, group, binding, minSize } = variable;
  if (variable.space === "immediate") {
    if (minSize <= layout.immediateSize) return;
    refuse(`"${name}" needs ${layout.name} to have an immediateSize of at least ${minSize}`);
  }
  const slot = layout.groups[group]?.find(binding);
  const type = bindingType(variable);
  const needs = `"${name}" needs @group(${group}) @binding(${binding}) of ${layout.name} to`;
  if (!slot) refuse(`${needs} exist`);
  if (!(slot.visibility & ShaderStage.COMPUTE)) refuse(`${needs} be visible to COMPUTE`);
  if (slot.buffer?.type !== type) refuse(`${needs} be a buffer of type "${type}"`);
  if ((slot.buffer.minBindingSize || minSize) < minSize)
    refuse(`${needs} have a minBindingSize of 0, or of at least ${minSize}`);
}

export class PipelineState extends State {
  groups!: Groups;
  entry!: string;
  /** In the order of the kernel's arguments. */
  variables!: Variable[];
  program!: Allocation;
  immediateWords!: number;
  mostWorkgroups!: number;
  /** The number that its automatic layouts carry, or 0. */
  owner = 0;
}

/** The work that both kinds of call share. */
class Build {
  readonly state: PipelineState;
  readonly compiled: Promise<Compiled>;
  readonly #layout?: PipelineLayoutState;

  constructor(core: Core, call: string, descriptor: GPUComputePipelineDescriptor) {
    const given = toDictionary(`${call}: the descriptor`, descriptor);
    const stage = toStage(call, given.compute);
    if (given.layout !== "auto")
      this.#layout = toState(`${call}: a layout other than "auto"`, given.layout, PipelineLayout);
    this.state = new PipelineState(core, "pipeline", toLabel(given));
    this.compiled = compile(core, stage);
    // The step that reports a failure may come later, or never if the device is lost.
    this.compiled.catch(() => {});
  }

  /** A step of the timeline. */
  async finish(): Promise<void> {
    const { state } = this;
    const { core } = state;
    const layout = this.#layout;
    const { artifact, ...demands } = await this.compiled;
    Object.assign(state, demands);
    const [entry] = artifact.reflection.entries;
    state.entry = entry.name;
    state.variables = entry.arguments as Variable[];
    if (layout) {
      layout.checkUsable(core);
      for (const variable of state.variables) checkFit(layout, variable);
    } else state.owner = ++pipelineCount;
    state.groups = layout?.groups ?? deriveGroups(core, state.variables, state.owner);
    const { inspector, machine } = core.equipment;
    state.program = await (inspector?.load(artifact) ?? machine.load(artifact, core.crash));
  }
}

export class ComputePipeline extends Handle<PipelineState> implements GPUComputePipeline {
  declare readonly __brand: "GPUComputePipeline";

  static create(core: Core, descriptor: GPUComputePipelineDescriptor): ComputePipeline {
    const call = "createComputePipeline";
    const build = new Build(core, call, descriptor);
    build.state.create(call, () => build.finish());
    return new ComputePipeline(build.state);
  }

  /** Joins the timeline only when the code is ready, so that other work goes on meanwhile. */
  static async createAsync(
    core: Core,
    descriptor: GPUComputePipelineDescriptor,
  ): Promise<ComputePipeline> {
    const call = "createComputePipelineAsync";
    const build = new Build(core, call, descriptor);
    try {
      await build.compiled;
      await new Promise((resolve, reject) =>
        core.perform(call, () => build.finish().then(resolve), reject),
      );
    } catch (thrown) {
      const { filter, message } = Refusal.from(thrown);
      const reason = filter === "validation" ? filter : "internal";
      if (!core.isLost) throw new PipelineError(`${call}: ${message}`, { reason });
      build.state.problem = message;
    }
    return new ComputePipeline(build.state);
  }

  getBindGroupLayout(index: number): BindGroupLayout {
    const pipeline = stateOf(this);
    const { core } = pipeline;
    const group = toUint32("getBindGroupLayout: the index", index);
    const state = new BindGroupLayoutState(core, "");
    state.create("getBindGroupLayout", () => {
      pipeline.checkUsable(core);
      core.checkLimit("the number of groups", group + 1, "maxBindGroups");
      state.layout = pipeline.groups[group] ?? new GroupLayout(core, [], pipeline.owner);
    });
    return new BindGroupLayout(state);
  }
}
