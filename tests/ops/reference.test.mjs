// docs/ops.md is current, and each op that it lists has a test that runs it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join, relative } from "node:path";
import { test } from "node:test";

import { readMeanings, renderReference } from "../../scripts/ops/reference.mjs";
import { namesOf } from "../../scripts/ops/table.mjs";
import { filesUnder, readText, root, temporaryFolder } from "../support/files.mjs";

const rows = readMeanings().flatMap((section) => section.rows);

/** The names that stand where Loom has an op. */
const opsIn = (text) =>
  new Set(Array.from(text.matchAll(/(?:^|[=`"{]|\\n) *([a-z]+\.[\w.]+)/gm), (match) => match[1]));

function assertUsed(supports, text) {
  const used = opsIn(text).add(/^\w+\.target|^target\.generic/m.test(text) && "target");
  const names = rows
    .filter(({ support }) => supports(support))
    .flatMap(({ spellings }) => spellings.flatMap((spelling) => namesOf({ spelling })));
  assert.ok(names.length > 0);
  assert.deepEqual(
    names.filter((name) => !used.has(name)),
    [],
  );
}

test("docs/ops.md is what scripts/ops/reference.mjs writes", () => {
  assert.equal(readText("docs/ops.md"), renderReference());
});

test("each op that computes has a case in this folder", () => {
  const path = join(temporaryFolder(), "cases.txt");
  const script = join(root, "tests/ops/list-cases.mjs");
  execFileSync(process.execPath, ["--test-name-pattern=^$", script, path], { stdio: "ignore" });
  assertUsed((support) => !["program", "host", "refused"].includes(support), readText(path));
});

test("each op of whole programs is in the tests that run them", () => {
  const isRun = (path) =>
    !/^tests.(loom|fuzz|limits)\b|\b(errors|reference)\b/.test(relative(root, path));
  const paths = [".loom", ".mjs"].flatMap((suffix) => filesUnder("tests", suffix)).filter(isRun);
  assertUsed((support) => ["program", "host"].includes(support), paths.map(readText).join("\n"));
});

test("each op that no target runs is refused by name", () => {
  const reports = readText("tests/expand/errors/unsupported.txt");
  for (const { spellings } of rows.filter(({ support }) => support === "refused"))
    for (const name of spellings) assert.ok(reports.includes(`${name} is not supported`), name);
});
