// Reports and dumps describe a compile without changing it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readText } from "../support/files.mjs";
import { lineOf } from "../support/lists.mjs";
import { compiler } from "../support/run.mjs";

const saxpy = readText("examples/saxpy.loom");

/** The lines of `text` that come from this source line. */
function linesFrom(text, sourceLines, line) {
  const lines = text.split("\n").slice(0, -1);
  assert.equal(sourceLines.length, lines.length);
  return lines.filter((_, i) => sourceLines[i] === line).join("\n");
}

for (const target of ["vm:core", "wasm:simd128", "wgsl:webgpu", "spirv:webgpu"]) {
  test(`a report leaves the code for ${target} as it is`, async () => {
    const plain = await compiler.compile(saxpy, { target });
    const full = await compiler.compile(saxpy, { target, report: true, dumpIrAfter: true });
    assert.deepEqual(full.artifact, plain.artifact);
    assert.deepEqual([plain.report, plain.stages], [undefined, undefined]);
    const names = full.report.passes.map(({ name }) => name);
    assert.deepEqual([names[0], names.at(-1)], ["expand", "emit"]);
    for (const { text } of full.stages)
      assert.deepEqual((await compiler.check(text)).diagnostics, []);
  });
}

test("lines of IR and of WGSL know their source lines", async () => {
  const line = lineOf(saxpy, "view.store");
  const { stages } = await compiler.compile(saxpy, { dumpIrAfter: ["expand", "vectorize"] });
  assert.deepEqual(
    stages.map(({ name }) => name),
    ["expand", "vectorize"],
  );
  for (const { text, sourceLines } of stages) {
    assert.match(linesFrom(text, sourceLines, line), /core\.store/);
    assert.doesNotMatch(linesFrom(text, sourceLines, line), /core\.load/);
  }
  const { artifact, report } = await compiler.compile(saxpy, {
    target: "wgsl:webgpu",
    report: true,
  });
  assert.match(
    linesFrom(new TextDecoder().decode(artifact.code), report.sourceLines, line),
    /out\[.*\] = /,
  );
});

const DECISIONS = [
  ["saxpy", "scf.if", ["bounded"]],
  ["saxpy", "view.store", ["contiguous"]],
  ["saxpy", "scalar.addf", ["vector"]],
  ["matmul_naive", "%x = view.load", ["uniform"]],
  ["matmul_naive", "%y = view.load", ["contiguous"]],
  ["mandelbrot", "scf.while", ["masked"]],
  ["mandelbrot", "%norm =", ["vector", "masked"]],
  ["softmax", "%scale =", ["once"]],
];

test("decisions are reported by source line", async () => {
  for (const [name, text, kinds] of DECISIONS) {
    const source = readText(`examples/${name}.loom`);
    const { report } = await compiler.compile(source, { report: true });
    const found = report.decisions.filter(({ line }) => line === lineOf(source, text));
    assert.deepEqual(
      found.map(({ kind }) => kind),
      kinds,
      `${text} in ${name}`,
    );
  }
});

test("an unknown stage is an error that lists the stages", async () => {
  const { ok, diagnostics } = await compiler.compile(saxpy, { dumpIrAfter: "vectorise" });
  assert.equal(ok, false);
  assert.match(diagnostics[0].message, /'vectorise'.*expand, .*vectorize, /);
});

test("describe lists config symbols", async () => {
  const source =
    "config.decl @a.b : %v: index where [range(%v, 1, 8)]\nconfig.def @c = 0.5 : f32\n";
  assert.deepEqual((await compiler.describe(source)).config, [
    { name: "a.b", type: "index", where: ["range(%v, 1, 8)"] },
    { name: "c", type: "f32", value: "0.5", where: [] },
  ]);
});
