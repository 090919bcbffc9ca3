// What the adapter offers, and what a device gets of it.

import { operationError, toDictionary, toUint64 } from "./idl.js";

export const FEATURES = ["core-features-and-limits", "shader-f16", "subgroups", "timestamp-query"];

/** WebGPU's default, and the adapter's value where that is better. */
const LIMITS = {
  maxBindGroups: [4, 8],
  maxBindingsPerBindGroup: [1000],
  maxDynamicUniformBuffersPerPipelineLayout: [8, 16],
  maxDynamicStorageBuffersPerPipelineLayout: [4, 16],
  maxStorageBuffersPerShaderStage: [8, 64],
  maxUniformBuffersPerShaderStage: [12, 64],
  maxUniformBufferBindingSize: [1 << 16, 1 << 30],
  maxStorageBufferBindingSize: [1 << 27, 1 << 30],
  minUniformBufferOffsetAlignment: [256, 32],
  minStorageBufferOffsetAlignment: [256, 32],
  maxBufferSize: [1 << 28, 1 << 30],
  maxComputeWorkgroupStorageSize: [1 << 14, 1 << 16],
  maxComputeInvocationsPerWorkgroup: [256, 1024],
  maxComputeWorkgroupSizeX: [256, 1024],
  maxComputeWorkgroupSizeY: [256, 1024],
  maxComputeWorkgroupSizeZ: [64],
  maxComputeWorkgroupsPerDimension: [65535],
  maxImmediateSize: [64],
  // No adapter may report less than these, and layouts are checked against some.
  maxBindGroupsPlusVertexBuffers: [24],
  maxTextureDimension1D: [8192],
  maxTextureDimension2D: [8192],
  maxTextureDimension3D: [2048],
  maxTextureArrayLayers: [256],
  maxSampledTexturesPerShaderStage: [16],
  maxSamplersPerShaderStage: [16],
  maxStorageBuffersInVertexStage: [8, 64],
  maxStorageBuffersInFragmentStage: [8, 64],
  maxStorageTexturesPerShaderStage: [4],
  maxStorageTexturesInVertexStage: [4],
  maxStorageTexturesInFragmentStage: [4],
  maxVertexBuffers: [8],
  maxVertexAttributes: [16],
  maxVertexBufferArrayStride: [2048],
  maxInterStageShaderVariables: [16],
  maxColorAttachments: [8],
  maxColorAttachmentBytesPerSample: [32],
} satisfies Partial<Record<keyof GPUSupportedLimits, number[]>>;

export type LimitName = keyof typeof LIMITS;
export type Limits = Record<LimitName, number>;

function column(position: number): Limits {
  const rows = Object.entries(LIMITS).map(([name, row]) => [name, row.at(position)]);
  return Object.fromEntries(rows) as Limits;
}

export const ADAPTER_LIMITS = column(-1);

/** A device gets the better of the default and what it asks for. */
export function grantLimits(required: GPUDeviceDescriptor["requiredLimits"]): Limits {
  const limits = column(0);
  for (const [key, given] of Object.entries(toDictionary("requiredLimits", required))) {
    if (given === undefined) continue;
    const value = toUint64(`requiredLimits.${key}`, given);
    if (!Object.hasOwn(LIMITS, key)) throw operationError(`the adapter has no limit ${key}`);
    const name = key as LimitName;
    const isAlignment = name.startsWith("min");
    const best = ADAPTER_LIMITS[name];
    if (isAlignment && (value >= 2 ** 32 || value & (value - 1)))
      throw operationError(`${name} must be a power of two below 2^32, not ${value}`);
    if (isAlignment ? value < best : value > best)
      throw operationError(`${name} of ${value} is beyond the adapter's ${best}`);
    limits[name] = (isAlignment ? Math.min : Math.max)(limits[name], value);
  }
  const storageBuffers = Math.max(
    limits.maxStorageBuffersPerShaderStage,
    limits.maxStorageBuffersInVertexStage,
    limits.maxStorageBuffersInFragmentStage,
  );
  limits.maxStorageBuffersPerShaderStage = storageBuffers;
  limits.maxStorageBuffersInVertexStage = limits.maxStorageBuffersInFragmentStage = storageBuffers;
  return limits;
}

export class SupportedLimits {
  readonly #limits: Limits;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  static {
    for (const name of Object.keys(LIMITS) as LimitName[])
      Object.defineProperty(this.prototype, name, {
        get(this: SupportedLimits): number {
          return this.#limits[name];
        },
        configurable: true,
      });
  }
}

/** A set that its user cannot change. */
export class NameSet implements ReadonlySet<string> {
  readonly #names: Set<string>;

  constructor(names: Iterable<string>) {
    this.#names = new Set(names);
  }

  get size(): number {
    return this.#names.size;
  }

  has(name: string): boolean {
    return this.#names.has(name);
  }

  forEach(visit: (name: string, key: string, set: this) => void, self?: unknown): void {
    for (const name of this.#names) visit.call(self, name, name, this);
  }

  entries(): SetIterator<[string, string]> {
    return this.#names.entries();
  }

  keys(): SetIterator<string> {
    return this.#names.keys();
  }

  values(): SetIterator<string> {
    return this.#names.values();
  }

  [Symbol.iterator](): SetIterator<string> {
    return this.#names.values();
  }
}
