// RANDOM_SEED is the first seed, and RANDOM_COUNT how many to try in each family.

import assert from "node:assert/strict";
import { test } from "node:test";
import { compiler, load } from "../support/run.mjs";
import { generateShader } from "./shaders.mjs";

const first = Number(process.env.RANDOM_SEED ?? 1);
const count = Number(process.env.RANDOM_COUNT ?? 40);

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
  test(`${count} shaders from seed ${first} agree with vm:core: ${family}`, async () => {
    let transformed = 0;
    for (let seed = first; seed < first + count; seed++) {
      const { source, values, workload } = generateShader(family, seed);
      const run = async (target) =>
        (await (await load(source, { target, language: "wgsl" }))("main", values, { workload }))
          .out;
      assert.deepEqual(await run("wasm:simd128"), await run("vm:core"), `seed ${seed}:${source}`);
      const { stages } = await compiler.compile(source, { language: "wgsl", dumpIrAfter: pass });
      transformed += sign.test(stages.at(-1).text);
    }
    assert.ok(transformed >= count / 8, `only ${transformed} were transformed`);
  });
}
