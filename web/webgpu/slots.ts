// The entries of bind group layouts: reading them, and checking them alone and against the limits.
// Nothing can be bound to a sampler or texture entry, but a layout that has one is still valid.

import { ShaderStage } from "./constants.js";
import type { Core } from "./core.js";
import { refuse } from "./errors.js";
import { toDictionary, toEnum, toText, toUint32, toUint64 } from "./idl.js";
import type { LimitName } from "./limits.js";

export interface Slot {
  binding: number;
  visibility: number;
  buffer?: Required<GPUBufferBindingLayout>;
  sampler?: Required<GPUSamplerBindingLayout>;
  texture?: Required<GPUTextureBindingLayout>;
  storageTexture?: Required<GPUStorageTextureBindingLayout>;
  externalTexture?: object;
}

const KINDS = ["buffer", "sampler", "texture", "storageTexture", "externalTexture"] as const;
const BUFFER_TYPES = ["uniform", "storage", "read-only-storage"] as const;
const SAMPLER_TYPES = ["filtering", "non-filtering", "comparison"] as const;
const SAMPLE_TYPES = ["float", "unfilterable-float", "depth", "sint", "uint"] as const;
const ACCESSES = ["write-only", "read-only", "read-write"] as const;
const DIMENSIONS = ["1d", "2d", "2d-array", "cube", "cube-array", "3d"] as const;

const READ_WRITE_FORMAT = /^r32(uint|sint|float)$/;
const STORAGE_FORMAT = /^((r32|rg32|rgba16|rgba32)(uint|sint|float)|rgba8[us](norm|int))$/;

export function toSlot(entry: GPUBindGroupLayoutEntry): Slot {
  const given = toDictionary("a layout entry", entry);
  const { buffer, sampler, texture, storageTexture, externalTexture } = given;
  const slot: Slot = {
    binding: toUint32("binding", given.binding),
    visibility: toUint32("visibility", given.visibility),
  };
  if (buffer !== undefined) {
    const { type = "uniform", minBindingSize = 0, ...rest } = toDictionary("buffer", buffer);
    slot.buffer = {
      type: toEnum("buffer.type", type, BUFFER_TYPES),
      hasDynamicOffset: !!rest.hasDynamicOffset,
      minBindingSize: toUint64("buffer.minBindingSize", minBindingSize),
    };
  }
  if (sampler !== undefined)
    slot.sampler = { type: toEnum("sampler.type", sampler?.type ?? "filtering", SAMPLER_TYPES) };
  if (texture !== undefined)
    slot.texture = {
      sampleType: toEnum("texture.sampleType", texture?.sampleType ?? "float", SAMPLE_TYPES),
      viewDimension: toEnum("viewDimension", texture?.viewDimension ?? "2d", DIMENSIONS),
      multisampled: !!texture?.multisampled,
    };
  if (storageTexture !== undefined)
    slot.storageTexture = {
      access: toEnum("storageTexture.access", storageTexture?.access ?? "write-only", ACCESSES),
      format: toText("storageTexture.format", storageTexture?.format) as GPUTextureFormat,
      viewDimension: toEnum("viewDimension", storageTexture.viewDimension ?? "2d", DIMENSIONS),
    };
  if (externalTexture !== undefined) slot.externalTexture = {};
  return slot;
}

function problemOf(slot: Slot): string | undefined {
  const { visibility, buffer, texture, storageTexture } = slot;
  if (KINDS.filter((kind) => slot[kind]).length !== 1)
    return `must have exactly one of ${KINDS.join(", ")}`;
  if (visibility >= 2 * ShaderStage.COMPUTE) return "has a visibility that is no GPUShaderStage";
  const isWritable = storageTexture
    ? storageTexture.access !== "read-only"
    : buffer?.type === "storage";
  if (isWritable && visibility & ShaderStage.VERTEX) return "is writable in the vertex stage";
  if (texture?.multisampled && (texture.viewDimension !== "2d" || texture.sampleType === "float"))
    return 'is multisampled, so it must be "2d" and not "float"';
  if (!storageTexture) return undefined;
  const { access, format, viewDimension } = storageTexture;
  if (viewDimension.startsWith("cube")) return "is a storage texture, so it cannot be a cube";
  const formats = access === "read-write" ? READ_WRITE_FORMAT : STORAGE_FORMAT;
  return formats.test(format) ? undefined : `cannot be ${access} with the format ${format}`;
}

export function checkSlot(core: Core, slot: Slot): void {
  core.checkLimit("the number of bindings", slot.binding + 1, "maxBindingsPerBindGroup");
  const problem = problemOf(slot);
  if (problem) refuse(`binding ${slot.binding} ${problem}`);
}

/** How much of each limit on a stage an entry takes. */
function demandOf(slot: Slot): Partial<Record<LimitName, number>> {
  if (slot.buffer?.type === "uniform") return { maxUniformBuffersPerShaderStage: 1 };
  if (slot.buffer) return { maxStorageBuffersPerShaderStage: 1 };
  if (slot.sampler) return { maxSamplersPerShaderStage: 1 };
  if (slot.texture) return { maxSampledTexturesPerShaderStage: 1 };
  if (slot.storageTexture) return { maxStorageTexturesPerShaderStage: 1 };
  return {
    maxSampledTexturesPerShaderStage: 4,
    maxSamplersPerShaderStage: 1,
    maxUniformBuffersPerShaderStage: 1,
  };
}

export function checkSlotCounts(core: Core, slots: Slot[]): void {
  const dynamic = slots.filter(({ buffer }) => buffer?.hasDynamicOffset);
  const uniforms = dynamic.filter(({ buffer }) => buffer!.type === "uniform").length;
  const subject = "the number of bindings of one kind";
  core.checkLimit(subject, uniforms, "maxDynamicUniformBuffersPerPipelineLayout");
  core.checkLimit(subject, dynamic.length - uniforms, "maxDynamicStorageBuffersPerPipelineLayout");
  for (const stage of Object.values(ShaderStage)) {
    const totals: Record<string, number> = {};
    for (const slot of slots.filter(({ visibility }) => visibility & stage))
      for (const [name, count] of Object.entries(demandOf(slot)))
        core.checkLimit(subject, (totals[name] = (totals[name] ?? 0) + count), name as LimitName);
  }
}
