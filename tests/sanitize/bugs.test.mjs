// Each planted bug is caught at its line, and its fix raises nothing.

import { test } from "node:test";
import { BUGS, kernelOf } from "./bugs.mjs";
import { assertCaught, isForAnyCpu } from "./planted.mjs";

for (const bug of BUGS) {
  for (const target of ["vm:core", ...(isForAnyCpu(bug.expected) ? ["wasm:simd128"] : [])])
    test(`${bug.name}, on ${target}`, () => assertCaught(kernelOf(bug), bug.expected, { target }));
}

// Each of these runs clang twice, so by default one of each kind does.
const native = BUGS.filter(({ expected }) => isForAnyCpu(expected)).filter(
  ({ expected }, i, all) =>
    process.env.FULL_CORPUS === "1" || expected.code !== all[i - 1]?.expected.code,
);
for (const bug of native)
  test(`${bug.name}, on llvm:host`, () =>
    assertCaught(kernelOf(bug), bug.expected, { target: "llvm:host" }));
