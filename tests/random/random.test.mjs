// Every target gives the bytes that vm:core gives, on random kernels.
// RANDOM_SEED is the first seed, and RANDOM_COUNT how many to try.

import assert from "node:assert/strict";
import { test } from "node:test";
import { findFailure } from "./compare.mjs";
import { generate } from "./kernel.mjs";
import { report } from "./report.mjs";

const first = Number(process.env.RANDOM_SEED ?? 1);
const count = Number(process.env.RANDOM_COUNT ?? (process.env.RANDOM_SEED ? 1 : 300));

test("a seed always gives the same kernel and data", () => {
  const [one, other] = [generate(first), generate(first)];
  assert.equal(one.source, other.source);
  assert.deepEqual(one.makeArguments(), other.makeArguments());
});

test(`${count} random kernels from seed ${first} agree with vm:core`, async () => {
  const reports = [];
  for (let seed = first; seed < first + count; seed++) {
    const kernel = generate(seed);
    const failure = await findFailure(kernel);
    if (failure) reports.push(report(kernel, failure));
  }
  const advice = "To shrink one: node tests/random/reduce.mjs SEED";
  assert.ok(reports.length === 0, [...reports, advice].join("\n\n"));
});
