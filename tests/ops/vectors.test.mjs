// The vector ops that move lanes, fold them or pack their bits.
import { fma } from "../support/floats.mjs";
import { times } from "../support/lists.mjs";
import { between, oneOf, op, testCases, vectorOf } from "./harness.mjs";
import * as n from "./numbers.mjs";
import { COMBINERS, FLOATS, INTEGERS } from "./numbers.mjs";

const pick = (positions) => (a) => positions.map((i) => a[i]);
const zip = (a, b) => a.flatMap((x, i) => [x, b[i]]);

function movingCases(T) {
  const v = (shape) => vectorOf(shape, T);
  const reshape = (name, from, to, positions) =>
    op(`%r = vector.${name} : ${v(from)} -> ${v(to)}`, [v(from)], [v(to)], pick(positions));
  const join = (name, [left, right, to], expect) => {
    const code = `%r = vector.${name} %a, %b : ${v(left)}, ${v(right)} -> ${v(to)}`;
    return op(code, [v(left), v(right)], [v(to)], expect);
  };
  const unzip = (axis, from, to, even, odd) => {
    const code = `%r, %s = vector.deinterleave<${axis}> %a : ${v(from)} -> ${v(to)}, ${v(to)}`;
    return op(code, [v(from)], [v(to), v(to)], (a) => [pick(even)(a), pick(odd)(a)]);
  };
  return [
    op(`%r = vector.splat %a : ${v("2x2")}`, [T], [v("2x2")], (a) => [a, a, a, a]),
    op(`%r = vector.from_elements %b, %a, %b : ${v(3)}`, [T, T], [v(3)], (a, b) => [b, a, b]),
    op(`%r = vector.select %c, %a, %b : ${v(3)}`, [v(3), v(3), "vector<3xi1>"], [v(3)], (a, b, c) =>
      c.map((chosen, i) => (chosen ? a : b)[i]),
    ),
    op(`%r = scf.select %c, %a, %b : ${v(3)}`, [v(3), v(3), "i1"], [v(3)], (a, b, c) =>
      c ? a : b,
    ),
    op(`%r = vector.extract %a[1, 0] : ${v("2x3")} -> ${T}`, [v("2x3")], [T], (a) => a[3]),
    op(`%r = vector.shuffle<[3, 0, 0, 2]> %a : ${v(4)}`, [v(4)], [v(4)], pick([3, 0, 0, 2])),
    op(
      `%r = vector.insert %b into %a[1] : ${v(2)}, ${v("2x2")}`,
      [v("2x2"), v(2)],
      [v("2x2")],
      (a, b) => [a[0], a[1], ...b],
    ),
    reshape("extract %a[1]", "2x3", 3, [3, 4, 5]),
    reshape("refine %a", 2, 2, [0, 1]),
    reshape("slice %a[1, 1]", "3x3", "2x2", [4, 5, 7, 8]),
    reshape("broadcast %a", 2, "2x2", [0, 1, 0, 1]),
    reshape("broadcast %a", "2x1", "2x3", [0, 0, 0, 1, 1, 1]),
    reshape("transpose<[1, 0]> %a", "2x3", "3x2", [0, 3, 1, 4, 2, 5]),
    reshape("transpose<[2, 0, 1]> %a", "2x2x2", "2x2x2", [0, 2, 4, 6, 1, 3, 5, 7]),
    join("concat<0>", [2, 3, 5], (a, b) => [...a, ...b]),
    join("concat<1>", ["2x2", "2x1", "2x3"], (a, b) => [a[0], a[1], b[0], a[2], a[3], b[1]]),
    join("interleave<0>", [3, 3, 6], zip),
    join("interleave<1>", ["2x2", "2x2", "2x4"], zip),
    join("interleave<0>", ["2x2", "2x2", "4x2"], (a, b) =>
      pick([0, 1, 4, 5, 2, 3, 6, 7])([...a, ...b]),
    ),
    unzip(0, 6, 3, [0, 2, 4], [1, 3, 5]),
    unzip(0, "4x2", "2x2", [0, 1, 4, 5], [2, 3, 6, 7]),
  ];
}

// The positions differ between invocations.
function indexedCases(T) {
  const [matrix, row, pair, table] = ["3x3", 3, 2, 5].map((shape) => vectorOf(shape, T));
  const within = { domains: [undefined, between(0, 2), between(0, 2)] };
  const three = [matrix, "index", "index"];
  return [
    op(
      `%r = vector.extract %a[%b, %c] : ${matrix} -> ${T}`,
      three,
      [T],
      (a, b, c) => a[3n * b + c],
      within,
    ),
    op(
      `%r = vector.extract %a[%b] : ${matrix} -> ${row}`,
      [matrix, "index"],
      [row],
      (a, b) => a.slice(3 * Number(b), 3 * Number(b) + 3),
      within,
    ),
    op(
      `%r = vector.insert %d into %a[%b, %c] : ${T}, ${matrix}`,
      [...three, T],
      [matrix],
      (a, b, c, d) => a.with(Number(3n * b + c), d),
      within,
    ),
    op(
      `%r = vector.slice %a[%b] : ${table} -> ${pair}`,
      [table, "index"],
      [pair],
      (a, b) => [a[b], a[b + 1n]],
      within,
    ),
    ["i8", "index"].map((K) => {
      const keys = vectorOf(3, K);
      const code = `%r = vector.table.lookup %a[%b] : ${table}, ${keys} -> ${row}`;
      return op(code, [table, keys], [row], (a, b) => pick(b)(a), {
        domains: [undefined, between(0, 4)],
      });
    }),
  ];
}

for (const type of ["i1", "i8", "i32", "i64", "f16", "f32"]) {
  testCases(`moving ${type} lanes`, [movingCases(type), indexedCases(type)]);
}

const constant = (text, type, value) => op(`%r = ${text} : ${type}`, [], [type], () => value);

function rampCases(T) {
  const domains = T === "index" ? Array(3).fill(between(-9, 9)) : [];
  const ramp = (base, step) => times(5, (i) => n.wrap(T, base + BigInt(i) * step));
  const mask = `%r = vector.mask.range [%a to %b step %c] : ${T} -> vector<5xi1>`;
  return [
    op(`%r = vector.iota %a step %b : vector<5x${T}>`, [T, T], [vectorOf(5, T)], ramp, { domains }),
    op(mask, [T, T, T], ["vector<5xi1>"], (a, b, c) => ramp(a, c).map((x) => x < b), { domains }),
  ];
}

testCases("constants and ramps", [
  INTEGERS.map((type) => [
    constant(`scalar.constant ${n.lowest(type)}`, type, n.lowest(type)),
    constant("vector.splati -3", vectorOf(2, type), [-3, -3]),
    constant("vector.constanti [1, -2, 3, 127]", vectorOf("2x2", type), [1, -2, 3, 127]),
  ]),
  FLOATS.map((type) => [
    constant("scalar.constant 0.1", type, 0.1),
    constant("vector.splatf -0.0", vectorOf(2, type), [-0, -0]),
    constant("vector.constantf [1.5, -inf, nan]", vectorOf(3, type), [1.5, -Infinity, NaN]),
  ]),
  constant("scalar.constant true", "i1", 1),
  constant("vector.constant 7", "vector<2xi32>", [7, 7]),
  constant("index.constant -5", "index", -5),
  [...INTEGERS, "index"].map(rampCases),
]);

function reduceCases(kind, T) {
  const combine = n.combine(kind, T);
  const [lanes, matrix, pair] = [5, "2x2", 2].map((shape) => vectorOf(shape, T));
  const options = kind.endsWith("numf") ? { tolerance: 0 } : {};
  const axes = (axis, groups) => {
    const code = `%r = vector.reduce.axes<${kind}> %a, %b axes [${axis}] : ${matrix}, ${pair}`;
    const expect = (a, b) => groups.map((group, i) => pick(group)(a).reduce(combine, b[i]));
    return op(code, [matrix, pair], [pair], expect, options);
  };
  const fold = (a, b) => a.reduce(combine, b);
  return [
    op(`%r = vector.reduce<${kind}> %a, %b : ${lanes}, ${T}`, [lanes, T], [T], fold, options),
    kind.startsWith("add")
      ? [
          op(
            `%r = vector.reduce.axes<${kind}> %a, %b axes [0, 1] : ${matrix}, ${T}`,
            [matrix, T],
            [T],
            fold,
          ),
          axes(0, [
            [0, 2],
            [1, 3],
          ]),
          axes(1, [
            [0, 1],
            [2, 3],
          ]),
        ]
      : [],
  ];
}

testCases(
  "reductions",
  Object.keys(COMBINERS).map((kind) => n.typesOf(kind).map((type) => reduceCases(kind, type))),
);

const join = (bits, fields) =>
  fields.reduceRight((x, f) => (x << BigInt(bits)) | BigInt.asUintN(bits, f), 0n);
const cut = (bits, stream, count, extend) =>
  times(count, (i) => extend(bits, stream >> BigInt(i * bits)));
const extendBy = (letter) => (letter === "s" ? BigInt.asIntN : BigInt.asUintN);
const fmaChain = (type, a, b, start) => a.reduce((sum, x, i) => fma(type, x, b[i], sum), start);
const group = (lanes, size, i) => lanes.slice(size * i, size * (i + 1));

function integerDots([left, right]) {
  const dot = (bits, count, a, b, start) => {
    const [x, y] = [cut(bits, a, count, extendBy(left)), cut(bits, b, count, extendBy(right))];
    return x.reduce((sum, value, i) => sum + value * y[i], start);
  };
  const [bytes, words] = ["vector<8xi8>", "vector<2xi32>"];
  return [
    op(
      `%r = vector.dot4i<${left}8${right}8> %a, %b, %c : ${bytes}, ${bytes}, ${words}`,
      [bytes, bytes, words],
      [words],
      (a, b, c) =>
        c.map((start, i) => dot(8, 4, join(8, group(a, 4, i)), join(8, group(b, 4, i)), start)),
    ),
    op(
      `%r = vector.dot8i4<${left}4${right}4> %a, %b, %c : ${words}`,
      [words, words, words],
      [words],
      (a, b, c) => c.map((start, i) => dot(4, 8, a[i], b[i], start)),
    ),
  ];
}

testCases("dot products", [
  FLOATS.map((T) => {
    const V = vectorOf(3, T);
    return op(`%r = vector.dotf %a, %b, %c : ${V}, ${V}, ${T}`, [V, V, T], [T], (a, b, c) =>
      fmaChain(T, a, b, c),
    );
  }),
  ["f16", "bf16"].map((T) => {
    const [V, W] = [vectorOf(4, T), "vector<2xf32>"];
    return op(`%r = vector.dot2f %a, %b, %c : ${V}, ${V}, ${W}`, [V, V, W], [W], (a, b, c) =>
      c.map((start, i) => fmaChain("f32", group(a, 2, i), group(b, 2, i), start)),
    );
  }),
  ["ss", "us", "su", "uu"].map(integerDots),
]);

function packingCases([bits, fieldCount, F, wordCount, W]) {
  const [fields, words] = [vectorOf(fieldCount, F), vectorOf(wordCount, W)];
  const pack = (a) => cut(n.width(W), join(bits, a), wordCount, BigInt.asIntN);
  return [
    op(`%r = vector.bitpack<${bits}> %a : ${fields} -> ${words}`, [fields], [words], pack),
    ["u", "s"].map((letter) =>
      op(
        `%r = vector.bitunpack${letter}<${bits}> %a : ${words} -> ${fields}`,
        [words],
        [fields],
        (a) => cut(bits, join(n.width(W), a), fieldCount, extendBy(letter)),
      ),
    ),
  ];
}

function bitcastCase([fromCount, F, toCount, T]) {
  const [from, to] = [vectorOf(fromCount, F), vectorOf(toCount, T)];
  const expect = (a) => {
    const stream = join(
      n.width(F),
      a.map((x) => n.toBits(F, x)),
    );
    return cut(n.width(T), stream, toCount, BigInt.asUintN).map((bits) => n.fromBits(T, bits));
  };
  return op(`%r = vector.bitcast %a : ${from} to ${to}`, [from], [to], expect);
}

function quantizeCase([nan, tie]) {
  const thresholds = [-1, 0.5, 2];
  const code = `%t = vector.constantf [-1.0, 0.5, 2.0] : vector<3xf32>
    %r = vector.table.quantize %a, %t {nan = ${nan}, tie = ${tie}} : vector<2xf32>, vector<3xf32> -> vector<2xi8>`;
  const passed = (x) => thresholds.filter((t) => t < x || (t === x && tie === "upper")).length;
  const expect = (a) => a.map((x) => (Number.isNaN(x) && nan === "max" ? 3 : passed(x)));
  const domains = [oneOf([...thresholds, NaN, -Infinity, 0, 1, 9])];
  return op(code, ["vector<2xf32>"], ["vector<2xi8>"], expect, { domains });
}

testCases("packed bits", [
  [
    [4, 8, "i8", 1, "i32"],
    [3, 8, "i8", 3, "i8"],
    [6, 16, "i32", 3, "i32"],
    [1, 16, "i8", 1, "i16"],
    [12, 4, "i16", 6, "i8"],
    [40, 8, "i64", 5, "i64"],
  ].map(packingCases),
  [
    [1, "i32", 4, "i8"],
    [4, "i8", 1, "f32"],
    [2, "f16", 1, "i32"],
    [1, "f64", 4, "i16"],
    [2, "i32", 1, "i64"],
    [1, "i64", 4, "bf16"],
    [8, "i1", 1, "i8"],
    [1, "i8", 8, "i1"],
  ].map(bitcastCase),
  [
    ["zero", "lower"],
    ["max", "upper"],
  ].map(quantizeCase),
]);
