// Correct kernels raise no alarm, and give the results that they give without sanitizers.

import assert from "node:assert/strict";
import { basename, relative } from "node:path";
import { test } from "node:test";
import { findFailure } from "../random/loom/compare.mjs";
import { generate } from "../random/loom/kernel.mjs";
import { CORPUS_CONFIG, assertCasesPass, hasCases } from "../support/checks.mjs";
import { corpus, examples, filesUnder, needsCorpus } from "../support/files.mjs";
import { seeds } from "../support/numbers.mjs";
import { TARGETS } from "../support/run.mjs";

for (const target of TARGETS) {
  for (const path of examples.filter(hasCases))
    test(`${basename(path)} on ${target}`, () => assertCasesPass(path, { target, sanitize: true }));

  test(`the corpus on ${target}`, needsCorpus, async (t) => {
    // One needs libraries, and the other half a minute.
    const paths = filesUnder(corpus).filter(
      (path) => !/linking|ffn_gate_up_swiglu_q6q8/.test(path),
    );
    for (const path of paths.filter(hasCases))
      await t.test(relative(corpus, path), () =>
        assertCasesPass(path, { target, config: CORPUS_CONFIG, sanitize: true }),
      );
  });
}

test("random kernels", async () => {
  for (const seed of seeds(40)) {
    const kernel = generate(seed);
    if (kernel.strays) continue;
    const variants = TARGETS.map((target) => ({ target, sanitize: true }));
    assert.equal((await findFailure(kernel, variants))?.problem, undefined, `seed ${seed}`);
  }
});
