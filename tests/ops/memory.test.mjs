// Views, buffers, masked and gathered access, and atomics.
import assert from "node:assert/strict";
import { test } from "node:test";

import { times } from "../support/lists.mjs";
import { run, TARGETS } from "../support/run.mjs";
import { between, oneOf, op, testCases, vectorOf } from "./harness.mjs";
import * as n from "./numbers.mjs";
import { COMBINERS, FLOATS, INTEGERS } from "./numbers.mjs";

const ORDER = "{ordering = relaxed, scope = device}";
const ORDERS = "{success_ordering = seq_cst, failure_ordering = relaxed, scope = device}";
const MASK = "vector<3xi1>";
const OFFSETS = "vector<3xi32>";
const ALL = [1n, 1n, 1n];

// Offsets from element 3 that differ between lanes, and ones that may repeat.
const distinct = (random, lane) => 2 * lane - 3 + random.int(0, 1);
const repeating = between(-1, 1);

function accessCases(T) {
  const [X, V] = [`view<8x${T}>`, vectorOf(3, T)];
  const start = { domains: [undefined, between(0, 5)] };
  const spread = { domains: [undefined, distinct] };
  const inRow = (b) => [b, b + 1n, b + 2n];
  const fromMiddle = (b) => b.map((offset) => offset + 3n);
  const packed = (b, mask) => [b, b + mask[0], b + mask[0] + mask[1]];
  const load = (places) => (a, b, c, d) => places(b, d).map((at, i) => (d[i] ? a[at] : c[i]));
  const store = (places) => (a, b, c, d) => places(b, d).forEach((at, i) => d[i] && (a[at] = c[i]));
  const row = [X, "index", V, MASK];
  const gather = [X, OFFSETS, V, MASK];
  return [
    op(`%r = view.load %a[%b] : ${X} -> ${T}`, [X, "index"], [T], (a, b) => a[b], start),
    op(
      `view.store %c, %a[%b] : ${T}, ${X}`,
      [X, "index", T],
      [],
      (a, b, c) => void (a[b] = c),
      start,
    ),
    op(
      `%r = vector.load %a[%b] : ${X} -> ${V}`,
      [X, "index"],
      [V],
      (a, b) => load(inRow)(a, b, [], ALL),
      start,
    ),
    op(
      `vector.store %c, %a[%b] : ${V}, ${X}`,
      [X, "index", V],
      [],
      (a, b, c) => store(inRow)(a, b, c, ALL),
      start,
    ),
    op(`%r = vector.load.mask %a[%b], %d, %c : ${X}, ${MASK}, ${V}`, row, [V], load(inRow), start),
    op(`vector.store.mask %c, %a[%b], %d : ${V}, ${X}, ${MASK}`, row, [], store(inRow), start),
    op(
      `%r = vector.load.expand %a[%b], %d, %c : ${X}, ${MASK}, ${V}`,
      row,
      [V],
      load(packed),
      start,
    ),
    op(`vector.store.compress %c, %a[%b], %d : ${V}, ${X}, ${MASK}`, row, [], store(packed), start),
    op(
      `%r = vector.gather %a[3][%b] : ${X}, ${OFFSETS} -> ${V}`,
      [X, OFFSETS],
      [V],
      (a, b) => load(fromMiddle)(a, b, [], ALL),
      spread,
    ),
    op(
      `vector.scatter %c, %a[3][%b] : ${V}, ${X}, ${OFFSETS}`,
      [X, OFFSETS, V],
      [],
      (a, b, c) => store(fromMiddle)(a, b, c, ALL),
      spread,
    ),
    op(
      `%r = vector.gather.mask %a[3][%b], %d, %c : ${X}, ${OFFSETS}, ${MASK}, ${V}`,
      gather,
      [V],
      load(fromMiddle),
      spread,
    ),
    op(
      `vector.scatter.mask %c, %a[3][%b], %d : ${V}, ${X}, ${OFFSETS}, ${MASK}`,
      gather,
      [],
      store(fromMiddle),
      spread,
    ),
  ];
}

testCases("loads and stores", [...INTEGERS, ...FLOATS].map(accessCases));

const GRID = "view<4x4xi32>";
const BYTES = "view<16xi8>";
const small = { domains: [undefined, between(0, 2), between(1, 2)] };
const littleEndian = (bytes) => bytes.reduceRight((x, b) => (x << 8n) | n.unsigned("i8", b), 0n);

// %b and %c are small positions in %a.
const onGrid = (code, to, expect) => op(code, [GRID, "index", "index"], [to], expect, small);

testCases("views and layouts", [
  onGrid(`%r = vector.load %a[%b, %c] : ${GRID} -> vector<2x2xi32>`, "vector<2x2xi32>", (a, b, c) =>
    [0n, 1n, 4n, 5n].map((i) => a[4n * b + c + i]),
  ),
  onGrid(
    `%x, %l = view.subview %a[%b, %c] : ${GRID} -> view<2x2xi32, %l>
     %r = view.load %x[1, 1] : view<2x2xi32, %l> -> i32`,
    "i32",
    (a, b, c) => a[4n * b + c + 5n],
  ),
  onGrid(
    `%l = encoding.layout.strided [1, %c] : encoding<layout>
     %x = buffer.view %data[%a_at] : buffer -> view<3x3xi32, %l>
     %r = vector.load %x[%b, 0] : view<3x3xi32, %l> -> vector<3xi32>`,
    "vector<3xi32>",
    (a, b, c) => [a[b], a[b + c], a[b + 2n * c]],
  ),
  onGrid(
    `%x = buffer.view %data[%a_at] : buffer -> view<3x3xi32, #encoding.layout.strided<strides=[5, 2]>>
     %r = view.load %x[%b, %c] : view<3x3xi32, #encoding.layout.strided<strides=[5, 2]>> -> i32`,
    "i32",
    (a, b, c) => a[5n * b + 2n * c],
  ),
  onGrid(
    `%x = buffer.view %data[%a_at] : buffer -> view<3x[%c]xi32>
     %r = view.load %x[%b, 0] : view<3x[%c]xi32> -> i32`,
    "i32",
    (a, b, c) => a[b * c],
  ),
  onGrid(
    `%x = view.bitcast %a : ${GRID} -> view<32xi16>
     view.prefetch %x[%b] {intent = read, locality = l2} : view<32xi16>
     %r = view.load %x[%b] : view<32xi16> -> i16`,
    "i16",
    (a, b) => a[b / 2n] >> (16n * (b % 2n)),
  ),
  op(
    `%x = scf.select %c, %a, %b : ${BYTES}
     %r = view.load %x[5] : ${BYTES} -> i8`,
    [BYTES, BYTES, "i1"],
    ["i8"],
    (a, b, c) => (c ? a : b)[5],
  ),
  op(
    `%size = index.constant 16 : offset
     %zero = index.constant 0 : offset
     %own = buffer.alloca<private> align(16) %size : buffer
     %x = buffer.view %own[%zero] : buffer -> view<4xi32>
     vector.store %a, %x[0] : vector<4xi32>, view<4xi32>
     %r = view.load %x[%b] : view<4xi32> -> i32`,
    ["vector<4xi32>", "index"],
    ["i32"],
    (a, b) => a[b],
    small,
  ),
]);

// %at is %b bytes into %a, and %c is a length.
const onBytes = (code, extra, to, expect, domain) =>
  op(
    `%at = index.add %a_at, %b : offset\n${code}`,
    [BYTES, "offset", "offset", ...extra],
    to,
    (a, b, c, d) => expect(a, Number(b), Number(c), d),
    { domains: [domain, between(0, 5), between(0, 11), domain] },
  );

function compareBytes(a, at, length, d) {
  const difference = times(length, (i) => n.unsigned("i8", a[at + i]) - n.unsigned("i8", d[i]));
  return Math.sign(Number(difference.find((x) => x !== 0n) ?? 0));
}

testCases("bytes", [
  onBytes("%r = buffer.load.i8.u %data[%at]", [], ["i32"], (a, at) => n.unsigned("i8", a[at])),
  onBytes("buffer.store.i8 %d, %data[%at]", ["i32"], [], (a, at, _, d) => void (a[at] = d)),
  onBytes(
    "buffer.copy %data[%d_at], %data[%at], %c",
    [BYTES],
    [],
    (a, at, length, d) => void a.splice(at, length, ...d.slice(0, length)),
  ),
  onBytes(
    "%r = buffer.compare %data[%at], %data[%d_at], %c",
    [BYTES],
    ["i32"],
    compareBytes,
    between(-1, 0),
  ),
  INTEGERS.map((T) => [
    onBytes(`buffer.fill %d, %data[%at], %c : ${T}`, [T], [], (a, at, length, d) => {
      for (let i = 0; i < length; i++) a[at + i] = d >> BigInt((8 * i) % n.width(T));
    }),
    onBytes(
      `%x = buffer.view %data[%at] : buffer -> view<1x${T}, align(1)>
       %r = view.load %x[0] : view<1x${T}, align(1)> -> ${T}`,
      [],
      [T],
      (a, at) => littleEndian(a.slice(at, at + 8)),
    ),
  ]),
  onBytes(
    "%r, %s, %t = buffer.pack [align(4) %b, align(8) %c] : offset",
    [],
    ["offset", "offset", "offset"],
    (_, b, c) => {
      const roundUp = (x) => Math.ceil(x / 8) * 8;
      return [roundUp(roundUp(b) + c), 0, roundUp(b)];
    },
  ),
  onBytes(
    `%x = buffer.alloca.init<private> align(4) bytes("00ff10203040") : buffer
     %r = buffer.load.i8.u %x[%b]
     %s = buffer.length %x`,
    [],
    ["i32", "offset"],
    (_, at) => [[0, 255, 16, 32, 48, 64][at], 6],
  ),
]);

const ATOMIC_KINDS = {
  ...Object.fromEntries(
    Object.keys(COMBINERS)
      .filter((kind) => !kind.startsWith("mul"))
      .map((kind) => [kind, COMBINERS[kind][0]]),
  ),
  subi: (a, b) => a - b,
  xchgi: (_, b) => b,
  xchgf: (_, b) => b,
};

const updater = (kind, T) => (memory, at, x) => {
  const old = memory[at];
  memory[at] = n.fit(T, ATOMIC_KINDS[kind](old, x, T));
  return old;
};

function scalarAtomic(kind, T) {
  const X = `view<2x${T}>`;
  const code = `%r = view.atomic.rmw<${kind}> %b, %a[1] ${ORDER} : ${T}, ${X} -> ${T}`;
  const options = kind.endsWith("numf") ? { tolerance: 0 } : {};
  return op(code, [X, T], [T], (a, b) => updater(kind, T)(a, 1, b), options);
}

function otherAtomics(T) {
  const [X, V] = [`view<8x${T}>`, vectorOf(3, T)];
  const kind = n.isFloat(T) ? "addf" : "addi";
  const update = (a, b, c, d) =>
    b.map((at, i) => (d[i] ? updater(kind, T)(a, at + 3n, c[i]) : c[i]));
  const exchange = (a, at, wanted, replacement) => {
    const old = a[at];
    if (Object.is(old, wanted)) a[at] = replacement;
    return old;
  };
  const few = oneOf([0, -0, 1, -1]);
  const lanes = (offsets) => ({ domains: [few, offsets, few, few] });
  const masked = [X, OFFSETS, V, MASK];
  const types = `${V}, ${X}, ${OFFSETS}`;
  return [
    op(`%r = view.atomic.load %a[1] ${ORDER} : ${X} -> ${T}`, [X], [T], (a) => a[1]),
    op(`view.atomic.store %b, %a[1] ${ORDER} : ${T}, ${X}`, [X, T], [], (a, b) => void (a[1] = b)),
    op(
      `view.atomic.reduce<${kind}> %b, %a[1] ${ORDER} : ${T}, ${X}`,
      [X, T],
      [],
      (a, b) => void updater(kind, T)(a, 1, b),
    ),
    op(
      `%r = view.atomic.cmpxchg %b, %c, %a[1] ${ORDERS} : ${T}, ${X} -> ${T}`,
      [X, T, T],
      [T],
      (a, b, c) => exchange(a, 1, b, c),
      { domains: [few, few] },
    ),
    op(
      `%r = vector.atomic.rmw<${kind}> %c, %a[3][%b] ${ORDER} : ${types}`,
      [X, OFFSETS, V],
      [V],
      (a, b, c) => update(a, b, c, ALL),
      lanes(distinct),
    ),
    op(
      `vector.atomic.reduce<${kind}> %c, %a[3][%b] ${ORDER} : ${types}`,
      [X, OFFSETS, V],
      [],
      (a, b, c) => void update(a, b, c, ALL),
      lanes(repeating),
    ),
    op(
      `%r = vector.atomic.rmw.mask<${kind}> %c, %a[3][%b], %d, %c ${ORDER} : ${types}, ${MASK}, ${V}`,
      masked,
      [V],
      update,
      lanes(distinct),
    ),
    op(
      `vector.atomic.reduce.mask<${kind}> %c, %a[3][%b], %d ${ORDER} : ${types}, ${MASK}`,
      masked,
      [],
      (...row) => void update(...row),
      lanes(repeating),
    ),
    op(
      `%r = vector.atomic.cmpxchg %c, %d, %a[3][%b] ${ORDERS} : ${types} -> ${V}`,
      [X, OFFSETS, V, V],
      [V],
      (a, b, c, d) => b.map((at, i) => exchange(a, at + 3n, c[i], d[i])),
      lanes(distinct),
    ),
  ];
}

testCases("atomics", [
  Object.keys(ATOMIC_KINDS).map((kind) => n.typesOf(kind).map((T) => scalarAtomic(kind, T))),
  [...INTEGERS, ...FLOATS].map(otherAtomics),
]);

test("contended atomics hand out each ticket once", async () => {
  const count = 64 * 50;
  const X = `view<${count + 1}xi32>`;
  const source = `kernel.def @ops() {
    %one = index.constant 1 : index
    %count = index.constant 64 : index
    %size = index.constant 50 : index
    kernel.launch.config workgroups(%count, %one, %one) workgroup_size(%size, %one, %one) : index
  } launch(%data: ${X}) {
    %row = kernel.workitem.dispatch.id<x> : index
    %one = scalar.constant 1 : i32
    %ticket = view.atomic.rmw<addi> %one, %data[${count}] ${ORDER} : i32, ${X} -> i32
    view.store %ticket, %data[%row] : i32, ${X}
    kernel.return
  }`;
  for (const target of TARGETS) {
    const { data } = await run(source, "ops", { data: new Int32Array(count + 1) }, { target });
    assert.deepEqual([...data.sort()], times(count + 1), target);
  }
});
