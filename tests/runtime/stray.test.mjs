// A kernel that strays outside its buffer or slice changes nothing else, and does not trap.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readText } from "../support/files.mjs";
import { Random } from "../support/numbers.mjs";
import { compile, runtimeFor } from "../support/run.mjs";

const target = "wasm:simd128";
const runtime = await runtimeFor(target);
const program = await runtime.load(await compile(readText("tests/runtime/stray.loom"), { target }));

const ACCESSES = [
  "adjacent stores",
  "scattered stores",
  "byte stores",
  "vector stores",
  "atomics",
  "one store",
  "false assumptions",
];
const STARTS = [0, 1, 37, -1, -100, -1000, 1000, 2 ** 29, 2 ** 30 - 50, 2 ** 31 - 100, -(2 ** 31)];
const SLICES = [
  [0, 2048],
  [1024, 0],
  [1024, 3],
  [1028, 150],
  [512, 768],
];

for (const [how, access] of ACCESSES.entries()) {
  test(access, async () => {
    const bytes = new Random(how).bytes(2048);
    const [before, whole, after] = [0, 1, 2].map(() => runtime.createBuffer(bytes));
    for (const [offset, length] of SLICES) {
      whole.write(bytes);
      const slice = whole.slice(offset, length);
      const launches = STARTS.flatMap((start) =>
        [1, -7, 65537].flatMap((stride) =>
          [0, 2, 2 ** 32 - 8].map((base) =>
            program.launch("stray", { how, start, stride, base, target: slice }),
          ),
        ),
      );
      await Promise.all(launches);
      const outside = (array) => array.slice().fill(0, offset, offset + length);
      const result = await whole.read();
      assert.deepEqual(outside(result), outside(bytes), `slice(${offset}, ${length})`);
      if (length >= 16 && how < 6)
        assert.notDeepEqual(result, bytes, "accesses inside take effect");
      for (const neighbour of [before, after]) assert.deepEqual(await neighbour.read(), bytes);
    }
  });
}

test("a guard on a value that invocations race for", async () => {
  const whole = runtime.createBuffer(4096);
  const out = whole.slice(0, 4 * 132);
  await program.launch("racing", { far: 300, cell: runtime.createBuffer(4), out });
  const words = await whole.read(Int32Array);
  assert.equal(words[0], 300);
  assert.deepEqual(words.slice(132), new Int32Array(1024 - 132));
});
