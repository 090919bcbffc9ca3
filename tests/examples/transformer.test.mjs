// The transformer block agrees with plain JavaScript, on the CPU and on WebGPU.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { runChecks } from "loomc";
import { block, makeData } from "../../examples/transformer/reference.mjs";
import { readText, root } from "../support/files.mjs";
import { compiler, runtimeFor } from "../support/run.mjs";

const source = readText("examples/transformer/block.loom");
const libraries = [readText("examples/transformer/kernels.loom")];

// No size is a multiple of a workgroup's, and there are more tokens than it has lanes.
const shape = { tokens: 35, width: 36, heads: 2, hidden: 50 };
const data = makeData(shape);
const expected = block(data, shape);

for (const target of ["vm:core", "wasm:simd128", "wgsl:webgpu"]) {
  test(`the block on ${target}`, async () => {
    const runtime = await runtimeFor(target);
    const options = { target, libraries, config: { block: shape } };
    const { product, diagnostics } = await compiler.buildCommands(source, options);
    assert.deepEqual(diagnostics, []);
    const x = runtime.createBuffer(data.x);
    await (await runtime.loadCommands(product, { parameters: data.parameters })).run({ x });
    const actual = await x.read(Float32Array);
    const isWrong = (value, i) => !(Math.abs(actual[i] - value) < 1e-3);
    assert.equal(expected.findIndex(isWrong), -1);

    const { results } = await runChecks(compiler, runtime, source, { target, libraries });
    assert.deepEqual(
      results.map(({ status }) => status),
      ["passed", "passed"],
    );
  });
}

test("its script ends by itself, with checked results", () => {
  const output = execFileSync(process.execPath, ["examples/transformer/run.mjs", "cpu"], {
    cwd: root,
  });
  assert.match(`${output}`, /16 dispatches of 7 kernels in 12 waves.*\nAll 2560 results/);
});
