// Random WGSL gives the same bytes on every target as its own text does on Dawn.
// RANDOM_SEED is the first seed, and RANDOM_COUNT how many to try.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { RUNNERS } from "../wgsl/runners.mjs";
import { root } from "../support/files.mjs";
import { generateShader } from "./wgsl/shader.mjs";
import { scalarsOf } from "./wgsl/types.mjs";

const first = Number(process.env.RANDOM_SEED ?? 1);

/** A device may lose the sign of a zero. */
function withPlainZeros(words, type) {
  for (const { kind, offset } of scalarsOf(type))
    if (kind === "f32" && words[offset / 4] === 2 ** 31) words[offset / 4] = 0;
  return words;
}

async function findProblem(shader, runners) {
  const expected = await RUNNERS["vm:core"](shader);
  for (const runner of runners) {
    const actual = await RUNNERS[runner](shader).catch(({ message }) => ({ message }));
    if (actual.message) return `${runner}: ${actual.message}`;
    for (const [name, type] of Object.entries(shader.types)) {
      const [ours, theirs] = [expected, actual].map((all) => withPlainZeros(all[name], type));
      const at = ours.findIndex((word, i) => word !== theirs[i]);
      if (at >= 0) return `${runner}: word ${at} of ${name} is ${theirs[at]}, not ${ours[at]}`;
    }
  }
}

const FAMILIES = {
  cpu: [60, ["wasm:simd128"]],
  gpu: [5, ["source on Dawn", "drop-in on Dawn", "spirv:webgpu", "spirv:vulkan1.3+bda"]],
  llvm: [1, ["llvm:host", "llvm:nvptx"]],
};

for (const [family, [usual, runners]] of Object.entries(FAMILIES)) {
  const count = Number(process.env.RANDOM_COUNT ?? (process.env.RANDOM_SEED ? 1 : usual));
  test(`${count} random shaders from seed ${first} agree with vm:core: ${family}`, async () => {
    const reports = [];
    for (let seed = first; seed < first + count; seed++) {
      const shader = generateShader(seed);
      const problem = await findProblem(shader, runners).catch(({ message }) => message);
      if (!problem) continue;
      const path = join(root, `build/random/seed-${seed}.wgsl`);
      mkdirSync(join(path, ".."), { recursive: true });
      writeFileSync(path, shader.source);
      reports.push(`seed ${seed}, ${problem}\nThe shader is in ${path}`);
    }
    assert.ok(reports.length === 0, reports.join("\n\n"));
  });
}
