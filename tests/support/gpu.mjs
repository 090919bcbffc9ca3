// WebGPU for tests: Dawn on lavapipe.

import assert from "node:assert/strict";
import { useLavapipe } from "../../scripts/toolchain.mjs";

await useLavapipe();
const { create, globals } = await import("webgpu");
Object.assign(globalThis, globals);

/** Dawn frees its instance when this is collected. */
export const gpu = (globalThis.dawn = create([]));

/** A new device with these features. Its limits are WebGPU's defaults, or the adapter's `best`. */
export async function requestDevice({ features = [], best = false } = {}) {
  const adapter = await gpu.requestAdapter();
  assert.ok(adapter, "Dawn finds no adapter");
  const requiredLimits = {};
  if (best) for (const name in adapter.limits) requiredLimits[name] = adapter.limits[name];
  return adapter.requestDevice({ requiredFeatures: features, requiredLimits });
}
