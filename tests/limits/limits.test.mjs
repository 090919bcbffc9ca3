// Input at each limit compiles, and input past it is refused at its place, within a cap on memory.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { loomOpt, readText, temporaryFolder } from "../support/files.mjs";
import { linesOf } from "../support/lists.mjs";
import { watchedCompiler } from "../support/watched.mjs";
import { CASES } from "./cases.mjs";

const [CAP_MIB, HEAVY_CAP_MIB] = [32, 384];

async function errorsOf(compiler, action, { source, ...options }, target) {
  const { diagnostics } = await compiler[action](source, { ...options, target });
  return diagnostics
    .filter(({ severity }) => severity === "error")
    .map(({ code, line, column }) => ({ code, line, column }));
}

for (const { name, code, action, targets, heavy, most, below, above } of CASES) {
  test(name, async () => {
    const { compiler, peakMib } = await watchedCompiler();
    const { options, line, column } = above();
    for (const target of heavy ? targets.slice(0, 1) : targets) {
      const [first] = await errorsOf(compiler, action, options, target);
      assert.deepEqual(first, { code, line, column }, target);
    }
    assert.ok(peakMib() <= (heavy ? HEAVY_CAP_MIB : CAP_MIB), `${peakMib()} MiB`);
    if (code === "LIMIT/NESTING") {
      const [first] = await errorsOf(compiler, action, above(20 * most).options, targets[0]);
      assert.equal(first.code, code);
    }
    for (const target of targets)
      assert.deepEqual(await errorsOf(compiler, action, below(), target), [], target);
    await compiler.dispose();
  });
}

test("the native build refuses at the same places", () => {
  const folder = temporaryFolder();
  for (const { name, code, targets, heavy, above } of CASES) {
    // The tool reads no JSON and emits no launch functions.
    if (/^JSON|launch function/.test(name)) continue;
    // With sanitizers, one heavy case takes as long as all the others.
    if (heavy && name !== "Loom: vectors in calls that double") continue;
    const { options, line, column } = above();
    const path = join(folder, `case.${options.language}`);
    writeFileSync(path, options.source);
    const target = targets[0] ?? "vm:core";
    const { stderr } = loomOpt([path, "--target", target, "-o", join(folder, "out")]);
    assert.match(stderr, RegExp(`^.*:${line}:${column}: error: .*\\[${code}]`, "m"), name);
  }
});

test("each limit of the manual has a case", () => {
  const codes = readText("docs/limits.md")
    .split("## At run time")[0]
    .match(/LIMIT\/[A-Z_]+/g);
  assert.deepEqual(new Set(codes), new Set(CASES.map(({ code }) => code)));
});

test("a very long name is not repeated for each lane", async () => {
  const [name, type] = [`%${"a".repeat(100_000)}`, "vector<1000xi32>"];
  const source = `func.def public @f(${name}: ${type}) -> (${type}) {
    func.return ${name} : ${type}
  }`;
  const { compiler } = await watchedCompiler();
  const { artifact } = await compiler.compile(source, { target: "vm:core" });
  assert.ok(artifact.code.length < source.length);
  await compiler.dispose();
});

// The work of each would be the product of its two sizes, and so pass LIMIT/EXPANSION.
test("what many parts of a shader share is worked on once", async () => {
  const count = 8000;
  const graph = `@group(0) @binding(0) var<storage> a: i32;
    @group(0) @binding(1) var<storage> b: i32;
    fn g0() -> i32 { return a; }
    ${linesOf(count, (k) => `fn g${k + 1}() -> i32 { return g${k}() + b; }`)}
    ${linesOf(count, (k) => `@fragment fn main${k}() { _ = g${count}(); }`)}`;
  const table = `const TABLE = array(${linesOf(count, (k) => `${k},`)});
    fn f(i: i32) { ${linesOf(count, () => "_ = TABLE[i];")} }`;
  const { compiler } = await watchedCompiler();
  const { shader } = await compiler.describe(graph, { language: "wgsl" });
  assert.deepEqual(shader.entries.at(-1).resources, [0, 1]);
  assert.deepEqual((await compiler.check(table, { language: "wgsl" })).diagnostics, []);
  await compiler.dispose();
});
