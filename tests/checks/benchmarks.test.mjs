// Requirements, 8-bit floats and benchmarks in checks.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runBenchmarks, runChecks } from "loomc";
import { TARGETS, compiler, runtimeFor } from "../support/run.mjs";

const check = (...lines) => `check.case @c {\n${lines.join("\n")}\ncheck.return\n}\n`;

async function resultsOf(runner, source, options) {
  const runtime = await runtimeFor(options?.on ?? "vm:core");
  const { diagnostics, results } = await runner(compiler, runtime, source, options?.given);
  assert.deepEqual(diagnostics, []);
  return results;
}

test("requirements are answered from the target's profile", async () => {
  const features = { float16: true, float64: false, cooperativeMatrix: true };
  const given = { target: "spirv:vulkan1.3+bda", profile: { features } };
  const row = (type) =>
    `<hal.spirv.cooperative_matrix> {row = "khr.cooperative_matrix.${type}.16x16x16.f32.subgroup"}`;
  for (const [condition, holds] of [
    ['<hal.vulkan.feature> {feature = "shader_float16"}', true],
    ['<hal.vulkan.feature> {feature = "buffer_device_address"}', true],
    ['<hal.vulkan.feature> {feature = "shader_float64"}', false],
    ['<hal.vulkan.feature> {feature = "shader_int8"}', false],
    [row("f16"), true],
    [row("bf16"), false],
    ['<hal.amdgpu.target> {targets = ["gfx1100"]}', false],
    ["<no.such.provider> {}", false],
  ]) {
    const status = async (op, options) =>
      (await resultsOf(runChecks, check(op + condition), options))[0].status;
    assert.equal(
      await status("check.requires", { given }),
      holds ? "passed" : "skipped",
      condition,
    );
    assert.equal(await status("check.skip_if", { given }), holds ? "skipped" : "passed", condition);
    assert.equal(await status("check.requires"), "skipped", condition);
  }
});

test("f8 tensors hold what the compiler's own conversion gives", async () => {
  for (const [type, step] of [
    ["f8E4M3", 0.0009765625],
    ["f8E4M3", 4.0],
    ["f8E5M2", 0.00000762939453125],
    ["f8E5M2", 512.0],
  ]) {
    const iota = `check.generate.iota offset(${(-128 * step).toFixed(17)}) step(${step.toFixed(17)})`;
    const source = `kernel.def @narrow() {
  %one = index.constant 1 : index
  %all = index.constant 256 : index
  kernel.launch.config workgroups(%all, %one, %one) workgroup_size(%one, %one, %one) : index
} launch(%in: view<256xf32>, %out: view<256x${type}>, %back: view<256xf32>) {
  %i = kernel.workgroup.id<x> : index
  %x = view.load %in[%i] : view<256xf32> -> f32
  %y = scalar.fptrunc %x : f32 to ${type}
  %z = scalar.extf %y : ${type} to f32
  view.store %y, %out[%i] : ${type}, view<256x${type}>
  view.store %z, %back[%i] : f32, view<256xf32>
  kernel.return
}
${check(
  `%in = ${iota} : tensor<256xf32>`,
  `%want = ${iota} : tensor<256x${type}>`,
  `%out = check.generate.fill value(0.0) : tensor<256x${type}>`,
  "%back = check.generate.fill value(0.0) : tensor<256xf32>",
  `kernel.launch @narrow(%in, %out, %back) : (tensor<256xf32>, tensor<256x${type}>, tensor<256xf32>)`,
  `check.expect.bitwise actual(%out) expected(%want) : tensor<256x${type}>`,
  `check.expect.approximate actual(%want) expected(%back) atol(0.0) rtol(0.0) nan(same) : tensor<256x${type}>, tensor<256xf32>`,
)}`;
    const [{ status, message }] = await resultsOf(runChecks, source);
    assert.equal(status, "passed", message);
  }
  const fill = (name, value) => `%${name} = check.generate.fill value(${value}) : tensor<2xf8E4M3>`;
  const compared = "check.expect.bitwise actual(%a) expected(%b) : tensor<2xf8E4M3>";
  const [{ message }] = await resultsOf(
    runChecks,
    check(fill("a", "1.06"), fill("b", "-448.0"), compared),
  );
  assert.match(message, /is 1 \(0x38\), expected -448 \(0xfe\)/);
});

const BENCHMARKS = `func.def @same(%x: i32) -> (i32) {
  func.return %x : i32
}
${check(
  '%x = check.param.range po2 bounds(1 to 8) name("size") : i32',
  "%other = check.param.choice values([2, 4]) : i32",
  "%y = func.call @same(%x) : (i32) -> (i32)",
  "check.expect.equal actual(%y) expected(%other) : i32",
)}
check.scenario @s {
  check.trial[2](%i: index, %e: check.entropy) {
    %x = check.literal value(3) : i32
    %y = check.invoke<@same>(%x) : (i32) -> (i32)
  }
  check.return
}
check.benchmark<@c> @pinned {size = 4}
check.benchmark<@c> @between {size = 3, other = 2}
check.benchmark<@s>`;

for (const on of TARGETS) {
  test(`${on}: a benchmark pins parameters, and times only what passes`, async () => {
    const results = await resultsOf(runBenchmarks, BENCHMARKS, { on, given: { milliseconds: 0 } });
    assert.deepEqual(
      results.map(({ name, sample, status, timing }) => [name, sample, status, timing?.runs >= 5]),
      [
        ["pinned", "size = 4, other = 2", "failed", false],
        ["pinned", "size = 4, other = 4", "passed", true],
        ["between", "", "failed", false],
        ["s", "trial = 0, ordinal = 0", "passed", true],
        ["s", "trial = 0, ordinal = 1", "passed", true],
      ],
    );
    assert.match(results[2].message, /pins this to 3, which is not one of its values/);
    const given = { milliseconds: 0, benchmarks: ["@between"] };
    assert.equal((await resultsOf(runBenchmarks, BENCHMARKS, { on, given })).length, 1);
  });
}
