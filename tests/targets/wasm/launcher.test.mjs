// The launcher is a valid module of its own, whose functions have plain signatures.

import assert from "node:assert/strict";
import { test } from "node:test";
import { TARGETS, compile } from "../../support/run.mjs";
import { disassemble } from "./native.mjs";

// The grid needs a narrow type and a math function lowered.
const SOURCE = `
kernel.def @k(%n: index, %rows: i8, %power: f32) {
  %one = index.constant 1 : index
  %wide = scalar.extui %rows : i8 to i32
  %y = index.cast %wide : i32 to index
  %real = scalar.exp2f %power : f32
  %whole = scalar.fptosi %real : f32 to i32
  %z = index.cast %whole : i32 to index
  kernel.launch.config workgroups(%n, %y, %z) workgroup_size(%one, %one, %one) : index
} launch(%out: buffer, %n: index, %big: i64) where [ge(%n, 1), le(%big, 5000000000)] {
  kernel.return
}`;

for (const target of TARGETS) {
  test(`the launcher for ${target} computes the grid and checks predicates`, async () => {
    const { reflection } = await compile(SOURCE, { target });
    const bytes = new Uint8Array(Buffer.from(reflection.launcher, "base64"));
    assert.doesNotMatch(disassemble(bytes), /import|memory/);
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytes));
    assert.deepEqual(exports["k.grid"](7, -2, 3.5), [7, 254, 11]);
    const where = exports["k.where"];
    assert.deepEqual([where(1, 5000000000n), where(0, 0n), where(1, 5000000001n)], [0, 1, 2]);
  });
}
