// Matrix fragments: emulated on every target, and as cooperative matrices on Vulkan.
import assert from "node:assert/strict";
import { test } from "node:test";

import { readText } from "../support/files.mjs";
import { GPU_VARIANTS, subgroupSize } from "../support/gpu-variants.mjs";
import { times } from "../support/lists.mjs";
import { Random } from "../support/numbers.mjs";
import { compile, compiler, run, TARGETS } from "../support/run.mjs";
import { VULKAN } from "../targets/spirv/profiles.mjs";
import { assertValid, instructionsOf } from "../targets/spirv/validate.mjs";
import * as n from "./numbers.mjs";

const MULTIPLY_ADD = 4459;
const ARRAYS = { 8: Uint8Array, 16: Uint16Array, 32: Uint32Array };
const bytes = (type) => n.width(type) / 8;
const arrayOf = (type, values) =>
  ARRAYS[n.width(type)].from(values, (x) => Number(n.toBits(type, n.fit(type, x))));
const constants = (values) =>
  Object.entries(values)
    .map(([name, value]) => `%${name} = index.constant ${value} : index`)
    .join("\n");

/**
 * Each subgroup adds `steps` products to its own tile of C, with B stored by columns. Two sums swap
 * places in each step, so that one takes the even products and the other, from a constant, the odd.
 */
function gemm({
  M,
  N,
  K,
  from,
  to,
  lanes,
  groups = 2,
  steps = 2,
  flags = "",
  finish = "",
  staged,
}) {
  const share = (count, type) => `vector<${Math.ceil(count / lanes)}x${type}>`;
  const [L, R, S] = [share(M * K, from), share(K * N, from), share(M * N, to)];
  const A = `view<${groups * M}x${steps * K}x${from}>`;
  const B = `view<${steps * K}x${N}x${from}, #encoding.layout.strided<strides=[1, ${steps * K}]>>`;
  const C = `view<${groups * M}x${2 * N}x${to}>`;
  const stage = `%size = index.constant ${steps * K * N * bytes(from)} : offset
    %start = index.constant 0 : offset
    %shared = buffer.alloca<workgroup> align(16) %size : buffer
    %tile = buffer.view %shared[%start] : buffer -> ${B}
    %item = kernel.workitem.id<x> : index
    %is_first = index.cmp eq, %item, %zero : index
    %token = kernel.async.copy.mask %b to %tile, %is_first {direction = global_to_workgroup} : ${B} to ${B}, i1 -> kernel.async.token
    kernel.barrier<workgroup> scope(workgroup) ordering(acq_rel)`;
  return `target.generic<reference> @lanes {subgroup_size = ${lanes}}
  kernel.def target(@lanes) @gemm() {
    ${constants({ one: 1, size: groups * lanes })}
    kernel.launch.config workgroups(%one, %one, %one) workgroup_size(%size, %one, %one) : index
  } launch(%a: ${A}, %b: ${B}, %c: ${C}) {
    ${constants({ zero: 0, m: M, n: N, k: K, end: steps * K })}
    ${staged ? stage : ""}
    %group = kernel.subgroup.id : index
    %row = index.mul %group, %m : index
    %loaded = vector.fragment.load<init> %c[%row, 0] shape [%m, %n] : ${C} -> ${S}
    %threes = vector.splat${n.isFloat(to) ? "f -3.0" : "i -3"} : ${S}
    %filled = vector.fragment<init> %threes shape [%m, %n] : ${S}
    %even, %odd = scf.for %at = [%zero to %end step %k](%now = %loaded : ${S}, %next = %filled : ${S}) -> (${S}, ${S}) {
      %lhs = vector.fragment.load<lhs> %a[%row, %at] shape [%m, %k] : ${A} -> ${L}
      %rhs = vector.fragment.load<rhs> %${staged ? "tile" : "b"}[%at, 0] shape [%k, %n] : ${B} -> ${R}
      %sum = vector.mma${flags} %lhs, %rhs, %now : ${L}, ${R}, ${S}
      scf.yield %next, %sum : ${S}, ${S}
    }
    %last = ${finish ? `vector.${finish} %odd, %odd` : "vector.duplicate %odd"} : ${S}
    vector.fragment.store<result> %even, %c[%row, 0] shape [%m, %n] : ${S}, ${C}
    vector.fragment.store<result> %last, %c[%row, %n] shape [%m, %n] : ${S}, ${C}
    kernel.return
  }`;
}

async function assertProduct(shape, options) {
  const { M, N, K, from, to, groups = 2, steps = 2, flags, finish } = shape;
  const random = new Random(7);
  const [depth, top] = [steps * K, n.isFloat(from) ? 4 : 127];
  const [a, b] = [groups * M, N].map((lines) => times(lines * depth, () => random.int(-top, top)));
  const c = times(groups * M * 2 * N, () =>
    flags ? random.pick([2 ** 31 - 9, 9 - 2 ** 31]) : random.int(-9, 9),
  );
  const expected = c.map((start, i) => {
    const [row, column] = [Math.floor(i / (2 * N)), i % N];
    const isOdd = i % (2 * N) >= N;
    let sum = isOdd ? -3 : start;
    for (let k = 0; k < depth; k++)
      if (Math.floor(k / K) % 2 === +isOdd) sum += a[row * depth + k] * b[column * depth + k];
    if (flags) sum = Math.min(Math.max(sum, -(2 ** 31)), 2 ** 31 - 1);
    return isOdd && finish ? 2 * sum : sum;
  });
  const values = { a: arrayOf(from, a), b: arrayOf(from, b), c: arrayOf(to, c) };
  const output = await run(gemm(shape), "gemm", values, { ...options, retarget: true });
  assert.deepEqual(output.c, arrayOf(to, expected), JSON.stringify([shape, options.target]));
}

const HALVES = { M: 16, N: 16, K: 16, from: "f16", to: "f32", lanes: 32 };

test("emulated products", async () => {
  const shapes = [
    HALVES,
    { M: 3, N: 5, K: 7, from: "bf16", to: "f16", lanes: 4, groups: 3, steps: 4, finish: "addf" },
    { M: 8, N: 4, K: 2, from: "f32", to: "f32", lanes: 64, groups: 1, staged: true },
    { M: 2, N: 2, K: 4, from: "i8", to: "i32", lanes: 1, groups: 1 },
    { M: 8, N: 8, K: 8, from: "i8", to: "i32", lanes: 8, flags: "<saturate>" },
  ];
  for (const shape of shapes) for (const target of TARGETS) await assertProduct(shape, { target });
  for (const [i, options] of Object.values(GPU_VARIANTS).entries())
    await assertProduct(shapes[[0, 4, 1, 2][i % 4]], options);
});

test("a batch, and a result that becomes a factor", async () => {
  const shape = "shape [blocks(%two), %two, %two]";
  const source = `func.def public @cube(%m: view<2x2x2xi8>, %out: view<2x2x2xi16>) {
    %two = index.constant 2 : index
    %lhs = vector.fragment.load<lhs> %m[0, 0, 0] ${shape} : view<2x2x2xi8> -> vector<8xi8>
    %rhs = vector.fragment.load<rhs> %m[0, 0, 0] ${shape} : view<2x2x2xi8> -> vector<16xi16>
    %zero = vector.splati 0 : vector<8xi32>
    %square = vector.mma %lhs, %rhs, %zero : vector<8xi8>, vector<16xi16>, vector<8xi32>
    %again = vector.fragment.repack<lhs> %square ${shape} : vector<8xi32> -> vector<8xi16>
    %cube = vector.mma %again, %rhs, %zero : vector<8xi16>, vector<16xi16>, vector<8xi32>
    vector.fragment.store<result> %cube, %out[0, 0, 0] ${shape} : vector<8xi32>, view<2x2x2xi16>
    func.return
  }`;
  for (const target of TARGETS) {
    const values = { m: Int8Array.of(1, 2, 3, 4, 0, -5, 1, 0), out: new Int16Array(8) };
    const { out } = await run(source, "cube", values, { target });
    assert.deepEqual([...out], [37, 54, 81, 118, 0, 25, -5, 0]);
  }
});

// ---- Cooperative matrices ----

/** The dump of lavapipe, with the rows that it reports for a subgroup of this size. */
function deviceWithRows(size = subgroupSize) {
  const text = readText("tests/profile/inputs/lavapipe.json");
  const dump = JSON.parse(text.replace(/("(?:min|max)?[sS]ubgroupSize": )8/g, `$1${size}`));
  const sizes = { MSize: size, NSize: size, KSize: size, saturatingAccumulation: false };
  const type = (name) => `VK_COMPONENT_TYPE_${name}_KHR`;
  const row = (A, C) => ({
    ...sizes,
    AType: A,
    BType: A,
    CType: C,
    ResultType: C,
    scope: "VK_SCOPE_SUBGROUP_KHR",
  });
  dump.capabilities.device.properties.VkCooperativeMatrixPropertiesKHR = [
    row(type("FLOAT16"), type("FLOAT16")),
    row(type("FLOAT16"), type("FLOAT32")),
    { ...row(3, 5), scope: 3 },
    row("VK_COMPONENT_TYPE_FLOAT8_E4M3_EXT", type("FLOAT32")),
  ];
  return dump;
}

async function isCooperative(shape, profile) {
  const artifact = await compile(gemm(shape), { target: VULKAN, profile, retarget: true });
  assertValid(artifact);
  return instructionsOf(artifact.code).some(({ op }) => op === MULTIPLY_ADD);
}

const NATIVE = {
  ...HALVES,
  M: subgroupSize,
  N: subgroupSize,
  K: subgroupSize,
  lanes: subgroupSize,
};

test("a Vulkan profile's rows replace the built-in ones", async () => {
  const rows = (await compiler.importProfile(deviceWithRows(8))).targetEnv.cooperativeMatrixRows;
  assert.deepEqual(
    rows
      .filter(({ available }) => available)
      .map(({ m, lhs, result, operands }) => [m, lhs, result, operands.length]),
    [
      [8, "f16", "f16", 0],
      [8, "f16", "f32", 0],
      [8, "s8", "s32", 4],
    ],
  );
});

test("cooperative products run where the device has the row", async () => {
  const profile = deviceWithRows();
  const changes = [
    { steps: 4 },
    { to: "f16", groups: 1 },
    { from: "i8", to: "i32" },
    { staged: true },
  ];
  for (const shape of changes.map((change) => ({ ...NATIVE, ...change }))) {
    assert.ok(await isCooperative(shape, profile));
    await assertProduct(shape, { target: VULKAN, profile });
  }
});

test("a cooperative store stays inside its buffer", async () => {
  const options = { target: VULKAN, profile: deviceWithRows(), retarget: true };
  const tile = 2 * NATIVE.M * NATIVE.N;
  const ones = arrayOf("f16", Array(2 * tile).fill(1));
  const values = { a: ones, b: ones.slice(), c: new Float32Array(2 * tile - 1) };
  const { c } = await run(gemm(NATIVE), "gemm", values, options);
  const isStored = (i) => i < tile || i % (2 * NATIVE.N) < NATIVE.N;
  const sum = (i) => NATIVE.K - (i % (2 * NATIVE.N) < NATIVE.N ? 0 : 3);
  assert.deepEqual(
    [...c],
    times(c.length, (i) => (isStored(i) ? sum(i) : 0)),
  );
});

test("fragments are emulated where no row serves, or their lanes are used", async () => {
  const profile = deviceWithRows();
  const changes = [
    { K: 3 },
    { from: "f32" },
    { lanes: 2 * subgroupSize },
    { from: "i8", to: "i32", flags: "<saturate>" },
  ];
  for (const change of changes)
    assert.ok(!(await isCooperative({ ...NATIVE, ...change }, profile)));
  assert.ok(!(await isCooperative({ ...NATIVE, finish: "addf" }, profile)));
  await assertProduct({ ...NATIVE, finish: "addf" }, { target: VULKAN, profile });
});

test("a warning points at the op that forces emulation", async () => {
  const options = { target: VULKAN, profile: deviceWithRows(), retarget: true };
  const { diagnostics } = await compiler.compile(gemm({ ...NATIVE, finish: "addf" }), options);
  assert.deepEqual(
    diagnostics.map(({ code }) => code),
    ["TARGET/EMULATED_MATRIX"],
  );
  assert.match(diagnostics[0].rendered, /%last = vector.addf/);
});

test("each built-in row that Loom can reach gives valid SPIR-V", async () => {
  const names =
    "cooperativeMatrix float16 int8 storageBuffer8BitAccess bfloat16Type bfloat16CooperativeMatrix";
  const features = Object.fromEntries(names.split(" ").map((name) => [name, true]));
  const profile = { features, limits: { subgroupSize: 32 } };
  for (const change of [
    {},
    { from: "bf16" },
    { K: 32, from: "i8", to: "i32", flags: "<saturate>" },
  ])
    assert.ok(await isCooperative({ ...HALVES, ...change }, profile));
});
