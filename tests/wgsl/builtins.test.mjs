// Each operator and builtin against JavaScript, both as a constant and at run time.

import assert from "node:assert/strict";
import { test } from "node:test";
import { times } from "../support/lists.mjs";
import { f16Bits, f16Value } from "../support/numbers.mjs";
import { buffers, expectOut, main, onEachTarget } from "./support.mjs";

const dot = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const pack = (width, parts) =>
  parts.reduce((word, part, i) => word | ((part & (2 ** width - 1)) << (width * i)), 0);
const floatBits = (x) => new Int32Array(Float32Array.of(x).buffer)[0];
const bitText = (x) => (x >>> 0).toString(2).padStart(32, "0");

function determinant(columns) {
  if (columns.length === 1) return columns[0][0];
  const minor = (i) => columns.filter((_, j) => j !== i).map((column) => column.slice(1));
  return columns.reduce((sum, [top], i) => sum + (-1) ** i * top * determinant(minor(i)), 0);
}

/**
 * Each case is an expression in which `$` marks the operands, and its lanes. It is computed as
 * written, and again with those operands hidden from the compiler.
 */
function checkCases(cases, scalar, tolerance) {
  const stores = [];
  const expected = [];
  const hide = (text, sign, digits, suffix) =>
    suffix === "f" || suffix === "h"
      ? `(${sign}${digits}${suffix} + f${suffix === "f" ? 32 : 16}(id))`
      : `(${suffix}32(${sign}${digits}) + ${suffix}32(id))`;
  const show = (text, sign, digits, suffix) =>
    suffix === "i" ? `i32(${sign}${digits})` : `${sign}${digits}${suffix}`;
  for (const [text, result] of cases) {
    for (const spell of [show, hide]) {
      const expression = text.replace(/\$(-?)(0x[\dA-F]+|[\d.]+(?:e-?\d+)?)([fhiu])/g, spell);
      const lanes = [result].flat();
      const store = (_, i) =>
        `out[${expected.length + i}] = ${scalar}(x${lanes.length > 1 ? `[${i}]` : ""});`;
      stores.push(`{ let x = ${expression}; ${lanes.map(store).join(" ")} }`);
      expected.push(...lanes.map((lane) => [expression, +lane]));
    }
  }
  const source = `enable f16; ${buffers(`out: array<${scalar}>`)} ${main(stores.join("\n"))}`;
  const out = new (tolerance ? Float32Array : Int32Array)(expected.length);
  return onEachTarget(source, { out }, ({ out }, target) =>
    expected.forEach(([expression, wanted], i) => {
      const error = Math.abs(out[i] - (tolerance ? wanted : wanted | 0));
      assert.ok(
        error <= tolerance * Math.abs(wanted),
        `${target}: ${expression} is ${out[i]}, not ${wanted}`,
      );
    }),
  );
}

test("integer operators", () =>
  checkCases(
    [
      ["$2147483647i + $2i", -2147483647],
      ["$3u - $5u", -2],
      ["$65537i * $65539i", Math.imul(65537, 65539)],
      ["vec2($-7i, $7i) / $2i", [-3, 3]],
      ["$-7i % vec2($4i, $-4i)", [-3, -3]],
      ["$0xFFFFFFF0u / $16u", 0x0fffffff],
      ["$0xFFFFFFFFu % $10u", 5],
      ["-$-2147483648i", -2147483648],
      ["vec3($12u & $10u, $12u | $10u, $12u ^ $10u)", [8, 14, 6]],
      ["~$5i", -6],
      ["vec2($-16i >> $2u, $-3i << $4u)", [-4, -48]],
      ["$0x80000000u >> $31u", 1],
      ["vec2($1i, $-1i) < vec2($0i)", [0, 1]],
      ["vec2($1u, $0xFFFFFFFFu) >= vec2($2u)", [0, 1]],
      ["($1i > 0) == ($2i > 3)", 0],
      ["($1i > 0) != ($2i > 3)", 1],
      ["!($1i == 1) | (($2i != 2) & true)", 0],
      ["vec2($1i < 0 || $1i > 0, $1i < 0 && $1i > 0)", [1, 0]],
      ["vec4($1f < $2f, $2f <= $2f, $1f > $2f, $1h != $2h)", [1, 1, 0, 1]],
    ],
    "i32",
    0,
  ));

test("division and shifts that only fail as constants", () =>
  expectOut(
    buffers("out: array<i32>") +
      main(`let zero = i32(id); let least = i32(-2147483648) + zero;
        out[0] = 7 / zero; out[1] = 7 % zero; out[2] = least / (zero - 1);
        out[3] = least % (zero - 1); out[4] = 1 << (id + 33); out[5] = -8 >> (id + 65);`),
    [7, 0, -2147483648, 0, 2, -4],
  ));

test("conversions and bitcasts", () =>
  checkCases(
    [
      ["vec4i(vec4($-3.9f, $3.9f, $1e20f, $-1e20f))", [-3, 3, 2147483520, -2147483648]],
      ["vec3u(vec3($-1f, $3.9f, $1e20f))", [0, 3, 4294967040]],
      ["u32($-1i)", -1],
      ["i32(f32($0xFFFFFF00u) / 256)", 0xffffff],
      ["vec3(bool($0f), bool($-2i), bool($0.5h))", [0, 1, 1]],
      ["i32(f16($1i > 0) + f16($2049i))", 2048],
      ["bitcast<i32>($1.5f)", floatBits(1.5)],
      ["vec2i(bitcast<vec2f>(vec2($0x40400000u, $0xC1200000u)))", [3, -10]],
      ["bitcast<u32>(vec2($1h, $-2h))", pack(16, [1, -2].map(f16Bits))],
      [
        "bitcast<vec2i>(vec4($1h, $2h, $3h, $4h))",
        [pack(16, [1, 2].map(f16Bits)), pack(16, [3, 4].map(f16Bits))],
      ],
      ["bitcast<vec4h>(vec2($0x40003C00u, $0xC4004200u))", [1, 2, 3, -4]],
      ["bitcast<vec2h>($0x40003C00i)", [1, 2]],
      ["bitcast<u32>(4000000000)", 4000000000],
    ],
    "i32",
    0,
  ));

test("integer builtins", () => {
  const words = [0, 1, 0x00f01230, 0x80000000, 0xffffffff, 0xfffe0100];
  const each = (name, suffix, at) =>
    words.map((word) => [
      `${name}($${suffix === "i" ? word | 0 : word}${suffix})`,
      at(bitText(word)),
    ]);
  const fromTop = (position) => (position < 0 ? -1 : 31 - position);
  return checkCases(
    [
      ...each("countLeadingZeros", "u", (bits) => /^0*/.exec(bits)[0].length),
      ...each("countTrailingZeros", "i", (bits) => /0*$/.exec(bits)[0].length),
      ...each("countOneBits", "i", (bits) => bits.replaceAll("0", "").length),
      ...each("firstLeadingBit", "u", (bits) => fromTop(bits.indexOf("1"))),
      ...each("firstLeadingBit", "i", (bits) => fromTop(bits.indexOf(1 - bits[0]))),
      ...each("firstTrailingBit", "i", (bits) => fromTop(bits.lastIndexOf("1"))),
      ...each("reverseBits", "i", (bits) => parseInt([...bits].reverse().join(""), 2)),
      ["extractBits(vec2($0xABCDi, $0x1234i), $4u, $8u)", [0xbc - 256, 0x23]],
      ["vec2(extractBits($0xF0000001u, $0u, $32u), extractBits($7u, $1u, $0u))", [0xf0000001, 0]],
      ["insertBits(vec2($-1i, $0i), vec2($0x12i), $8u, $8u)", [0xffff12ff, 0x1200]],
      ["vec2(insertBits($1u, $2u, $0u, $32u), insertBits($1u, $2u, $32u, $0u))", [2, 1]],
      ["abs(vec3($-3i, $3i, $-2147483648i))", [3, 3, -2147483648]],
      ["abs($0xFFFFFFFFu)", -1],
      ["sign(vec3($-3i, $0i, $9i))", [-1, 0, 1]],
      ["vec2(min($-1i, $1i), max($-1i, $1i))", [-1, 1]],
      ["vec2(min($0xFFFFFFFFu, $1u), clamp($9u, $2u, $5u))", [1, 5]],
      ["dot(vec3($1i, $2i, $3i), vec3($4i, $-5i, $6i))", 12],
      ["select(vec2(1, 2), vec2(3, 4), vec2($1i, $0i) > vec2(0))", [3, 2]],
      ["vec2(any(vec3($0i, $0i, $1i) > vec3(0)), all(vec3($1i, $0i, $1i) > vec3(0)))", [1, 0]],
      ["dot4U8Packed($0x01FF0203u, $0x04020506u)", 4 + 510 + 10 + 18],
      ["dot4I8Packed($0x01FF0203u, $0x04020580u)", 4 - 2 + 10 - 384],
      ["pack4xI8(vec4($1i, $-2i, $300i, $-128i))", pack(8, [1, -2, 300, -128])],
      ["pack4xI8Clamp(vec4($1i, $-200i, $300i, $-5i))", pack(8, [1, -128, 127, -5])],
      ["pack4xU8Clamp(vec4($1u, $256u, $0xFFFFFFFFu, $9u))", pack(8, [1, 255, 255, 9])],
      ["unpack4xI8($0x80FF0102u)", [2, 1, -1, -128]],
      ["unpack4xU8($0x80FF0102u)", [2, 1, 255, 128]],
      ["pack4x8snorm(vec4($-2f, $-0.25f, $0.5f, $1f))", pack(8, [-127, -32, 64, 127])],
      ["pack4x8unorm(vec4($-2f, $0.25f, $0.5f, $3f))", pack(8, [0, 64, 128, 255])],
      ["pack2x16snorm(vec2($-1f, $0.25f))", pack(16, [-32767, 8192])],
      ["pack2x16unorm(vec2($2f, $0.25f))", pack(16, [65535, 16384])],
      ["pack2x16float(vec2($0.1f, $-3f))", pack(16, [0.1, -3].map(f16Bits))],
      ["frexp(vec3($0f, $0.1f, $-48f)).exp", [0, -3, 6]],
      ["frexp($12h).exp", 4],
      ["frexp(1e100).exp", 333],
    ],
    "i32",
    0,
  );
});

test("float builtins", () => {
  const plain = "abs acos asin asinh atan atanh ceil cos cosh exp log log2 sin sinh sqrt tan tanh";
  const [a, b] = [
    [0.6, -0.8, 0],
    [0.28, 0.96, 0],
  ];
  const [A, B] = [a, b].map((lanes) => `vec3(${lanes.map((x) => `$${x}f`)})`);
  const bend = 0.5 * dot(a, b) + Math.sqrt(1 - 0.25 * (1 - dot(a, b) ** 2));
  return checkCases(
    [
      ...plain
        .split(" ")
        .map((name) => [`${name}(vec2($0.3f, $0.75f))`, [0.3, 0.75].map(Math[name])]),
      [
        "vec4(acosh($2f), exp2($2.5f), pow($1.7f, $2.2f), inverseSqrt($7f))",
        [Math.acosh(2), 2 ** 2.5, 1.7 ** 2.2, 7 ** -0.5],
      ],
      ["atan2($1f, $-2f)", Math.atan2(1, -2)],
      ["vec4(floor($-1.5f), trunc($-1.5f), round($2.5f), round($-3.5f))", [-2, -1, 2, -4]],
      ["vec4($7.5f % $2f, $-7.5f % $2f, fract($-0.25f), -$3f / $4f)", [1.5, -1.5, 0.75, -0.75]],
      ["vec2(degrees($1f), radians($90f))", [180 / Math.PI, Math.PI / 2]],
      ["vec4(sign($-2f), step($1f, $1f), step($2f, $1f), saturate($1.5f))", [-1, 1, 0, 1]],
      ["vec2(fma($2f, $3f, $4f), smoothstep($1f, $5f, $2f))", [10, 0.25 ** 2 * 2.5]],
      ["mix(vec2($1f, $2f), vec2($5f, $10f), $0.25f)", [2, 4]],
      ["vec2(modf($-2.25f).fract, modf($-2.25f).whole)", [-0.25, -2]],
      ["frexp(vec2($-48f, $0f)).fract", [-0.75, 0]],
      [
        "ldexp(vec3($3f, $1e-30f, $1e30f), vec3($-2i, $128i, $-120i))",
        [0.75, 1e-30 * 2 ** 128, 1e30 * 2 ** -120],
      ],
      ["vec2(ldexp($3h, $4i), frexp($12h).fract)", [48, 0.75]],
      ["ldexp(1e-300, 1000)", 1e-300 * 2 ** 1000],
      ["quantizeToF16($0.1f)", f16Value(f16Bits(0.1))],
      ["$0.1h * $3h", f16Value(f16Bits(3 * f16Value(f16Bits(0.1))))],
      [
        `vec4(length(vec2($3f, $4f)), length($-2f), distance(${A}, ${B}), distance($1f, $4f))`,
        [5, 2, Math.hypot(0.32, 1.76), 3],
      ],
      ["normalize(vec2($3f, $-4f))", [0.6, -0.8]],
      ["cross(vec3($1f, $2f, $3f), vec3($4f, $6f, $5f))", [-8, 7, -2]],
      [`reflect(${A}, ${B})`, a.map((x, i) => x - 2 * dot(a, b) * b[i])],
      [`refract(${A}, ${B}, $0.5f)`, a.map((x, i) => 0.5 * x - bend * b[i])],
      [`refract(${A}, ${B}, $2f)`, [0, 0, 0]],
      [`faceForward(vec3(1f, 2f, 3f), ${A}, ${A})`, [-1, -2, -3]],
      ["unpack4x8snorm($0x807F40C0u)", [-64, 64, 127, -128].map((x) => clamp(x / 127, -1, 1))],
      ["unpack4x8unorm($0x807F40FFu)", [255, 64, 127, 128].map((x) => x / 255)],
      ["unpack2x16snorm($0x80004000u)", [16384 / 32767, -1]],
      ["unpack2x16unorm($0x8000FFFFu)", [1, 32768 / 65535]],
      ["unpack2x16float($0xC2003555u)", [0x3555, 0xc200].map(f16Value)],
    ],
    "f32",
    4e-6,
  );
});

test("matrices of every shape", () => {
  const matrix = (columns, rows, seed) =>
    times(columns, (c) =>
      times(rows, (r) => ((c * c * 5 + r * r * r * 3 + c * r + seed) % 11) - 5),
    );
  const operands = (lanes) => lanes.flat().map((x) => `$${x}f`);
  const text = (m) => `mat${m.length}x${m[0].length}(${operands(m)})`;
  const rowsOf = (m) => m[0].map((_, r) => m.map((column) => column[r]));
  const cases = [];
  for (const columns of [2, 3, 4]) {
    const square = matrix(columns, columns, 1);
    cases.push([`determinant(${text(square)})`, determinant(square)]);
    for (const rows of [2, 3, 4]) {
      const [m, other] = [matrix(columns, rows, 2), matrix(2, columns, 7)];
      const [right, left] = [times(columns, (i) => i + 2), times(rows, (i) => 3 - 2 * i)];
      cases.push(
        [`${text(m)} * vec${columns}(${operands(right)})`, rowsOf(m).map((row) => dot(row, right))],
        [`vec${rows}(${operands(left)}) * ${text(m)}`, m.map((column) => dot(column, left))],
        [`(${text(m)} * ${text(other)})[1]`, rowsOf(m).map((row) => dot(row, other[1]))],
        [`transpose(${text(m)})[${rows - 1}]`, rowsOf(m).at(-1)],
        [`(3 * ${text(m)} - ${text(m)})[1]`, m[1].map((x) => 2 * x)],
      );
    }
  }
  return checkCases(cases, "i32", 0);
});

for (const subgroupSize of [4, 32, 64]) {
  test(`subgroups of ${subgroupSize}`, () => {
    const count = 128;
    const value = (i) => (i * 7) % 13;
    const isActive = (i) => i % 3 !== 0;
    const sum = (ids) => ids.reduce((total, i) => total + value(i), 0);
    const ballot = (ids, word) =>
      ids.reduce(
        (bits, i) =>
          bits | (((i % subgroupSize) >> 5 === word && value(i) > 5) << (i % subgroupSize)),
        0,
      );
    const whole = {
      "subgroupShuffleXor(x, 3)": (i) => value(i ^ 3),
      "subgroupShuffle(x, (lane + 1) % size)": (i, ids) => value(ids[(i + 1) % subgroupSize]),
      "select(0, subgroupShuffleUp(x, 1), lane > 0)": (i) => (i % subgroupSize ? value(i - 1) : 0),
      "select(0, subgroupShuffleDown(x, 2), lane == 0)": (i) =>
        i % subgroupSize ? 0 : value(i + 2),
      "subgroupBroadcast(vec2(0, x), 2).y": (i, ids) => value(ids[2]),
      "quadBroadcast(x, 1) + 16 * quadSwapY(x)": (i) => value((i & ~3) | 1) + 16 * value(i ^ 2),
      "subgroupAdd(f16(x))": (i, ids) => sum(ids),
    };
    const masked = {
      "subgroupAdd(x)": (i, ids) => sum(ids),
      "subgroupExclusiveAdd(f32(x))": (i, ids) => sum(ids.filter((j) => j < i)),
      "subgroupInclusiveAdd(x)": (i, ids) => sum(ids.filter((j) => j <= i)),
      "subgroupMin(x - 6)": (i, ids) => Math.min(...ids.map(value)) - 6,
      "subgroupMax(u32(x))": (i, ids) => Math.max(...ids.map(value)),
      "subgroupMul(x | 1)": (i, ids) => ids.reduce((all, j) => Math.imul(all, value(j) | 1), 1),
      "subgroupXor(x)": (i, ids) => ids.reduce((all, j) => all ^ value(j), 0),
      "subgroupAny(x == 12)": (i, ids) => +ids.some((j) => value(j) === 12),
      "subgroupAll(x > 1)": (i, ids) => +ids.every((j) => value(j) > 1),
      "subgroupElect()": (i, ids) => +(i === ids[0]),
      "subgroupBroadcastFirst(x)": (i, ids) => value(ids[0]),
      "subgroupBallot(x > 5).x": (i, ids) => ballot(ids, 0),
      "subgroupBallot(x > 5).y": (i, ids) => ballot(ids, 1),
    };
    let row = 0;
    const stores = (cases) =>
      Object.keys(cases)
        .map((text) => `out[${count * row++} + id] = i32(${text});`)
        .join("\n");
    const source = `enable f16; enable subgroups; diagnostic(off, subgroup_uniformity);
      ${buffers("out: array<i32>")}
      @compute @workgroup_size(${count})
      fn main(@builtin(local_invocation_index) id: u32, @builtin(subgroup_invocation_id) lane: u32,
              @builtin(subgroup_size) size: u32) {
        let x = i32(id * 7 % 13);
        ${stores(whole)}
        if (id % 3 != 0) { ${stores(masked)} }
      }`;
    const peers = (i) => times(subgroupSize, (lane) => i - (i % subgroupSize) + lane);
    const expected = [
      ...Object.values(whole).map((at) => times(count, (i) => at(i, peers(i)))),
      ...Object.values(masked).map((at) =>
        times(count, (i) => (isActive(i) ? at(i, peers(i).filter(isActive)) : 0)),
      ),
    ];
    return expectOut(source, expected.flat(), {}, { subgroupSize });
  });
}

test("whole powers of whole numbers are exact, up to 2^19", () => {
  const rows = [];
  for (let base = -40; base <= 720; base++) {
    for (let n = 1n; n <= 19n && Math.abs(Number(BigInt(base) ** n)) <= 2 ** 19; n++)
      rows.push([base, Number(n), Number(BigInt(base) ** n)]);
  }
  // These must not be rounded.
  rows.push([2, -2, 0.25], [0.5, 3, 0.125], [0.25, 0.5, 0.5]);
  const source = `${buffers("out: array<f32>", "pairs: array<vec2f>")}
    ${main("out[id] = pow(pairs[id].x, pairs[id].y);")}`;
  const pairs = Float32Array.from(rows.flatMap(([x, y]) => [x, y]));
  const wanted = rows.map(([, , power]) => power);
  const values = { out: new Float32Array(rows.length), pairs };
  return expectOut(source, wanted, values, { groups: [rows.length] });
});
