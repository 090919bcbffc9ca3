// Every target gives the bytes that vm:core gives, on random kernels.
// RANDOM_SEED is the first seed, and RANDOM_COUNT how many to try.

import assert from "node:assert/strict";
import { test } from "node:test";
import { findFailure, planFor } from "./compare.mjs";
import { generate } from "./kernel.mjs";
import { report } from "./report.mjs";

const first = Number(process.env.RANDOM_SEED ?? 1);

test("a seed always gives the same kernel and data", () => {
  const [one, other] = [generate(first), generate(first)];
  assert.equal(one.source, other.source);
  assert.deepEqual(one.makeArguments(), other.makeArguments());
});

for (const [family, usual] of Object.entries({ cpu: 300, gpu: 21, llvm: 12 })) {
  const count = Number(process.env.RANDOM_COUNT ?? (process.env.RANDOM_SEED ? 1 : usual));
  test(`${count} random kernels from seed ${first} agree with vm:core: ${family}`, async () => {
    const reports = [];
    for (let seed = first; seed < first + count; seed++) {
      const { gpu, variants } = planFor(family, seed);
      const kernel = generate(seed, { gpu });
      const failure = await findFailure(kernel, variants);
      if (failure) reports.push(report(kernel, failure));
    }
    const advice = `To shrink one: node tests/random/reduce.mjs ${family} SEED`;
    assert.ok(reports.length === 0, [...reports, advice].join("\n\n"));
  });
}
