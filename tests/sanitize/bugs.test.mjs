// Each planted bug is caught at its line, and its fix raises nothing.

import { test } from "node:test";
import { BUGS, kernelOf } from "./bugs.mjs";
import { assertCaught, isForAnyCpu } from "./planted.mjs";

for (const bug of BUGS) {
  for (const target of ["vm:core", ...(isForAnyCpu(bug.expected) ? ["wasm:simd128"] : [])])
    test(`${bug.name}, on ${target}`, () => assertCaught(kernelOf(bug), bug.expected, { target }));
}
