// Answers check.requires and check.skip_if from the profile of the target.

import type { CheckDef, CheckOp } from "../compiler/checks.js";
import type { SavedProfile } from "../compiler/profile.js";
import type { TargetEnv } from "../compiler/target-env.js";
import { opsIn, optionsOf } from "./attributes.js";
import { type Verdict, verdictAt } from "./verdict.js";

export interface Facts {
  profile: SavedProfile;
  targetEnv: TargetEnv;
}

/** So that Vulkan's `shader_shared_float32_atomics` is a profile's `workgroupFloat32Atomics`. */
function plainName(feature: string): string {
  return feature
    .toLowerCase()
    .replace(/^shader|_|khr$/g, "")
    .replace(/^bufferdeviceaddress$/, "physicalstoragebuffer")
    .replace(/^vulkanmemorymodel$/, "vulkanshader")
    .replace(/^buffer/, "storagebuffer")
    .replace(/^shared/, "workgroup");
}

/** By provider: the option that it reads, and its answer. No target here is an AMD GPU. */
const PROVIDERS = new Map<string, [key: string, holds: (name: string, facts: Facts) => boolean]>([
  [
    "hal.vulkan.feature",
    [
      "feature",
      (name, { profile }) =>
        Object.entries(profile.features).some(
          ([feature, isThere]) => isThere && plainName(feature) === plainName(name),
        ),
    ],
  ],
  [
    "hal.spirv.cooperative_matrix",
    [
      "row",
      (name, { targetEnv }) =>
        targetEnv.cooperativeMatrixRows.some((row) => row.available && row.name === name),
    ],
  ],
  ["hal.amdgpu.target", ["target", () => false]],
]);

export function isCondition({ op }: CheckOp): boolean {
  return op === "check.requires" || op === "check.skip_if";
}

/** Undefined if the check is to run. What an unknown provider is asked never holds. */
export function skipVerdict(def: CheckDef, facts?: Facts): Verdict | undefined {
  for (const op of opsIn(def).filter(isCondition)) {
    const { provider, reason } = op.attributes as Record<string, string | undefined>;
    const [key, holds] = PROVIDERS.get(provider!) ?? [];
    const name = key && optionsOf(op)[key];
    const isNamed = typeof name === "string";
    const isRequired = op.op === "check.requires";
    if (isRequired === (isNamed && holds!(name, facts!))) continue;
    const subject = `${provider}${isNamed ? ` ${name}` : ""}${key ? "" : ", which is unknown"}`;
    return verdictAt(op, "skipped", reason ?? `${isRequired ? "requires" : "has"} ${subject}`);
  }
  return undefined;
}
