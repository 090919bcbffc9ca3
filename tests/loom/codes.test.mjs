// The documentation lists exactly the diagnostic codes that the compiler has.
import assert from "node:assert/strict";
import { test } from "node:test";

import { filesUnder, readText } from "../support/files.mjs";

function codesIn(paths, quote) {
  const pattern = new RegExp(`(?<=${quote})[A-Z]+/[A-Z0-9_]+(?=${quote})`, "g");
  return new Set(paths.flatMap((path) => readText(path).match(pattern) ?? []));
}

const without = (codes, others) => [...codes].filter((code) => !others.has(code));

test("the manual lists every code, and no others", () => {
  const sources = ["src", "targets"].flatMap((folder) => filesUnder(folder, ".c"));
  const reported = codesIn(sources, '"');
  // Those of the runtime that limits.md names.
  reported.add("LIMIT/GRID").add("ARGUMENT/RANGE");
  const listed = codesIn(["docs/diagnostics.md", "docs/limits.md"], "`");
  assert.ok(reported.has("TYPE/MISMATCH"));
  assert.deepEqual(
    { unlisted: without(reported, listed), unused: without(listed, reported) },
    { unlisted: [], unused: [] },
  );
});
