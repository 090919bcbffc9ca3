// Globals, the addresses of buffers, layouts chosen at run time, asynchronous copies and workloads.
import assert from "node:assert/strict";
import { test } from "node:test";

import { GPU_VARIANTS } from "../support/gpu-variants.mjs";
import { load, run, runtimeFor, TARGETS } from "../support/run.mjs";
import { between, op, SUBGROUP_SIZE, testCases, WORKGROUP_SIZE } from "./harness.mjs";
import * as n from "./numbers.mjs";

const EVERYWHERE = [
  ...TARGETS.map((target) => ({ target })),
  GPU_VARIANTS.wgsl,
  GPU_VARIANTS.spirv,
  GPU_VARIANTS.vulkan,
];
const bit = (truth) => BigInt(truth);

const GLOBALS = `global.constant @gain : f32 = 1.5
  global.constant @limit : index
  global.constant @squares : view<[%n]xi32, %layout>
  global.rodata.def @primes = align(4) bytes("020305070b")
  func.def initializer @start() {
    %zero = index.constant 0 : index
    %one = index.constant 1 : index
    %five = index.constant 5 : index
    global.store %five, @limit : index
    %count = global.load @limit : index
    %size = index.constant 40 : offset
    %base = index.constant 0 : offset
    %memory = buffer.alloca<private> align(4) %size : buffer
    %layout = encoding.layout.strided [2] : encoding<layout>
    %table = buffer.view %memory[%base] : buffer -> view<[%count]xi32, %layout>
    scf.for %i = [%zero to %count step %one] {
      %root = index.cast %i : index to i32
      %square = scalar.muli %root, %root : i32
      view.store %square, %table[%i] : i32, view<[%count]xi32, %layout>
    }
    global.store %table, @squares : view<[%count]xi32, %layout>
    func.return
  }`;

test("constants, read-only data and initializers", async () => {
  const source = `${GLOBALS}
  func.def public @look(%i: index, %at: offset) -> (f32, i32, i32, index) {
    %none = scalar.constant -1 : i32
    %zero = index.constant 0 : index
    %is_given = index.cmp sge, %i, %zero : index
    %square = scf.if %is_given -> (i32) {
      %table, %n, %layout = global.load @squares : view<[%n]xi32, %layout>
      %found = view.load %table[%i] : view<[%n]xi32, %layout> -> i32
      scf.yield %found : i32
    } else {
      %unused = global.load @primes : buffer
      scf.yield %none : i32
    }
    %gain = global.load @gain : f32
    %primes = global.load @primes : buffer
    %prime = buffer.load.i8.u %primes[%at]
    %table, %n, %layout = global.load @squares : view<[%n]xi32, %layout>
    func.return %gain, %square, %prime, %n : f32, i32, i32, index
  }`;
  for (const options of EVERYWHERE) {
    const call = await load(source, options);
    assert.deepEqual((await call("look", { i: 3, at: 4 })).results, [1.5, 9, 11, 5]);
    assert.deepEqual((await call("look", { i: -1, at: 0 })).results, [1.5, -1, 2, 5]);
  }
});

const VARIABLES = `global.variable @count : i64 = -2
  global.variable @pair : vector<2xf16>
  global.variable @flag : i1 = true
  global.constant @seed : index
  func.def public initializer @sow(%seed: index) {
    global.store %seed, @seed : index
    func.return
  }
  func.def initializer @start() {
    %pair = vector.constantf [1.0, -0.5] : vector<2xf16>
    global.store %pair, @pair : vector<2xf16>
    func.return
  }
  func.def public @step() -> (i64, vector<2xf16>, i1, index) {
    %count = global.load @count : i64
    %pair = global.load @pair : vector<2xf16>
    %flag = global.load @flag : i1
    %seed = global.load @seed : index
    %one = scalar.constant 1 : i64
    %more = scalar.addi %count, %one : i64
    %twice = vector.addf %pair, %pair : vector<2xf16>
    %flipped = scalar.trunci %count : i64 to i1
    global.store %more, @count : i64
    global.store %twice, @pair : vector<2xf16>
    global.store %flipped, @flag : i1
    func.return %count, %pair, %flag, %seed : i64, vector<2xf16>, i1, index
  }`;

test("variables last as long as their program", async () => {
  for (const options of EVERYWHERE) {
    const all = { ...options, entry: ["step", "sow"] };
    const [call, other] = [await load(VARIABLES, all), await load(VARIABLES, all)];
    assert.deepEqual((await call("step")).results, [-2n, [1, -0.5], true, 0]);
    await call("sow", { seed: 7 });
    assert.deepEqual((await call("step")).results, [-1n, [2, -1], false, 7]);
    assert.deepEqual((await call("step")).results, [0n, [4, -2], true, 7]);
    assert.deepEqual((await other("step")).results, [-2n, [1, -0.5], true, 0]);
  }
});

test("a kernel takes vectors, and its grid may come from a buffer", async () => {
  const source = `kernel.def @spread(%counts: view<2xi32>, %which: index) {
    %one = index.constant 1 : index
    %count = view.load %counts[%which] : view<2xi32> -> i32
    %groups = index.cast %count : i32 to index
    kernel.launch.config workgroups(%groups, %one, %one) workgroup_size(%one, %one, %one) : index
  } launch(%v: vector<3xi16>, %out: view<4xi16>) {
    %i = kernel.workgroup.id<x> : index
    %lane = vector.extract %v[%i] : vector<3xi16> -> i16
    view.store %lane, %out[%i] : i16, view<4xi16>
    kernel.return
  }`;
  for (const options of EVERYWHERE) {
    const launch = await load(source, options);
    const runtime = await runtimeFor(options.target);
    const counts = runtime.createBuffer(Int32Array.of(3, 0));
    const values = { v: [-7, 8, 9], out: new Int16Array(4) };
    const some = await launch("spread", values, { workload: { counts, which: 0 } });
    assert.deepEqual(
      [some.grid, [...some.out]],
      [
        [3, 1, 1],
        [-7, 8, 9, 0],
      ],
      options.target,
    );
    const none = await launch("spread", values, { workload: { counts, which: 1 } });
    assert.deepEqual(
      [none.grid, [...none.out]],
      [
        [0, 1, 1],
        [0, 0, 0, 0],
      ],
    );
  }
});

test("func.location holds its own text", async () => {
  const text = '[#func.location.file<"a.c", range=[1, 1, 1, 9]>]';
  const source = `func.def public @where(%out: buffer) {
    %zero = index.constant 0 : offset
    %place = func.location ${text} : buffer
    %length = buffer.length %place
    buffer.copy %place[%zero], %out[%zero], %length
    func.return
  }`;
  for (const target of TARGETS) {
    const { out } = await run(
      source,
      "where",
      { out: new Uint8Array(text.length + 1) },
      { target },
    );
    assert.equal(new TextDecoder().decode(out), `${text}\0`);
  }
});

const PICK = `%size = index.constant 4 : offset
  %own = buffer.alloca<private> align(4) %size : buffer
  %null = buffer.null : buffer
  %p = scf.lookup %a { 0 = (%null), 1 = (%own) } default(%data) : buffer`;
const small = between(0, 2);

testCases("addresses", [
  op(`${PICK}\n%r = buffer.compare.null %p : buffer`, ["index"], ["i1"], (a) => bit(a === 0n), {
    domains: [small],
  }),
  op(`%null = buffer.null : buffer\n%r = buffer.length %null`, [], ["offset"], () => 0),
  op(
    `%empty = buffer.constant bytes("") : buffer\n%r = buffer.compare.null %empty : buffer`,
    [],
    ["i1"],
    () => 0,
  ),
  op(
    `${PICK}
     %r = buffer.compare.address eq, %p[%b], %data[%c]
     %s = buffer.compare.address ne, %p[%b], %own[%c]`,
    ["index", "offset", "offset"],
    ["i1", "i1"],
    (a, b, c) => [bit(a === 2n && b === c), bit(a !== 1n || b !== c)],
    { domains: [small, small, small] },
  ),
  ["i64", "i32", "index"].map((T) =>
    op(
      `%same = buffer.assume.alignment %data {minimum_alignment = 4} : buffer
       %r = buffer.distance %same[%a], %data[%b] : ${T}`,
      ["offset", "offset"],
      [T],
      (a, b) => a - b,
      { domains: [between(0, 2 ** 31 - 1), between(0, 2 ** 31 - 1)] },
    ),
  ),
]);

const LAYOUTS = `%dense = encoding.layout.dense : encoding<layout>
  %strided = encoding.layout.strided [1, 2] : encoding<layout>`;
const THROUGH = `%grid = buffer.view %data[%a_at] : buffer -> view<2x3xi32, %layout>
  %r = view.load %grid[1, 1] : view<2x3xi32, %layout> -> i32
  %s = encoding.isa<#encoding.layout.dense> %layout : encoding<layout>`;

testCases("a layout that is chosen at run time", [
  op(
    `${LAYOUTS}\n%layout = scf.select %b, %dense, %strided : encoding<layout>\n${THROUGH}`,
    ["view<6xi32>", "i1"],
    ["i32", "i1"],
    (a, b) => [a[b ? 4 : 3], b],
  ),
  op(
    `${LAYOUTS}
     %zero = index.constant 0 : index
     %one = index.constant 1 : index
     %layout, %other = scf.for %i = [%zero to %b step %one](%x = %dense : encoding<layout>, %y = %strided : encoding<layout>) -> (encoding<layout>, encoding<layout>) {
       scf.yield %y, %x : encoding<layout>, encoding<layout>
     }
     ${THROUGH}`,
    ["view<6xi32>", "index"],
    ["i32", "i1"],
    (a, b) => [a[b % 2n ? 3 : 4], 1n - (b % 2n)],
    { domains: [undefined, between(0, 3)] },
  ),
]);

const CACHE = "cache_scope = device, cache_temporal = regular";
const COPY = `{${CACHE}, direction = global_to_workgroup}`;
const WAIT = `-> kernel.async.token
  %group = kernel.async.group %token : kernel.async.token -> kernel.async.group
  kernel.async.wait %group {newer_groups = 0} : kernel.async.group`;
const X = "view<4xi16>";
const copyIf =
  (holds) =>
  (a, b, ...rest) =>
    void (holds(...rest) && a.forEach((x, i) => (b[i] = x)));
const COLUMNS = "view<2x[%three]xi16, #encoding.layout.strided<strides=[1, 2]>>";

/** Each invocation reads what the first of its subgroup has gathered, or else the 5 from before. */
function gatherCase(mask) {
  const ROWS = `view<${SUBGROUP_SIZE}x3xi32>`;
  const code = `%size = index.constant ${2 * 12 * SUBGROUP_SIZE} : offset
    %each = index.constant ${12 * SUBGROUP_SIZE} : offset
    %shared = buffer.alloca<workgroup> align(16) %size : buffer
    %subgroup = kernel.subgroup.id : index
    %lane = kernel.subgroup.lane.id : index
    %base = index.scale %subgroup, %each : index, offset -> offset
    %rows = buffer.view %shared[%base] : buffer -> ${ROWS}
    %five = scalar.constant 5 : i32
    view.store %five, %rows[%lane, 1] : i32, ${ROWS}
    %token = kernel.async.gather${mask ? ".mask" : ""} %a to %rows${mask ? ", %b" : ""} {${CACHE}} : view<2xi32> to ${ROWS}${mask ? ", i1" : ""} ${WAIT}
    %phase = kernel.barrier.arrive<workgroup> scope(${mask ? "subgroup" : "workgroup"}) ordering(acq_rel) -> kernel.barrier.phase
    kernel.barrier.wait %phase : kernel.barrier.phase
    %r = view.load %rows[3, 1] : ${ROWS} -> i32`;
  return op(code, ["view<2xi32>", "i1"], ["i32"], (a, b, { row, rows }) => {
    const [source, isOn] = rows[row - ((row % WORKGROUP_SIZE) % SUBGROUP_SIZE) + 3];
    return isOn || !mask ? source[1] : 5;
  });
}

testCases("asynchronous copies and split barriers", [
  op(
    `%token = kernel.async.copy %a to %b ${COPY} : ${X} to ${X} ${WAIT}`,
    [X, X],
    [],
    copyIf(() => true),
  ),
  op(
    `%token = kernel.async.copy.mask %a to %b, %c ${COPY} : ${X} to ${X}, i1 ${WAIT}`,
    [X, X, "i1"],
    [],
    copyIf((c) => c),
  ),
  op(
    `%three = index.constant 3 : index
     %columns = buffer.view %data[%a_at] : buffer -> ${COLUMNS}
     %token = kernel.async.copy %columns to %b ${COPY} : ${COLUMNS} to view<3xi32> ${WAIT}`,
    ["view<6xi16>", "view<3xi32>"],
    [],
    (a, b) =>
      [
        [0, 2],
        [4, 1],
        [3, 5],
      ].forEach(([low, high], i) => (b[i] = n.unsigned("i16", a[low]) + (a[high] << 16n))),
  ),
  op(
    `%token = kernel.async.cluster.gather %a to %b using %c {${CACHE}} : ${X} to ${X}, i32 ${WAIT}`,
    [X, X, "i32"],
    [],
    copyIf((c) => c & 1n),
  ),
  op(
    `%token = kernel.async.cluster.gather.mask %a to %b using %c, %d {${CACHE}} : ${X} to ${X}, i32, i1 ${WAIT}`,
    [X, X, "i32", "i1"],
    [],
    copyIf((c, d) => c & d),
  ),
  gatherCase(false),
  gatherCase(true),
]);
