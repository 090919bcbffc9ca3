// Every target gives the bytes that vm:core gives, on random programs. sweep.mjs tries more of them.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as loom from "./loom/check.mjs";
import { generate } from "./loom/kernel.mjs";
import { USUAL_COUNTS } from "./targets.mjs";
import * as wgsl from "./wgsl/check.mjs";

test("a seed always gives the same kernel and data", () => {
  const [one, other] = [generate(1), generate(1)];
  assert.equal(one.source, other.source);
  assert.deepEqual(one.makeArguments(), other.makeArguments());
});

for (const [language, { check }] of Object.entries({ loom, wgsl })) {
  for (const [target, { [language]: count }] of Object.entries(USUAL_COUNTS)) {
    test(`${count} random ${language} programs agree with vm:core on ${target}`, async () => {
      const problems = [];
      for (let seed = 1; seed <= count; seed++) problems.push(await check(target, seed));
      assert.equal(problems.filter(Boolean).join("\n\n"), "");
    });
  }
}
