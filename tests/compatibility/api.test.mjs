// The public API still has all that the snapshots in api/ list, and they list all that it has.
// UPDATE_GOLDEN=1 records additions. It never drops a line: to break the API, delete that by hand.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { publicFolders } from "../../scripts/layers.mjs";
import { filesUnder, readText, root } from "../support/files.mjs";
import { outlineHeader } from "./c-api.mjs";
import { outlineCommandLine } from "./command-line.mjs";
import { missingFrom, parseOutline, printOutline } from "./outline.mjs";
import { outlinePackage } from "./typescript-api.mjs";

function outlineHeaders() {
  const outlines = publicFolders().flatMap((name) => {
    const folder = join(root, name);
    const outline = (path) => [relative(folder, path), outlineHeader(readText(path))];
    return filesUnder(folder, ".h").map(outline);
  });
  return new Map(outlines.sort(([a], [b]) => (a < b ? -1 : 1)));
}

const APIS = {
  c: outlineHeaders,
  typescript: () => outlinePackage(root),
  "command-line": outlineCommandLine,
};

for (const [name, outlineNow] of Object.entries(APIS)) {
  const path = `tests/compatibility/api/${name}.txt`;
  test(`the API is what ${path} lists`, async () => {
    const [now, promised] = [await outlineNow(), parseOutline(readText(path))];
    const refuse = (lines, why) => assert.ok(lines.length === 0, [why, ...lines].join("\n  "));
    refuse(missingFrom(now, promised), "This is removed or changed, which breaks users:");
    if (process.env.UPDATE_GOLDEN === "1") writeFileSync(join(root, path), printOutline(now));
    else refuse(missingFrom(promised, now), "This is new. UPDATE_GOLDEN=1 makes it a promise:");
  });
}

test("a change to a header is told apart from an addition, and from a new layout", () => {
  const header = `typedef struct s { int a, *b; } s;
    typedef enum e { A, B = 4, C } e;
    #define M(x) ((x) + 1)
    int f(const s *given, int count);`.replace(/^ +/gm, "");
  const compare = (from, to) => {
    const [before, after] = [header, header.replace(from, to)].map(outlineHeader);
    return [missingFrom(after, before).length, missingFrom(before, after).length];
  };
  assert.deepEqual(compare("const s *given, int count", "const s* p, // why\nint n"), [0, 0]);
  assert.deepEqual(compare("*b;", "*b; int c;"), [0, 1]);
  assert.deepEqual(compare("C }", "C, D }"), [0, 1]);
  assert.deepEqual(compare("int a,", "int c, a,"), [2, 3]);
  assert.deepEqual(compare("B = 4", "B = 5"), [2, 2]);
  assert.deepEqual(compare("+ 1", "+ 2"), [1, 1]);
  assert.deepEqual(compare("int count", "long count"), [1, 1]);
});

test("a last parameter is an addition only if it is optional", () => {
  const lost = (line) => missingFrom(parseOutline(line), parseOutline("f(string): void"));
  assert.deepEqual(lost("f(string, number?, Options?): void"), []);
  assert.deepEqual(lost("f(string, number): void"), ["f(string): void"]);
});
