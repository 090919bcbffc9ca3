// Each family of shaders.mjs agrees with vm:core, and enough of it undergoes its transformation.

import assert from "node:assert/strict";
import { test } from "node:test";
import { seeds } from "../support/numbers.mjs";
import { compiler, load } from "../support/run.mjs";
import { generateShader } from "./shaders.mjs";

const SEEDS = seeds(40);

/** For each family, a pass and what it leaves in the IR only if its transformation has happened. */
const SIGNS = {
  stencil: ["vectorize", /core\.load\S* %a, .*-> \(vector/],
  rows: ["pack_within_invocations", /vector\.(addi|muli)/],
  records: ["vectorize", /= core\.shuffle.*\n(.*\n){0,2} *core\.store/],
  walks: ["vectorize", /core\.shuffle/],
  strides: ["expand", /scf\.for[^]*scf\.while/],
  exchanges: ["flatten_memory", /= (vector|scf)\.select.*\n(.*\n){0,2} *core\.store/],
};

for (const [family, [pass, sign]] of Object.entries(SIGNS)) {
  test(`random shaders agree with vm:core: ${family}`, async () => {
    let transformed = 0;
    for (const seed of SEEDS) {
      const { source, values, workload } = generateShader(family, seed);
      const run = async (target) =>
        (await (await load(source, { target, language: "wgsl" }))("main", values, { workload }))
          .out;
      assert.deepEqual(await run("wasm:simd128"), await run("vm:core"), `seed ${seed}:${source}`);
      const { stages } = await compiler.compile(source, { language: "wgsl", dumpIrAfter: pass });
      transformed += sign.test(stages.at(-1).text);
    }
    assert.ok(transformed >= SEEDS.length / 8, `only ${transformed} were transformed`);
  });
}
