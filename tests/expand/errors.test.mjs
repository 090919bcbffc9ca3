// Each file in errors/ verifies but does not expand. The text beside it is what is reported.
// A first line of `// options: ...` gives arguments for loom-opt.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { assertGolden, filesUnder, loomOpt, readText, temporaryFolder } from "../support/files.mjs";
import { linesOf } from "../support/lists.mjs";

for (const path of filesUnder("tests/expand/errors")) {
  test(basename(path), () => {
    const options = /^\/\/ options: (.*)/.exec(readText(path))?.[1].split(" ") ?? [];
    const until = (stage) =>
      loomOpt([basename(path), ...options, "--stop-after", stage], { cwd: dirname(path) });
    assert.equal(until("verify").status, 0);
    const { status, stderr } = until("expand");
    assert.equal(status, 1);
    assertGolden(path.replace(/loom$/, "txt"), stderr);
  });
}

const folder = temporaryFolder();

function expand(source) {
  writeFileSync(join(folder, "big.loom"), source);
  return loomOpt([join(folder, "big.loom"), "--entry", "f0", "--stop-after", "expand"]);
}

/** `@f0` to `@f<depth>`, each of which calls the next `calls` times. */
function callTree(depth, calls) {
  const body = (i) => linesOf(calls, () => `func.call @f${i + 1}() : ()`);
  return linesOf(
    depth + 1,
    (i) => `func.def @f${i}() {\n${i < depth ? body(i) : ""}\nfunc.return\n}`,
  );
}

test("calls nest up to a limit", () => {
  assert.equal(expand(callTree(200, 1)).status, 0);
  assert.match(expand(callTree(3000, 1)).stderr, /LIMIT\/NESTING/);
});

test("inlining that doubles at each level is refused", () => {
  assert.match(expand(callTree(60, 2)).stderr, /LIMIT\/EXPANSION/);
});

test("a long run of early returns does not nest", () => {
  const block = (i) => `
    %k${i} = index.constant ${i} : index
    %c${i} = index.cmp ${i % 2 ? "eq" : "ne"}, %n, %k${i} : index
    cfg.cond_br %c${i}, ${i % 2 ? `^out${i}, ^on${i}` : `^on${i}, ^out${i}`}
  ^out${i}:
    func.return %k${i} : index
  ^on${i}:`;
  const { status, stderr } = expand(
    `func.def @f0(%n: index) -> (index) {
      ${linesOf(1000, block)}
      func.return %n : index
    }`,
  );
  assert.equal(status, 0, stderr);
});
