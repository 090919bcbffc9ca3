// Every check.case of upstream Loom's corpus, on every target.

import assert from "node:assert/strict";
import { join, relative } from "node:path";
import { test } from "node:test";
import { assertCasesPass } from "../support/checks.mjs";
import { corpus, filesUnder, needsCorpus, readText } from "../support/files.mjs";
import { TARGETS, compile, runtimeFor } from "../support/run.mjs";

const config = { "memset_i8.element_capacity": 1024 };
const NEEDS_LINKING = join(corpus, "2026-06/authoring/linking/checks.loom");
const HEAVY = join(corpus, "2026-06/authoring/ffn_gate_up_swiglu_q6q8.loom");

/** The heavy case is too slow to interpret. This runs a few workgroups, each of which zeroes 16 values. */
async function sampleHeavyCase(t, target) {
  const [rows, groups, channels] = [31, 1184, 16];
  const runtime = await runtimeFor(target);
  const program = await runtime.load(await compile(readText(HEAVY), { target }));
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
  assert.equal(
    actual.findIndex((value, i) => value !== expected[i]),
    -1,
  );
  t.diagnostic(`ran ${sample.length} of ${rows * groups} workgroups; FULL_CORPUS=1 runs all`);
}

test("the corpus", needsCorpus, async (t) => {
  for (const path of filesUnder(corpus).filter((file) => /^check\.case/m.test(readText(file)))) {
    const skip = path === NEEDS_LINKING && "it needs several files linked";
    for (const target of TARGETS) {
      const isSampled = path === HEAVY && target === "vm:core" && process.env.FULL_CORPUS !== "1";
      await t.test(`${relative(corpus, path)} on ${target}`, { skip }, (subtest) =>
        isSampled ? sampleHeavyCase(subtest, target) : assertCasesPass(path, { target, config }),
      );
    }
  }
});
