// Runs the check cases of a file.

import assert from "node:assert/strict";
import { basename } from "node:path";
import { runChecks } from "loomc";
import { readText } from "./files.mjs";
import { compiler, runtimeFor } from "./run.mjs";

/** What the corpus leaves for its user to bind. */
export const CORPUS_CONFIG = { "memset_i8.element_capacity": 1024 };

export const hasCases = (path) => /^check\.(case|scenario)/m.test(readText(path));

/** The results for a file that must compile. */
export async function checkFile(path, options) {
  const runtime = await runtimeFor(options.target);
  const all = { filename: basename(path), ...options };
  const { diagnostics, results } = await runChecks(compiler, runtime, readText(path), all);
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  assert.equal(errors.map(({ rendered }) => rendered).join("\n"), "");
  return results;
}

/** Asserts that each case and scenario of a file runs and passes. Gives the number of samples. */
export async function assertCasesPass(path, options) {
  const cases = readText(path).matchAll(/^check\.(?:case|scenario) (?:public )?@([\w.]+)/gm);
  const names = new Set(Array.from(cases, (match) => match[1]));
  const results = (await checkFile(path, options)).filter(({ name }) => names.has(name));
  assert.deepEqual(
    results.filter(({ status }) => status !== "passed"),
    [],
  );
  assert.deepEqual(new Set(results.map(({ name }) => name)), names);
  assert.notEqual(results.length, 0);
  return results.length;
}
