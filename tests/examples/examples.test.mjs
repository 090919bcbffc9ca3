// Each example passes its own checks, and agrees with plain JavaScript.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { basename } from "node:path";
import { test } from "node:test";
import { checkOutput } from "../../bench/measure.mjs";
import { workloads } from "../../bench/workloads.mjs";
import { assertCasesPass } from "../support/checks.mjs";
import { examples, readText, root } from "../support/files.mjs";
import { GPU_VARIANTS } from "../support/gpu-variants.mjs";
import { TARGETS, run } from "../support/run.mjs";
import { oracles } from "./oracles.mjs";

async function assertAgrees(path, name, { config, values, expected, tolerance }) {
  const result = await run(readText(path), name, values, { target: "wasm:simd128", config });
  for (const [buffer, wanted] of Object.entries(expected)) {
    const isWrong = (value, at) => !(Math.abs(result[buffer][at] - value) <= tolerance);
    assert.equal(wanted.findIndex(isWrong), -1, `the first wrong element of ${buffer}`);
  }
}

for (const path of examples) {
  const name = basename(path, ".loom");
  for (const target of TARGETS)
    test(`${name}: checks on ${target}`, () => assertCasesPass(path, { target }));
  for (const [variant, options] of Object.entries(GPU_VARIANTS))
    test(`${name}: checks on ${variant}`, () => assertCasesPass(path, options));

  test(`${name}: agrees with JavaScript`, async () => {
    const workload = workloads[name];
    if (!workload) return assertAgrees(path, name, oracles[name]());
    const data = workload.data();
    const values = { ...workload.scalars, ...data };
    const result = await run(readText(path), name, values, { target: "wasm:simd128" });
    const output = Object.keys(data).at(-1);
    assert.throws(() => {
      const untouched = data[output].slice();
      workload.baseline(data);
      checkOutput(workload, untouched, data[output]);
    }, /results are wrong/);
    checkOutput(workload, result[output], data[output]);
  });
}

test("the first-run example ends by itself, with checked results", () => {
  const output = execFileSync(process.execPath, ["examples/start.mjs"], {
    cwd: root,
    encoding: "utf8",
  });
  assert.match(output, /All \d+ results agree/);
});
