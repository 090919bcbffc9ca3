// The profile of a live WebGPU adapter or device.

import { describe } from "../runtime/errors.js";
import { CompilerError } from "./errors.js";
import { type Feature, type Limit, type Profile, VENDORS } from "./profile.js";

interface AdapterInfo {
  vendor?: string;
  architecture?: string;
  description?: string;
  subgroupMinSize?: number;
  subgroupMaxSize?: number;
}

/** What is read of a `GPUAdapter` or a `GPUDevice`. */
export interface WebGpuSource {
  features: { has(name: string): boolean };
  limits: object;
  info?: AdapterInfo;
  adapterInfo?: AdapterInfo;
}

const FEATURES: Record<string, Feature[]> = {
  "shader-f16": ["float16", "storageBuffer16BitAccess"],
  subgroups: [
    "groupNonUniform",
    "groupNonUniformVote",
    "groupNonUniformBallot",
    "groupNonUniformArithmetic",
    "groupNonUniformShuffle",
    "groupNonUniformShuffleRelative",
    "subgroupExtendedTypes",
  ],
};

const LIMITS: Record<string, Limit[]> = {
  maxComputeWorkgroupSizeX: ["maxWorkgroupSizeX"],
  maxComputeWorkgroupSizeY: ["maxWorkgroupSizeY"],
  maxComputeWorkgroupSizeZ: ["maxWorkgroupSizeZ"],
  maxComputeInvocationsPerWorkgroup: ["maxFlatWorkgroupSize"],
  maxComputeWorkgroupStorageSize: ["maxWorkgroupStorageBytes"],
  maxComputeWorkgroupsPerDimension: [
    "maxWorkgroupCountX",
    "maxWorkgroupCountY",
    "maxWorkgroupCountZ",
  ],
  maxStorageBuffersPerShaderStage: ["maxStorageBuffers"],
  maxStorageBufferBindingSize: ["maxStorageBufferBytes"],
  minStorageBufferOffsetAlignment: ["storageBufferAlignment"],
  maxUniformBuffersPerShaderStage: ["maxUniformBuffers"],
  maxUniformBufferBindingSize: ["maxUniformBufferBytes"],
  minUniformBufferOffsetAlignment: ["uniformBufferAlignment"],
};

/** An adapter says what a device could have, and a device what it was asked for. */
export function profileFromWebGpu(source: WebGpuSource): Profile {
  if (typeof source?.features?.has !== "function" || !source.limits) {
    const message = `expected a GPUAdapter or a GPUDevice, not ${describe(source)}`;
    throw new CompilerError("COMPILER/OPTION", message);
  }
  const kind = "requestDevice" in source ? "GPUAdapter" : "GPUDevice";
  const info = source.info ?? source.adapterInfo ?? {};
  const provenance: Record<string, string> = {};
  const group = <Value>(
    facts: [name: string, value: Value | undefined, origin: string][],
  ): Record<string, Value> => {
    const known = facts.filter(([, value]) => value !== undefined);
    for (const [name, , origin] of known) provenance[name] = `${kind}:${origin}`;
    return Object.fromEntries(known.map(([name, value]) => [name, value!]));
  };
  const subgroupSize = (size?: number): number | undefined =>
    (source.features.has("subgroups") && size) || undefined;
  const [least, most] = [info.subgroupMinSize, info.subgroupMaxSize].map(subgroupSize);
  const { vendor = "", architecture, description } = info;
  return {
    version: 1,
    identifier: description || [vendor, architecture].filter(Boolean).join(" ") || kind,
    preset: "webgpu",
    features: group(
      Object.entries(FEATURES).flatMap(([key, names]) =>
        names.map((name): [string, boolean, string] => [name, source.features.has(key), key]),
      ),
    ),
    limits: group([
      ...Object.entries(LIMITS).flatMap(([key, names]) =>
        names.map((name): [string, number | undefined, string] => [
          name,
          (source.limits as Record<string, number>)[key],
          key,
        ]),
      ),
      ["subgroupSize", least === most ? least : undefined, "subgroupMinSize"],
      ["minSubgroupSize", least, "subgroupMinSize"],
      ["maxSubgroupSize", most, "subgroupMaxSize"],
    ]),
    environment: group([
      ["vendorId", Object.hasOwn(VENDORS, vendor) ? VENDORS[vendor] : undefined, "vendor"],
    ]),
    provenance,
  };
}
