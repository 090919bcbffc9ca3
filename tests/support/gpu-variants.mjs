// The ways in which tests compile for a GPU.

import { profileFromWebGpu } from "loomc";
import { VULKAN, WEBGPU, fullProfile } from "../targets/spirv/profiles.mjs";
import { gpu } from "./gpu.mjs";

const adapter = await gpu.requestAdapter();

/** The size of the test device's subgroups, which follows the processor's vectors. */
export const { subgroupMinSize: subgroupSize } = adapter.info;

const limits = { subgroupSize, maxPushConstantBytes: 128 };

/** Compile options by name. Those that end in "-device" use all that the test device has. */
export const GPU_VARIANTS = {
  // Without even an empty profile, runChecks would take the device's.
  wgsl: { target: "wgsl:webgpu", profile: {} },
  "wgsl-device": { target: "wgsl:webgpu", profile: profileFromWebGpu(adapter) },
  spirv: { target: WEBGPU },
  "spirv-device": { target: WEBGPU, profile: fullProfile(WEBGPU, limits) },
  vulkan: { target: VULKAN },
  "vulkan-device": { target: VULKAN, profile: fullProfile(VULKAN, limits) },
};

export const hasDoubles = (variant) => variant === "vulkan-device";
