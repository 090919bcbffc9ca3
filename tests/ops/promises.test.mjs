// Ops that only promise, ask or hand values on, and the few that fit no other file.
import assert from "node:assert/strict";
import { test } from "node:test";

import { decode } from "../support/floats.mjs";
import { GPU_VARIANTS } from "../support/gpu-variants.mjs";
import { times } from "../support/lists.mjs";
import { load, TARGETS } from "../support/run.mjs";
import { between, op, testCases, WORKGROUP_SIZE, WORKGROUPS } from "./harness.mjs";

const digits = { domains: [between(0, 9), between(10, 19)] };
const X = "view<2xi32>";

/** `code` makes the buffer %p from %data, through which the case then reads its own operand. */
const throughBuffer = (code) =>
  op(`${code}\n%r = buffer.load.i8.u %p[%a_at]`, ["view<1xi8>"], ["i32"], ([a]) => a & 255n);

testCases("copies", [
  op(
    "%r, %s = scalar.assume %a, %b [range(%a, 0, 9), lt(%a, %b)] : i8, i64",
    ["i8", "i64"],
    ["i8", "i64"],
    (a, b) => [a, b],
    digits,
  ),
  op(
    "%r, %s = index.assume %a, %b [lt(%a, 10)] : index, offset",
    ["index", "offset"],
    ["index", "offset"],
    (a, b) => [a, b],
    digits,
  ),
  op("%r, %s = scalar.duplicate %a, %b : f16, i64", ["f16", "i64"], ["f16", "i64"], (a, b) => [
    a,
    b,
  ]),
  op(
    `%x = scalar.constant -1.5 : f32
     %square = scalar.mulf %x, %x : f32
     %r = scalar.constexpr %square : f32
     %size = kernel.workgroup.size<x> : index
     %s = index.constexpr %size : index`,
    [],
    ["f32", "index"],
    () => [2.25, WORKGROUP_SIZE],
  ),
  throughBuffer("%p = buffer.assume.noalias %data : buffer"),
  throughBuffer("%p = buffer.assume.memory_space<global> %data : buffer"),
  throughBuffer("%p = buffer.duplicate %data : buffer"),
  throughBuffer("%p = buffer.assume.same_root %data, %data : buffer"),
  throughBuffer(`%null = buffer.null : buffer
    %q, %inner = buffer.restrict.begin %null peers %data : buffer, buffer
    %p = buffer.restrict.end %inner : buffer`),
  op(
    `%two = index.constant 2 : index
     %copy = view.duplicate %a : ${X}
     %open = view.refine %copy : ${X} -> view<[%two]xi32>
     view.store %b, %open[1] : i32, view<[%two]xi32>
     buffer.fence scope(device) ordering(seq_cst)
     scf.schedule.fence
     %words = vector.splat %b : vector<4xi32>
     %unused = kernel.tensor.lds.descriptor dgroups(%words) : vector<4xi32> -> kernel.tensor.lds.descriptor
     test.use %b : i32
     %r = view.load %a[1] : ${X} -> i32`,
    [X, "i32"],
    ["i32"],
    (a, b) => (a[1] = b),
  ),
]);

testCases("values that are never seen", [
  op(
    `%never = scalar.constant false : i1
     %bad = scalar.poison : i32
     %r = scf.select %never, %bad, %a : i32
     %lanes = vector.poison : vector<1xi32>
     %s = vector.insert %a into %lanes[0] : i32, vector<1xi32>`,
    ["i32"],
    ["i32", "vector<1xi32>"],
    (a) => [a, [a]],
  ),
  op(
    `%none = vector.empty : vector<0xf32>
     %r = vector.reduce<addf> %none, %a : vector<0xf32>, f32`,
    ["f32"],
    ["f32"],
    (a) => a,
  ),
  op("%r = func.call @small(%a) : (index) -> (index)", ["index"], ["index"], (a) => 10n - a, {
    ...digits,
    functions: `func.def @small(%n: index) -> (index) {
      %ten = index.constant 10 : index
      %is_small = index.cmp ult, %n, %ten : index
      cfg.cond_br %is_small, ^small, ^large
    ^large:
      func.unreachable
    ^small:
      %rest = index.sub %ten, %n : index
      func.return %rest : index
    }`,
  }),
]);

testCases("questions", [
  op(
    `%r = kernel.cluster.id<x> : index
     %s = kernel.cluster.count<x> : index
     %t = kernel.cluster.size<x> : index
     %u = kernel.cluster.workgroup.id<x> : index
     %v = kernel.cluster.workgroup.flat_id : index`,
    [],
    Array(5).fill("index"),
    ({ row }) => [Math.floor(row / WORKGROUP_SIZE), WORKGROUPS, 1, 0, 0],
  ),
  op(
    `%one = scalar.constant 1 : i32
     %r = test.fact_uniform %one : i32 -> i1
     %s = test.fact_uniform %a : i32 -> i1
     %t = test.fact_lane_varying %one : i32 -> i1
     %u = test.fact_lane_predicate %one : i32 -> i1`,
    ["i32"],
    Array(4).fill("i1"),
    () => [1, 0, 0, 0],
  ),
  op(
    `%given = encoding.define #ggml.q4_k : encoding<schema>
     %same = encoding.assume.spec %given, #ggml.q4_k : encoding<schema>
     %k = encoding.assume.match<element_format = u4> %same : encoding<schema>
     %r = encoding.matches<element_format = u4, affine = scale_plus_min> %k : encoding<schema>
     %s = encoding.matches<element_format = u4, payload_packing = dense_lanes> %k : encoding<schema>
     %t = encoding.isa<#ggml.q5_k> %k : encoding<schema>`,
    [],
    Array(3).fill("i1"),
    () => [1, 0, 0],
  ),
  op(
    `%rows = encoding.layout.dense : encoding<layout>
     %dense = encoding.layout.assume.dense %rows : encoding<layout>
     %steps = encoding.layout.strided [%a] : encoding<layout>
     %strided = encoding.layout.assume.strided %steps {rank = 1} : encoding<layout>
     %r = encoding.isa<#encoding.layout.dense> %dense : encoding<layout>
     %s = encoding.isa<#encoding.layout.dense> %strided : encoding<layout>
     %t = encoding.isa<#encoding.layout.strided<strides=[3]>> %strided : encoding<layout>`,
    ["index"],
    Array(3).fill("i1"),
    (a) => [1, 0, a === 3n],
    digits,
  ),
]);

const F8 = { fp8: "f8E4M3", bf8: "f8E5M2" };

function dotCase([left, right]) {
  const byte = (kind, word, i) => decode(F8[kind], Number((word >> BigInt(8 * i)) & 255n));
  const lane = (a, b, c) =>
    times(4).reduce((sum, i) => Math.fround(sum + byte(left, a, i) * byte(right, b, i)), c);
  const [W, V] = ["vector<2xi32>", "vector<2xf32>"];
  return op(
    `%r = vector.dot4f8<${left}${right}> %a, %b, %c : ${W}, ${V}`,
    [W, W, V],
    [V],
    (a, b, c) => c.map((start, i) => lane(a[i], b[i], start)),
    { cpuOnly: true },
  );
}

function hadamardCase(normalization, scale) {
  const V = "vector<2x4xf32>";
  const sign = (i, j) => ((i & j & 1) ^ ((i & j & 2) >> 1) ? -1 : 1);
  const sum = (a, i) => times(4).reduce((total, j) => total + sign(i, j) * a[(i & 4) + j], 0);
  return op(
    `%h = encoding.define #transform.hadamard<normalization=${normalization}> : encoding<transform>
     %r = vector.transform %a, %h : ${V}, encoding<transform> -> ${V}`,
    [V],
    [V],
    (a) => a.map((_, i) => sum(a, i) * scale),
    { domains: [between(-99, 99)] },
  );
}

testCases("8-bit dot products and transforms", [
  [
    ["fp8", "fp8"],
    ["fp8", "bf8"],
    ["bf8", "fp8"],
    ["bf8", "bf8"],
  ].map(dotCase),
  hadamardCase("none", 1),
  hadamardCase("orthonormal", 0.5),
]);

test("kernel.assert fails the launch if any invocation finds it false", async () => {
  const source = `kernel.def @guard() {
    %one = index.constant 1 : index
    %size = index.constant 9 : index
    kernel.launch.config workgroups(%one, %one, %one) workgroup_size(%size, %one, %one) : index
  } launch(%n: index) {
    %id = kernel.workitem.id<x> : index
    %is_inside = index.cmp ult, %id, %n : index
    kernel.assert %is_inside "too few" : i1
    kernel.return
  }`;
  for (const options of [
    ...TARGETS.map((target) => ({ target })),
    GPU_VARIANTS.wgsl,
    GPU_VARIANTS.vulkan,
  ]) {
    const launch = await load(source, options);
    await launch("guard", { n: 9 });
    await assert.rejects(launch("guard", { n: 8 }), {
      code: "KERNEL/ASSERTION",
      message: /too few/,
    });
  }
});
