// Where tests find their inputs, golden files and tools.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** Upstream Loom's test files, which are not part of this repository. */
export const corpus = resolve(root, "../shared/corpus/loom");

/** Options for `test()` that skip it, with the reason, where the corpus is absent. */
export const needsCorpus = { skip: !existsSync(corpus) && `the corpus is not at ${corpus}` };

/** The full paths of the files under a folder, which may be relative to the root, sorted. */
export function filesUnder(folder, suffix = ".loom") {
  const names = readdirSync(resolve(root, folder), { recursive: true }).sort();
  return names.filter((name) => name.endsWith(suffix)).map((name) => resolve(root, folder, name));
}

/** The examples that are one file each. */
export const examples = filesUnder("examples").filter(
  (path) => dirname(path) === join(root, "examples"),
);

export function readText(path) {
  return readFileSync(resolve(root, path), "utf8");
}

const temporaryFolders = [];
process.once("exit", () => {
  for (const folder of temporaryFolders) rmSync(folder, { recursive: true, force: true });
});

/** A new folder, which is removed when the process ends. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "loomc-"));
  temporaryFolders.push(folder);
  return folder;
}

/** Asserts that a file holds `actual`. With UPDATE_GOLDEN=1, makes it so. */
export function assertGolden(path, actual) {
  if (process.env.UPDATE_GOLDEN === "1") writeFileSync(resolve(root, path), actual);
  assert.ok(existsSync(resolve(root, path)), `${path} is missing; UPDATE_GOLDEN=1 writes it`);
  assert.equal(actual, readText(path));
}

const loomOptPath = join(root, "build/native/loom-opt");

/** Runs the native developer tool in the root, and gives `{ status, stdout, stderr }`. */
export function loomOpt(args, options = {}) {
  const defaults = { cwd: root, encoding: "utf8", maxBuffer: 1 << 28 };
  const child = spawnSync(loomOptPath, args, { ...defaults, ...options });
  assert.ifError(child.error);
  // A sanitizer exits with the status of faulty input, so only its report tells them apart.
  assert.doesNotMatch(`${child.stderr}`, /Sanitizer|runtime error:/);
  assert.equal(child.signal, null, `loom-opt ${args.join(" ")} crashed\n${child.stderr}`);
  return child;
}
