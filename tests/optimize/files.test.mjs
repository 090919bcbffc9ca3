// Each file here has its optimized IR beside it, and computes on wasm what the interpreter does.

import assert from "node:assert/strict";
import { basename } from "node:path";
import { test } from "node:test";
import { assertGolden, filesUnder, loomOpt, readText } from "../support/files.mjs";
import { Random } from "../support/numbers.mjs";
import { TARGETS, load } from "../support/run.mjs";

for (const path of filesUnder("tests/optimize")) {
  test(`${basename(path)} is optimized as expected`, () => {
    const { status, stdout, stderr } = loomOpt([path, "--stop-after", "simplify:2"]);
    assert.equal(status, 0, stderr);
    assertGolden(
      path.replace(/\.loom$/, ".expected"),
      stdout.replace(/ attributes \{.*\} \{$/gm, " {"),
    );
  });

  test(`${basename(path)} keeps its meaning`, async () => {
    const source = readText(path);
    const [reference, optimized] = await Promise.all(
      TARGETS.map((target) => load(source, { target })),
    );
    const entries = source.match(/(?<=func\.def public @)\w+/g);
    const random = new Random(7);
    const word = () => (random.uint32() | 0) >> random.int(0, 31);
    for (const entry of entries) {
      for (let run = 0; run < 20; run++) {
        const values = { a: word(), b: word(), data: Int32Array.from({ length: 64 }, word) };
        assert.deepEqual(await optimized(entry, values), await reference(entry, values), entry);
      }
    }
  });
}
