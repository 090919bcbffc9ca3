// Removing exits must not make a barrier look divergent, nor hide that one is.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Instance, coreKernel } from "../targets/wasm/native.mjs";

// Invocations above %skip leave the inner scope, and all leave the outer one when %i is %last.
const kernel = (exits) =>
  coreKernel(
    "(%out: buffer, %last: i32, %skip: i32)",
    8,
    `%id = core.workitem.id<x> -> (i32)
    %at = scalar.muli %id, #4 : i32
    %varying = scalar.cmpi sgt, %id, %skip : i32
    %entered = scalar.cmpi sge, %last, #0 : i32
    scf.scope (%return: label) {
      scf.for %i = [#0 to #10 step #1] {
        %uniform = scalar.cmpi eq, %i, %last : i32
        scf.scope (%continue: label) {
          scf.if %entered {
            ${exits.join("\n")}
          }
          %old = core.atomic.rmw<addi> %out, %at, #1 -> (i32)
        }
        core.barrier<workgroup>
      }
    }`,
  );

const EXITS = ["scf.break %return, %uniform", "scf.break %continue, %varying"];

test("a uniform exit stays uniform beside a varying one", () => {
  const instance = new Instance(kernel(EXITS));
  const out = new Int32Array(8);
  instance.header.set([0, 0, 1, 1, 1]);
  instance.call("k", [out, 6, 2], { rest: [0, 0, 0, 1] });
  assert.deepEqual([...out], [6, 6, 6, 0, 0, 0, 0, 0]);
});

test("an exit that a varying one may skip is divergent", () => {
  assert.throws(() => new Instance(kernel(EXITS.toReversed())), /KERNEL\/DIVERGENT_BARRIER/);
});
