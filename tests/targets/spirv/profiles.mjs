// The two flavours of SPIR-V, and facts that hold for lavapipe.

export const WEBGPU = "spirv:webgpu";
export const VULKAN = "spirv:vulkan1.3+bda";

const features = (names) => Object.fromEntries(names.split(/\s+/).map((name) => [name, true]));

export const HALVES = features("float16 storageBuffer16BitAccess");
export const NARROW_STORAGE = features("storageBuffer8BitAccess storageBuffer16BitAccess");
export const SUBGROUPS = features(
  "groupNonUniform groupNonUniformArithmetic groupNonUniformShuffle",
);
const VULKAN_ONLY = features(`int8 int16 float64 storageBufferInt64Atomics
  storageBufferFloat32AtomicAdd workgroupFloat32AtomicAdd float16And64RoundingRte
  float32RoundingRte float16SignedZeroInfNanPreserve float32SignedZeroInfNanPreserve
  float64SignedZeroInfNanPreserve`);

/** All that the flavour can use of a lavapipe with these limits. */
export function fullProfile(target, { subgroupSize, maxPushConstantBytes }) {
  const more = target === VULKAN ? { ...NARROW_STORAGE, ...VULKAN_ONLY } : {};
  const limits = { subgroupSize, maxPushConstantBytes };
  return { features: { ...HALVES, ...SUBGROUPS, ...more }, limits };
}
