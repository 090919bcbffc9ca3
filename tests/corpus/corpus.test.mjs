// Every check.case and check.scenario of upstream Loom's corpus, on every target.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { LLVM_VARIANTS } from "../targets/llvm/variants.mjs";
import { CORPUS_CONFIG, assertCasesPass, checkFile, hasCases } from "../support/checks.mjs";
import { corpus, filesUnder, needsCorpus, readText, temporaryFolder } from "../support/files.mjs";
import { GPU_VARIANTS } from "../support/gpu-variants.mjs";
import { TARGETS, compile, runtimeFor } from "../support/run.mjs";

const NEEDS_LINKING = join(corpus, "2026-06/authoring/linking/checks.loom");
const LIBRARIES = ["root.loom", "providers.loom"];
const HEAVY = join(corpus, "2026-06/authoring/ffn_gate_up_swiglu_q6q8.loom");
const HAS_WIDE_ATOMIC = join(corpus, "2026-12/conformance/global_atomic_add_f32.loom");
const isFull = process.env.FULL_CORPUS === "1";

/** The driver takes many seconds to compile these, so only FULL_CORPUS=1 tries every GPU variant. */
const FEW_GPU_VARIANTS = {
  [HEAVY]: ["vulkan-device"],
  [join(corpus, "2026-12/kernel/workgroup/publication.loom")]: ["wgsl-device", "vulkan"],
  [join(corpus, "2026-12/authoring/wide_vector_conversion.loom")]: ["spirv-device", "vulkan"],
};

/** The heavy case is too slow but as wasm. This runs a few workgroups, each of which zeroes 16 values. */
async function sampleHeavyCase(t, options) {
  const [rows, groups, channels] = [31, 1184, 16];
  const runtime = await runtimeFor(options.target);
  const program = await runtime.load(await compile(readText(HEAVY), options));
  const expected = new Float32Array(rows * groups * channels).fill(1);
  const values = {
    q8_input: runtime.createBuffer(124992),
    gate_weight: runtime.createBuffer(55695360),
    up_weight: runtime.createBuffer(55695360),
    output: runtime.createBuffer(expected),
  };
  const sample = [0, 12345, rows * groups - 1];
  for (const first of sample) {
    await program.launch("ffn_gate_up_swiglu_q6q8", values, { range: { first, count: 1 } });
    const start = ((first % rows) * groups + Math.floor(first / rows)) * channels;
    expected.fill(0, start, start + channels);
  }
  const actual = await values.output.read(Float32Array);
  for (const buffer of Object.values(values)) buffer.destroy();
  assert.equal(
    actual.findIndex((value, i) => value !== expected[i]),
    -1,
  );
  t.diagnostic(`ran ${sample.length} of ${rows * groups} workgroups; FULL_CORPUS=1 runs all`);
}

/** Nothing can emulate a 64-bit atomic, so that case is refused. The file's others must pass. */
async function runWithoutWideAtomic(options) {
  await assert.rejects(checkFile(HAS_WIDE_ATOMIC, options), /a 64-bit atomic needs the feature/);
  const path = join(temporaryFolder(), "narrow.loom");
  writeFileSync(path, readText(HAS_WIDE_ATOMIC).replace(/^check\.case .*_i64_case[^}]*}/m, ""));
  await assertCasesPass(path, options);
}

function runFile(t, path, options) {
  const { target, profile } = options;
  if (path === HEAVY && target !== "wasm:simd128" && !isFull) return sampleHeavyCase(t, options);
  const hasWideAtomics =
    !/^(wgsl|spirv):/.test(target) || profile?.features?.storageBufferInt64Atomics;
  if (path === HAS_WIDE_ATOMIC && !hasWideAtomics) return runWithoutWideAtomic(options);
  const libraries = (path === NEEDS_LINKING ? LIBRARIES : []).map((filename) => ({
    source: readText(join(path, "..", filename)),
    filename,
  }));
  return assertCasesPass(path, { ...options, config: CORPUS_CONFIG, libraries });
}

/** The heavy case takes long through clang, and far too long on the simulated GPU. */
function llvmVariants(path) {
  if (path !== HEAVY) return Object.keys(LLVM_VARIANTS);
  return isFull ? ["host-embed", "host-ext"] : [];
}

test("the corpus", needsCorpus, async (t) => {
  for (const path of filesUnder(corpus).filter(hasCases)) {
    const gpus = (!isFull && FEW_GPU_VARIANTS[path]) || Object.keys(GPU_VARIANTS);
    for (const name of [...TARGETS, ...gpus, ...llvmVariants(path)]) {
      const options = GPU_VARIANTS[name] ?? LLVM_VARIANTS[name] ?? { target: name };
      await t.test(`${relative(corpus, path)} on ${name}`, (subtest) =>
        runFile(subtest, path, options),
      );
    }
  }
});
