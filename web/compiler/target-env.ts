// Questions about what a SPIR-V module for a profile may use. The compiler has worked out the lists.

import type { CooperativeMatrixRow, CooperativeVectorRow, DeviceType } from "./profile.js";
import { type SavedProfile, type SpirvVersion, VENDORS } from "./profile.js";

/** SPIR-V's numbers for the capabilities that a profile can allow. */
export const CAPABILITIES = {
  Matrix: 0,
  Shader: 1,
  Float16: 9,
  Float64: 10,
  Int64: 11,
  Int64Atomics: 12,
  Int16: 22,
  Int8: 39,
  GroupNonUniform: 61,
  GroupNonUniformVote: 62,
  GroupNonUniformArithmetic: 63,
  GroupNonUniformBallot: 64,
  GroupNonUniformShuffle: 65,
  GroupNonUniformShuffleRelative: 66,
  GroupNonUniformClustered: 67,
  StorageBuffer16BitAccess: 4433,
  StorageBuffer8BitAccess: 4448,
  DenormPreserve: 4464,
  SignedZeroInfNanPreserve: 4466,
  RoundingModeRTE: 4467,
  BFloat16TypeKHR: 5116,
  BFloat16DotProductKHR: 5117,
  BFloat16CooperativeMatrixKHR: 5118,
  VulkanMemoryModel: 5345,
  VulkanMemoryModelDeviceScope: 5346,
  PhysicalStorageBufferAddresses: 5347,
  CooperativeVectorNV: 5394,
  CooperativeVectorTrainingNV: 5435,
  DotProductInputAll: 6016,
  DotProductInput4x8Bit: 6017,
  DotProductInput4x8BitPacked: 6018,
  DotProduct: 6019,
  CooperativeMatrixKHR: 6022,
  FMAKHR: 6030,
  AtomicFloat32AddEXT: 6033,
  AtomicFloat64AddEXT: 6034,
  AtomicFloat16AddEXT: 6095,
} as const;

/** A capability by its name or number, or an extension. */
export type Requirement = keyof typeof CAPABILITIES | number | `SPV_${string}`;

export interface Grants {
  extensions: string[];
  capabilities: number[];
  opcodes: number[];
  storageClasses: number[];
  decorations: number[];
}

/** What follows from a profile's facts. */
export interface ProfileSummary {
  /** The profile's cap, or else `minimumVersion`. */
  version: SpirvVersion;
  /** The least that the features need. */
  minimumVersion: SpirvVersion;
  addressingModel: number;
  memoryModel: number;
  /** What the features bring. */
  declared: Grants;
  /** The same, and what the version or another capability implies. */
  allowed: Grants;
  /** The usable rows, built-in ones included, and those that were taken away. */
  cooperativeMatrixRows: Required<CooperativeMatrixRow>[];
  cooperativeVectorRows: Required<CooperativeVectorRow>[];
}

export interface TargetEnv extends ProfileSummary {
  /** A name as WebGPU has it, such as `nvidia`, if the vendor is a known one. */
  vendor?: string;
  vendorId?: number;
  deviceId?: number;
  deviceType?: DeviceType;
  resourceLimits: SavedProfile["limits"];
  allows(requirement: Requirement): boolean;
  firstAllowed<Choice extends Requirement>(choices: readonly Choice[]): Choice | undefined;
}

export function targetEnvOf(
  { environment, limits }: SavedProfile,
  summary: ProfileSummary,
): TargetEnv {
  const { vendorId, deviceId, deviceType } = environment;
  const allowed = new Set<unknown>([
    ...summary.allowed.capabilities,
    ...summary.allowed.extensions,
  ]);
  const allows = (requirement: Requirement): boolean =>
    allowed.has(CAPABILITIES[requirement as keyof typeof CAPABILITIES] ?? requirement);
  return {
    ...summary,
    vendor: Object.keys(VENDORS).find((name) => VENDORS[name] === vendorId),
    vendorId,
    deviceId,
    deviceType,
    resourceLimits: limits,
    allows,
    firstAllowed: (choices) => choices.find(allows),
  };
}
