// Each .loom file here holds modules, divided by `// ----`, with their diagnostics as `//!` lines
// under the lines that they point at. UPDATE_GOLDEN=1 rewrites those.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";

import { assertGolden, filesUnder, loomOpt, readText, temporaryFolder } from "../support/files.mjs";
import { Random } from "../support/numbers.mjs";

const DIVIDER = "// ----\n";
const input = join(temporaryFolder(), "input.loom");

function diagnose(source) {
  writeFileSync(input, source);
  const { status, stderr } = loomOpt([input, "--stop-after", "verify"]);
  const found = [...stderr.matchAll(/input\.loom:(\d+):\d+: (.*)/g)];
  assert.equal(status, found.some(([, , text]) => text.startsWith("error")) ? 1 : 0, stderr);
  return found.map(([, line, text]) => ({ line: Number(line), text }));
}

function annotate(source) {
  const lines = source.split(/(?<=\n)/).filter((line) => !/^\s*\/\/!/.test(line));
  for (const { line, text } of diagnose(lines.join(""))) {
    lines[line - 1] += `${/^ */.exec(lines[line - 1])[0]}//! ${text}\n`;
  }
  return lines.join("");
}

for (const path of filesUnder("tests/loom/verify")) {
  test(basename(path), () => {
    assertGolden(path, readText(path).split(DIVIDER).map(annotate).join(DIVIDER));
  });
}

// Block i defines %v<i> and then uses that of an earlier block, which is right exactly if it
// cannot be reached without passing there.
function randomGraph(random, name) {
  const count = random.int(3, 9);
  const blocks = Array.from({ length: count }, (_, i) => ({
    next: [random.int(Math.min(i + 1, count - 1), count - 1), random.int(1, count - 1)],
    uses: random.int(0, i),
  }));
  const reachableWithout = (removed) => {
    const seen = new Set(removed === 0 ? [] : [0]);
    for (const at of seen) blocks[at].next.forEach((to) => to !== removed && seen.add(to));
    return seen;
  };
  const lines = blocks.flatMap(({ next, uses }, i) => [
    i ? `^b${i}:` : `func.def @${name}(%c: i1) {`,
    `%v${i} = index.constant 0 : index`,
    `test.use %v${uses} : index${reachableWithout(uses).has(i) ? " // wrong" : ""}`,
    `cfg.cond_br %c, ^b${next[0]}, ^b${next[1]}`,
  ]);
  return [...lines, "}"];
}

test("dominance in random graphs agrees with its definition", () => {
  const random = new Random(1);
  let total = 0;
  for (let run = 0; run < 40; run++) {
    const lines = ["f", "g", "h"].flatMap((name) => randomGraph(random, name));
    const wrong = lines.flatMap((line, i) => (line.endsWith("wrong") ? [i + 1] : []));
    const errors = diagnose(lines.join("\n")).filter(({ text }) => text.startsWith("error"));
    assert.deepEqual(
      errors.map(({ line }) => line),
      wrong,
      lines.join("\n"),
    );
    total += wrong.length;
  }
  assert.ok(total > 50);
});
