// WGSL through the compiler's calls and the command line.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { loomcIn } from "../support/cli.mjs";
import { temporaryFolder } from "../support/files.mjs";
import { compile, compiler } from "../support/run.mjs";
import { buffers, expectOut, firstError, main } from "./support.mjs";

const SOURCE = `enable f16;
struct Items { count: u32, @align(32) items: array<vec3f> }
@group(1) @binding(2) var<storage> input: Items;
@group(0) @binding(0) var<uniform> scale: f16;
@group(0) @binding(1) var image: texture_2d<f32>;
@id(3) override size = 8;
override gain: f32;
var<workgroup> cells: array<f32, size + 1>;
@compute @workgroup_size(size, 2) fn first() { cells[0] = f32(scale) * input.items[0].x; }
@compute @workgroup_size(1) fn second() { _ = gain * textureLoad(image, vec2(0), 0); }
struct Inputs { @builtin(position) at: vec4f }
@fragment fn third(inputs: Inputs, @builtin(sample_index) n: u32) {}
`;

test("describe lists what a module declares", async () => {
  const { shader } = await compiler.describe(SOURCE, { language: "wgsl" });
  const resource = (name, type, group, binding, kind, minSize) => ({
    name,
    type,
    group,
    binding,
    kind,
    access: "read",
    minSize,
  });
  assert.deepEqual(shader, {
    version: 1,
    enables: ["f16"],
    resources: [
      resource("input", "Items", 1, 2, "storage", 64),
      resource("scale", "f16", 0, 0, "uniform", 2),
      resource("image", "texture_2d<f32>", 0, 1, "texture", 0),
    ],
    overrides: [
      { name: "size", type: "i32", id: 3, hasDefault: true },
      { name: "gain", type: "f32", hasDefault: false },
    ],
    structs: [
      {
        name: "Items",
        size: 64,
        align: 32,
        members: [
          { name: "count", type: "u32", offset: 0, size: 4, align: 4, typeSize: 4, stride: 0 },
          {
            name: "items",
            type: "array<vec3<f32>>",
            offset: 32,
            size: 16,
            align: 32,
            typeSize: 16,
            stride: 16,
          },
        ],
      },
      {
        name: "Inputs",
        size: 16,
        align: 16,
        members: [
          {
            name: "at",
            type: "vec4<f32>",
            offset: 0,
            size: 16,
            align: 16,
            typeSize: 16,
            stride: 4,
          },
        ],
      },
    ],
    entries: [
      { name: "first", stage: "compute", builtins: [], resources: [0, 1], overrides: [0] },
      { name: "second", stage: "compute", builtins: [], resources: [2], overrides: [1] },
      {
        name: "third",
        stage: "fragment",
        builtins: ["position", "sample_index"],
        resources: [],
        overrides: [],
      },
    ],
  });
});

test("reflection has the bindings, and the sizes after overrides", async () => {
  const options = { filename: "a.wgsl", entry: "first", config: { 3: 4 }, subgroupSize: 8 };
  const [entry] = (await compile(SOURCE, options)).reflection.entries;
  const buffer = { type: "buffer", access: "read" };
  assert.deepEqual(entry.arguments, [
    { ...buffer, name: "input", group: 1, binding: 2, space: "storage", minSize: 64 },
    { ...buffer, name: "scale", group: 0, binding: 0, space: "uniform", minSize: 2 },
  ]);
  assert.deepEqual(
    [entry.workgroupSize, entry.workgroupBytes, entry.subgroupSize],
    [[4, 2, 1], 32, 8],
  );
});

test("entry points that share overrides each get their values, and a fault shows once", async () => {
  const source = `override width: u32; override twice = 2 * width; override share = 64 / width;
    @compute @workgroup_size(twice) fn a() {}
    @compute @workgroup_size(twice, share) fn b() {}
    @compute @workgroup_size(share) fn c() {}`;
  const { reflection } = await compile(source, { language: "wgsl", config: { width: 8 } });
  assert.deepEqual(
    reflection.entries.map(({ workgroupSize }) => workgroupSize.join()),
    ["16,1,1", "16,8,1", "8,1,1"],
  );
  const options = { language: "wgsl", entry: ["c", "b"], config: { width: 0 } };
  const { diagnostics } = await compiler.compile(source, options);
  assert.equal(diagnostics.filter(({ message }) => /divisor is 0/.test(message)).length, 1);
});

test("only a compute entry point without textures is compiled", async () => {
  const error = await firstError(SOURCE, { entry: "second", config: { gain: 1 } });
  assert.match(error, /^UNSUPPORTED\/TEXTURE: .*'second' uses 'image'/);
  assert.match(await firstError(SOURCE, { entry: "third" }), /^NAME\/ENTRY/);
  assert.match(await firstError(""), /^NAME\/ENTRY/);
});

test("WGSL that is taken for Loom gets a hint", async () => {
  for (const source of ["@group(0) @binding(0) var<uniform> a: f32;", "struct A { a: f32 }"]) {
    const { diagnostics } = await compiler.compile(source);
    assert.match(diagnostics[0].message, /for WGSL, set the language/);
  }
});

test("diagnostics have WebGPU's offsets", async () => {
  const source = "\r\n/* \u{1F600} */ const x = 1i + 1u;";
  const [{ line, linePos, offset, length }] = (await compiler.check(source, { filename: "a.wgsl" }))
    .diagnostics;
  assert.deepEqual([line, linePos, source.slice(offset, offset + length)], [2, 20, "1i + 1u"]);
});

test("options are checked", async () => {
  await assert.rejects(compiler.compile(SOURCE, { language: "glsl" }), /"loom" or "wgsl"/);
  await assert.rejects(compiler.compile(SOURCE, { subgroupSize: 12 }), /4, 8, 16, 32 or 64/);
  await assert.rejects(compiler.format(SOURCE, { filename: "a.wgsl" }), /cannot be formatted/);
  const { ok } = await compiler.check(SOURCE, { filename: "a.wgsl", language: "loom" });
  assert.equal(ok, false);
});

test("the command line checks and compiles .wgsl files", () => {
  const cwd = temporaryFolder();
  const loomc = loomcIn(cwd);
  writeFileSync(join(cwd, "good.wgsl"), SOURCE);
  writeFileSync(join(cwd, "bad.wgsl"), "const x = 1 / 0;");
  const checked = loomc(1, "check good.wgsl bad.wgsl");
  assert.match(checked.stderr, /^bad\.wgsl:1:11: error: in '\/': the divisor is 0/);
  const line =
    "compile good.wgsl --target wasm:simd128 --entry first --config size=16 --subgroup-size 4 -o a.wasm";
  loomc(0, line);
  const [entry] = JSON.parse(readFileSync(join(cwd, "a.wasm.json"), "utf8")).entries;
  assert.deepEqual([entry.workgroupSize, entry.subgroupSize], [[16, 2, 1], 4]);
  assert.ok(WebAssembly.validate(readFileSync(join(cwd, "a.wasm"))));
});

test("an immediate variable is an argument without a binding", async () => {
  const source = `var<immediate> given: vec2i; ${buffers("out: i32")} ${main("out = given.y;")}`;
  const [given] = (await compile(source, { language: "wgsl" })).reflection.entries[0].arguments;
  assert.deepEqual([given.space, given.group, given.minSize], ["immediate", undefined, 8]);
  await expectOut(source, [7], { given: Int32Array.of(1, 7) });
});
