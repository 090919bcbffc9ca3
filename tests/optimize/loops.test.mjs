// Loops whose trips differ between invocations, or whose step is known only at run time.

import assert from "node:assert/strict";
import { test } from "node:test";
import { TARGETS, run } from "../support/run.mjs";

const SIZE = 8;

const kernel = (body) => `
kernel.def @k() {
  %one = index.constant 1 : index
  %size = index.constant ${SIZE} : index
  kernel.launch.config workgroups(%one, %one, %one) workgroup_size(%size, %one, %one) : index
} launch(%n: index, %out: buffer) {
  %start = index.constant 0 : offset
  %view = buffer.view %out[%start] : buffer -> view<${SIZE}xi32>
  %id = kernel.workitem.id<x> : index
  %zero = index.constant 0 : index
  %one = index.constant 1 : index
  %none = scalar.constant 0 : i32
  %unit = scalar.constant 1 : i32
  ${body}
  view.store %result, %view[%id] : i32, view<${SIZE}xi32>
  kernel.return
}`;

async function results(body, target) {
  const { out } = await run(kernel(body), "k", { n: 2, out: new Int32Array(SIZE) }, { target });
  return [...out];
}

for (const target of TARGETS) {
  test(`unrolling keeps together the invocations that share a trip: ${target}`, async () => {
    const body = `%three = index.constant 3 : index
      %result = scf.for %i = [%zero to %id step %one](%sum = %none : i32) -> (i32) unroll(%three) {
        %present = kernel.subgroup.reduce<addi> %unit : i32
        %next = scalar.addi %sum, %present : i32
        scf.yield %next : i32
      }`;
    // Trip i has the 7 - i invocations whose id is above i.
    assert.deepEqual(await results(body, target), [0, 7, 13, 18, 22, 25, 27, 28]);
  });

  test(`a step may be wrong in a branch that is not taken: ${target}`, async () => {
    const body = `%is_positive = index.cmp sgt, %n, %zero : index
      %result = scf.if %is_positive -> (i32) {
        scf.yield %unit : i32
      } else {
        scf.for %i = [%zero to %id step %n] {
        }
        scf.yield %none : i32
      }`;
    assert.deepEqual(await results(body, target), Array(SIZE).fill(1));
  });
}
