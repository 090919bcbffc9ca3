// Core text that verifies, but that the passes and the host could not trust.
import assert from "node:assert/strict";
import { test } from "node:test";

import { compiler, TARGETS } from "../support/run.mjs";

const entry = (body, type = "buffer") => `
core.func @f(%b: buffer, %i: i32) attributes {export = "f", arguments = [{name = "b", type = "${type}"}, {name = "i", type = "index"}]} {
  ${body}
  scf.yield
}`;

test("only core text as expansion leaves it can be compiled", async () => {
  for (const [source, codes] of [
    [entry("core.store %b, %i, %i"), []],
    [entry("core.store<in_bounds> %b, %i, %i"), ["UNSUPPORTED/LOWERED"]],
    ['core.kernel @k() attributes {general = "none"} {\n  scf.yield\n}', ["UNSUPPORTED/LOWERED"]],
    [entry("%m = core.memory -> (buffer)"), ["UNSUPPORTED/LOWERED"]],
    [entry("%v = vector.splat %i : vector<4xi32>"), ["UNSUPPORTED/LOWERED"]],
    [entry("%x = core.workitem.id<x> -> (i32)"), ["KERNEL/OUTSIDE"]],
    [entry("", "i64"), ["TYPE/ATTRIBUTE"]],
  ]) {
    assert.deepEqual((await compiler.check(source)).diagnostics, []);
    for (const target of TARGETS) {
      const { diagnostics } = await compiler.compile(source, { target });
      assert.deepEqual(
        diagnostics.map(({ code }) => code),
        codes,
        source,
      );
    }
  }
});
