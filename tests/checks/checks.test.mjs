// The check runner: what passes, what does not, and what it says.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runChecks } from "loomc";
import { assertCasesPass, checkFile } from "../support/checks.mjs";
import { readText } from "../support/files.mjs";
import { TARGETS, compiler, runtimeFor } from "../support/run.mjs";

const PASSING = "tests/checks/passing.loom";
const FAILING = "tests/checks/failing.loom";

for (const target of TARGETS) {
  test(`${target}: right cases pass`, () => assertCasesPass(PASSING, { target }));

  test(`${target}: other cases give their cause and its place`, async () => {
    const expected = readText(FAILING)
      .split("\n")
      .flatMap((line, index) => {
        const [, indent, status, text] =
          line.match(/^( *)\/\/ (failed|skipped|not run): (.*)/) ?? [];
        return status ? [[status, `failing.loom:${index + 2}:${indent.length + 1}: ${text}`]] : [];
      });
    const results = await checkFile(FAILING, { target });
    assert.deepEqual(
      results.map(({ status, message }) => [status, message]),
      expected,
    );
  });
}

const target = "vm:core";
const check = async (source) => runChecks(compiler, await runtimeFor(target), source, { target });

test("samples are the product of the parameters, the first varying fastest", async () => {
  const reported = [];
  const results = await checkFile(PASSING, { target, onResult: (result) => reported.push(result) });
  assert.deepEqual(reported, results);
  const samplesOf = (name) =>
    results.filter((result) => result.name === name).map(({ sample }) => sample);
  assert.deepEqual(samplesOf("sweeps"), [
    "size = 3, power = 4",
    "size = 1, power = 4",
    "size = 3, power = 8",
    "size = 1, power = 8",
  ]);
  assert.deepEqual(samplesOf("linear_ranges"), ["x = 0", "x = 0.1", "x = 0.2", "x = 0.3"]);
  assert.deepEqual(samplesOf("wide_ranges").slice(1, 3), [
    "seed = 9007199254740994, k = -1",
    "seed = 9007199254740993, k = 2",
  ]);
});

test("samples beyond the limit are reported as not run", async () => {
  const { results } = await check(`check.case @many {
    %n = check.param.range linear bounds(1 to 1000000000) : i32
    check.return
  }`);
  assert.equal(results.length, 4097);
  assert.equal(results.at(-1).status, "not run");
  assert.match(results.at(-1).message, /first 4096 of 1000000000 samples/);
});

test("faulty source gives diagnostics and no results", async () => {
  const { diagnostics, results } = await check("check.case @broken { nonsense }");
  assert.equal(diagnostics[0].severity, "error");
  assert.deepEqual(results, []);
});
