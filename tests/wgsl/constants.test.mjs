// Abstract types, overloads and overrides, and the errors of shader and pipeline creation.

import assert from "node:assert/strict";
import { test } from "node:test";
import { compiler } from "../support/run.mjs";
import { buffers, expectOut, firstError, main } from "./support.mjs";

const within = (body, top = "") => `enable f16; enable subgroups; ${top} ${main(body)}`;

test("abstract values keep 64 bits until they are needed", async () => {
  const truths = [
    "0x7FFFFFFFFFFFFFFF - 1 + 1 > 1 << 62",
    "(1 << 40) / 1024 == 1073741824 && -7 / 2 == -3 && -7 % 2 == -1",
    "-(-0x7FFFFFFFFFFFFFFF - 1) < 0 && abs(-0x7FFFFFFFFFFFFFFF - 1) < 0",
    "ldexp(0x1p900, -899i) == 2",
    "-1 >> 100 == -1 && 5 >> 64 == 0 && 0 << 100 == 0",
    "16777217.0 - 16777216.0 == 1 && f32(16777217.0) == 16777216",
    "1e300 / 1e299 > 9.9 && 1 / 2 == 0 && 1 / 2.0 == 0.5",
    "u32(4 * 1000 * 1000 * 1000) == 4000000000u && i32(1e20) == 2147483647",
    "array(1, 2.5)[0] / 2 == 0.5 && vec2(1, 3u).x - 2 > 0",
    "frexp(0x1.8p900).fract == 0.75 && modf(1e10 + 0.5).fract == 0.5",
    "all(vec3() == vec3(0)) && mat2x2(1, 2, 3, 4)[1][0] / 2 == 1.5",
    "!(false && 1 / 0 == 1) && (true || sqrt(-1.0) > 0)",
  ];
  for (const truth of truths)
    assert.equal(await firstError(within(`const_assert ${truth};`)), "", truth);
});

test("overloads are picked by conversion rank", async () => {
  const types = {
    "1 + 2": "i32",
    "1 + 2.0": "f32",
    "1 + id": "u32",
    "2 * vec2h()": "vec2<f16>",
    "1 << id": "i32",
    "sqrt(4)": "f32",
    "select(1, 2.0, id > 0)": "f32",
    "max(1, 2u)": "u32",
    "ldexp(1, i32(id))": "f32",
    "mat2x3f() * mat4x2f()": "mat4x3<f32>",
    "vec3f() * mat2x3f()": "vec2<f32>",
    "vec4(1, vec2(2), 3h)": "vec4<f16>",
    "array(vec2(1), vec2(1u))": "array<vec2<u32>, 2>",
    "frexp(vec2(1.5)).exp": "vec2<i32>",
    "subgroupAdd(1)": "i32",
    "bitcast<vec2h>(1)": "vec2<f16>",
  };
  for (const [text, type] of Object.entries(types)) {
    const error = await firstError(within(`let x = ${text}; let y: bool = x;`));
    assert.equal(error, `TYPE/MISMATCH: expected bool, found ${type}`, text);
  }
});

test("operands that no overload takes", async () => {
  const refused = [
    "1i + 1u",
    "1.0 + 1i",
    "-id",
    "true + true",
    "true ^ true",
    "vec2(1) == 1",
    "vec2(1) & 1",
    "vec2(true) && vec2(true)",
    "1 << 1i",
    "1.0 << 1",
    "mat2x2f() / 2",
    "mat2x3f() * mat2x3f()",
    "vec2f() + vec3f()",
    "sin(1i)",
    "sin()",
    "dot(1, 1)",
    "normalize(1.0)",
    "cross(vec2f(), vec2f())",
    "mix(1.0, 1.0, vec2f())",
    "select(1, 1, vec2(true))",
    "bitcast<f32>(true)",
    "bitcast<bool>(1)",
    "bitcast<vec2f>(1)",
    "bitcast(1)",
    "determinant(mat2x3f())",
    "vec3(1, 2)",
    "vec2(vec3(1))",
    "mat2x2()",
    "mat2x2(1, 2, 3)",
    "array()",
    "array<i32, 2>(1)",
    "f32(vec2f())",
    "i32(1, 2)",
    "arrayLength(&v)",
    "atomicLoad(&v)",
    "workgroupUniformLoad(&v)",
    "atomic<i32>()",
  ];
  for (const text of refused)
    assert.match(await firstError(within(`var v = 1; _ = ${text};`)), /^TYPE\/OVERLOAD/, text);
  assert.equal(
    await firstError(within("_ = 1i + vec2f();")),
    "TYPE/OVERLOAD: no form of '+' takes (i32, vec2<f32>)",
  );
  assert.match(await firstError(within("_ = vec2<u32>(1i, 1);")), /expected u32, found i32/);
  assert.match(await firstError(main("_ = subgroupAdd(1);")), /needs 'enable subgroups;'/);
  assert.match(await firstError(within("_ = subgroupBroadcast(1, id);")), /^TYPE\/NOT_CONSTANT/);
  assert.match(await firstError(within("_ = nearest(1.0);")), /^NAME\//);
});

test("a faulty value is an error of the shader as a constant, and of the pipeline as an override", async () => {
  // The expression, the type of `k`, a value that is at fault, and one that is not.
  const cases = [
    ["id / k", "u32", 0, 1],
    ["vec2(i32(id)) % vec2(1, k)", "i32", 0, 1],
    ["i32(-2147483648) / k", "i32", -1, -2],
    ["id >> k", "u32", 32, 31],
    ["1i << k", "u32", 31, 30],
    ["3u << k", "u32", 31, 30],
    ["1 / k", "f32", 0, 1],
    ["k * k", "f32", "2e19", "1e19"],
    ["k + k", "f16", 40000, 30000],
    ["f16(k)", "u32", 65505, 65504],
    ["sqrt(k)", "f32", -1, 0],
    ["log(k)", "f32", 0, 1],
    ["acos(k)", "f32", 1.5, 1],
    ["exp(k)", "f16", 12, 11],
    ["pow(k, 2)", "f32", -1, 1],
    ["normalize(vec2(k))", "f32", 0, 1],
    ["quantizeToF16(k)", "f32", 70000, 60000],
    ["unpack2x16float(k)", "u32", 0x7c00, 0x7bff],
    ["bitcast<f32>(k)", "u32", 0x7f800000, 0x7f7fffff],
    ["clamp(id, k, 4)", "u32", 5, 4],
    ["smoothstep(k, 1, f32(id))", "f32", 1, 2],
    ["ldexp(f32(id), k)", "i32", 129, 128],
    ["extractBits(id, k, 2)", "u32", 0xffffffff, 30],
    ["insertBits(id, id, 16, k)", "u32", 17, 16],
    ["subgroupShuffleXor(1, k)", "u32", 128, 127],
    ["k > 0 && 1 / (k - 1) > 0", "i32", 1, 0],
  ];
  for (const [text, type, bad, good] of cases) {
    const constant = (k) => firstError(within(`_ = ${text};`, `const k: ${type} = ${k};`));
    const source = within(`_ = ${text};`, `override k: ${type} = ${bad};`);
    assert.match(await constant(bad), /^TYPE\/CONSTANT/, text);
    assert.equal(await constant(good), "", text);
    assert.ok((await compiler.check(source, { language: "wgsl" })).ok, text);
    assert.match(await firstError(source), /^TYPE\/CONSTANT/, text);
    assert.equal(await firstError(source, { config: { k: good } }), "", text);
  }
});

test("abstract values that do not fit", async () => {
  const faulty = [
    "0x7FFFFFFFFFFFFFFF + 1 > 0",
    "(1 << 32) * (1 << 31) > 0",
    "1 << 63 > 0",
    "1e308 * 10 > 0",
    "2147483648",
    "-1 + 1u",
    "u32(-1)",
    "1e39",
    "1h + 65505",
    "vec2<i32>(1, 1 << 31)",
  ];
  for (const text of faulty)
    assert.match(await firstError(within(`_ = ${text};`)), /^TYPE\/CONSTANT/, text);
});

const OVERRIDES = `${buffers("out: array<i32>")}
  @id(7) override size = 2u;
  override scale: f32;
  override twice = 2 * size;
  override negates = false;
  override unused: i32;
  var<workgroup> cells: array<i32, twice>;
  ${main(
    `cells[twice - 1 - id] = i32(scale * f32(id));
     workgroupBarrier();
     out[id] = select(1, -1, negates) * cells[size + id];`,
    "size",
  )}`;

test("overrides are set by name or id, and size arrays and workgroups", async () => {
  await expectOut(OVERRIDES, [10, 0, 0], {}, { config: { scale: 10 } });
  await expectOut(OVERRIDES, [-5, -2, 0], {}, { config: { scale: 2.5, 7: 3.9, negates: 1 } });
  await expectOut(
    OVERRIDES,
    [-2, -1, 0],
    {},
    { configJson: '{"scale": 1, "size": 3, "negates": true}' },
  );
});

test("overrides that are missing or do not fit", async () => {
  assert.match(await firstError(OVERRIDES), /'scale'/);
  for (const config of [
    { size: -1 },
    { size: 2 ** 32 },
    { scale: 1e39 },
    { scale: NaN },
    { unused: "many" },
  ])
    assert.match(
      await firstError(OVERRIDES, { config: { scale: 1, ...config } }),
      /^CONFIG\/VALUE/,
    );
  assert.match(await firstError(OVERRIDES, { config: { scale: 1, size: 0 } }), /^TYPE\//);
  assert.match(
    await firstError(OVERRIDES, { config: { scale: 1, size: 2000 } }),
    /^LIMIT\/WORKGROUP_SIZE/,
  );
  assert.match(await firstError(OVERRIDES, { config: { scale: 1, twice: 1e6 } }), /^LIMIT\/MEMORY/);
});
