// What the specifications demand of our code, and the drivers that tests run on let pass.

import assert from "node:assert/strict";
import { test } from "node:test";
import { compile, compiler, run } from "../support/run.mjs";
import { clang, execute } from "./llvm/clang.mjs";
import { device } from "./spirv/backend.mjs";
import { VULKAN, WEBGPU, fullProfile } from "./spirv/profiles.mjs";
import { OP, instructionsOf } from "./spirv/validate.mjs";

const kernel = (invocations, body) => `kernel.def @k() {
  %one = index.constant 1 : index
  %size = index.constant ${invocations} : index
  kernel.launch.config workgroups(%one, %one, %one) workgroup_size(%size, %one, %one) : index
} launch(%n: index, %x: view<2xi32>) {
  %first = index.constant 0 : index
  %second = index.constant 1 : index
  ${body}
  kernel.return
}`;

test("each volatile access is one for the next compiler too", async () => {
  const source = kernel(
    1,
    `%a = view.load<volatile> %x[%first] : view<2xi32> -> i32
    %b = view.load<volatile> %x[%first] : view<2xi32> -> i32
    %sum = scalar.addi %a, %b : i32
    view.store<volatile> %a, %x[%second] : i32, view<2xi32>
    view.store<volatile> %sum, %x[%second] : i32, view<2xi32>`,
  );
  for (const target of [WEBGPU, VULKAN, "llvm:host", "llvm:nvptx"]) {
    const { x } = await run(source, "k", { n: 0, x: Int32Array.of(21, 0) }, { target });
    assert.deepEqual([...x], [21, 42]);
  }
  const [LOAD, STORE, VOLATILE] = [61, 62, 1];
  for (const target of [WEBGPU, VULKAN]) {
    const marked = instructionsOf((await compile(source, { target })).code).filter(
      ({ op, operands }) => [LOAD, STORE].includes(op) && operands[op === LOAD ? 3 : 2] & VOLATILE,
    );
    assert.equal(marked.length, 4, target);
  }
  const optimize = [clang, "--target=nvptx64-nvidia-cuda", "-O2", "-S", "-x", "ir", "-", "-o", "-"];
  const ptx = execute(optimize, (await compile(source, { target: "llvm:nvptx" })).code);
  assert.equal(`${ptx}`.match(/(ld|st)\.volatile/g).length, 4);
});

test("a subgroup barrier declares GroupNonUniform (VUID-StandaloneSpirv-SubgroupVoteKHR-07951)", async () => {
  const source = kernel(64, "kernel.barrier<workgroup> scope(subgroup) ordering(acq_rel)");
  const profile = fullProfile(VULKAN, { ...device, subgroupSize: 32 });
  const instructions = instructionsOf((await compile(source, { target: VULKAN, profile })).code);
  assert.ok(instructions.some(({ op, operands }) => op === OP.capability && operands[0] === 61));
});

test("private memory past what WGSL promises gets a warning", async () => {
  for (const [words, codes] of [
    [2000, []],
    [2049, ["LIMIT/WGSL_PRIVATE"]],
  ]) {
    const body = `%start = index.constant 0 : offset
      %bytes = index.constant ${4 * words} : offset
      %memory = buffer.alloca<private> align(4) %bytes : buffer
      %items = buffer.view %memory[%start] : buffer -> view<${words}xi32>
      %a = view.load %x[%first] : view<2xi32> -> i32
      view.store %a, %items[%n] : i32, view<${words}xi32>
      %b = view.load %items[%second] : view<${words}xi32> -> i32
      view.store %b, %x[%second] : i32, view<2xi32>`;
    const { ok, diagnostics } = await compiler.compile(kernel(1, body), { target: "wgsl:webgpu" });
    assert.deepEqual([ok, diagnostics.map(({ code }) => code)], [true, codes]);
  }
});
