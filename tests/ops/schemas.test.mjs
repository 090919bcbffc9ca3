// vector.decode and vector.encode. The ggml blocks are read here in the order of their bytes.
import * as floats from "../support/floats.mjs";
import { times } from "../support/lists.mjs";
import { between, oneOf, op, reals, testCases, vectorOf } from "./harness.mjs";
import * as n from "./numbers.mjs";

const f32 = Math.fround;
const bytesOf = (lanes) => lanes.map((x) => Number(x) & 255);
const signed = (code, bits) => Number(BigInt.asIntN(bits, BigInt(code)));
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const nearest = (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x)) || 0;
const E2M1 = [0, 0.5, 1, 1.5, 2, 3, 4, 6, -0, -0.5, -1, -1.5, -2, -3, -4, -6];
const anyByte = between(-128, 127);
const scales = oneOf([0.5, -2, 0.125, 3, 0.3]);

/** For each element of a block: where the pieces of its code lie, as [byte, shift, width]. */
function nibbleRuns(blockSize, run, first = 0) {
  const places = [];
  for (let start = 0; start < blockSize / 2; start += run) {
    for (const shift of [0, 4])
      for (let i = 0; i < run; i++) places.push([[first + start + i, shift, 4]]);
  }
  return places;
}

const inOrder = (count, bits) =>
  times(count, (i) => times(bits, (bit) => [(i * bits + bit) >> 3, (i * bits + bit) & 7, 1]));
const Q5_K = nibbleRuns(256, 32, 32).map((low, i) => [...low, [i & 31, i >> 5, 1]]);
const Q6_K = nibbleRuns(256, 64).map((low, i) => [
  ...low,
  [128 + 32 * (i >> 7) + (i & 31), 2 * ((i >> 5) & 3), 2],
]);

const unpack = (places, bytes) =>
  places.map((pieces) =>
    pieces.reduceRight(
      (code, [at, shift, width]) => (code << width) | ((bytes[at] >> shift) & ((1 << width) - 1)),
      0,
    ),
  );

function pack(places, codes, size) {
  const bytes = Array(size).fill(0);
  places.forEach((pieces, i) => {
    let code = codes[i];
    for (const [at, shift, width] of pieces) {
      bytes[at] |= (code & ((1 << width) - 1)) << shift;
      code >>= width;
    }
  });
  return bytes;
}

/** The scale and the minimum of the nth 32 elements. */
const sixBits = (q, j) =>
  j < 4
    ? [q[j] & 63, q[j + 4] & 63]
    : [(q[j + 4] & 15) | ((q[j - 4] >> 6) << 4), (q[j + 4] >> 4) | ((q[j] >> 6) << 4)];

const integer = (bits, low, excess = 0) => ({
  value: (code) => (excess ? code - excess : low < 0 ? signed(code, bits) : code),
  code: (x) => clamp(nearest(x), low, low + 2 ** bits - 1) + excess,
});
const small = (type) => ({
  value: (code) => floats.decode(type, code),
  code: (x) =>
    times(256).find((code) => Object.is(floats.decode(type, code), floats.round(type, x))),
});
const bf16 = {
  value: (code) => n.fromBits("bf16", BigInt(code)),
  code: (x) => Number(n.toBits("bf16", x)),
};
const e2m1 = {
  value: (code) => E2M1[code],
  code(x) {
    const errors = E2M1.slice(0, 8).map((size) => Math.abs(size - Math.min(Math.abs(x), 6)));
    const best = times(8).filter((code) => errors[code] === Math.min(...errors));
    return (best.find((code) => code % 2 === 0) ?? best[0]) + (n.isNegative(x) ? 8 : 0);
  },
};

/** Both directions. `terms(i, ...operands)` gives an element's scale, offset and zero point. */
function codec(spec, places, format, operands, terms, options = {}) {
  const size = places.flat().reduce((sum, piece) => sum + piece[2], 0) / 8;
  const [P, V] = [vectorOf(size, "i8"), vectorOf(places.length, "f32")];
  const using = operands.map(([key, type], i) => `${key} = %${"bcde"[i]} : ${type}`).join(", ");
  const code = (name, from, to) => `%schema = encoding.define ${spec} : encoding<schema>
    %r = vector.${name} %a using %schema ${using && `{${using}}`} : ${from}, encoding<schema> -> ${to}`;
  const types = operands.map((operand) => operand[1]);
  const domains = operands.map((operand) => operand[2]);
  const decode = (a, ...rest) =>
    unpack(places, bytesOf(a)).map((bits, i) => {
      const [scale = 1, offset = -0, zero = 0] = terms(i, ...rest);
      return f32(f32(f32(format.value(bits, ...rest) - zero) * scale) + offset);
    });
  const encode = (a, ...rest) => {
    const codes = a.map((x, i) => {
      const [scale = 1, offset = 0, zero = -0] = terms(i, ...rest);
      return format.code(f32((scale ? f32(f32(x - offset) / scale) : 0) + zero), ...rest);
    });
    return pack(places, codes, size);
  };
  const halves = (random) => random.int(-40, 40) / 4;
  const numbers =
    options.numbers ??
    ((random) => (random.chance(0.5) ? halves(random) : random.float(-300, 300)));
  return [
    op(code("decode", P, V), [P, ...types], [V], decode, {
      domains: [anyByte, ...domains],
      ...options,
    }),
    // A GPU's quotient may fall on the other side of a tie.
    op(code("encode", V, P), [V, ...types], [P], encode, {
      domains: [numbers, ...domains],
      cpuOnly: true,
    }),
  ];
}

const scale = (lanes, type = "f16", domain = scales) => ["scale", vectorOf(lanes, type), domain];
const K_OPERANDS = [
  scale(1),
  ["secondary_scale", "vector<12xi8>", anyByte],
  ["minimum", "vector<1xf16>", scales],
];
function kTerms(i, [d], packed, [dmin]) {
  const [sc, m] = sixBits(bytesOf(packed), i >> 5);
  return [f32(d * sc), -f32(dmin * m)];
}
const by32 = (i, b) => [b[i >> 5]];
const large = { cpuOnly: true };

testCases("ggml schemas", [
  codec(
    "#ggml.q4_0",
    nibbleRuns(64, 16),
    integer(4, -8, 8),
    [scale(2, "f16", oneOf([0, 0.5, -3]))],
    by32,
  ),
  codec(
    "#ggml.q8_0",
    inOrder(32, 8),
    integer(8, -128),
    [scale(1), ["amax", "vector<1xf32>"]],
    by32,
  ),
  codec(
    "#ggml.q8_1_x4",
    inOrder(128, 8),
    integer(8, -128),
    [scale(4), ["sum_correction", "vector<4xf16>", scales]],
    by32,
    large,
  ),
  codec("#ggml.q4_k", nibbleRuns(256, 32), integer(4, 0), K_OPERANDS, kTerms, large),
  codec("#ggml.q5_k", Q5_K, integer(5, 0), K_OPERANDS, kTerms, large),
  codec(
    "#ggml.q6_k",
    Q6_K,
    integer(6, -32, 32),
    [scale(1), ["secondary_scale", "vector<16xi8>", anyByte]],
    (i, [d], c) => [f32(d * Number(c[i >> 4]))],
    large,
  ),
]);

const nearestEntry = (x, book) => {
  const errors = book.map((entry) => Math.abs(f32(x - entry)));
  return errors.indexOf(Math.min(...errors));
};
const extremes = { numbers: oneOf([NaN, Infinity, -Infinity, 1e20, -1e20, -0, 0.5, 1.5, -2.5, 3]) };

testCases("general schemas", [
  codec("#encoding.i3", inOrder(16, 3), integer(3, -4), [], () => [], extremes),
  codec("#encoding.u8", inOrder(4, 8), integer(8, 0), [], () => [], extremes),
  codec("#encoding.f8e5m2", inOrder(4, 8), small("f8E5M2"), [], () => []),
  codec("#encoding.bf16", inOrder(2, 16), bf16, [], () => [], large),
  codec(
    "#encoding.operand<element_format=f8e4m3fn, scale_format=f32>",
    inOrder(4, 8),
    small("f8E4M3"),
    [scale(1, "f32")],
    by32,
  ),
  codec(
    "#encoding.f4e2m1<payload_packing=little_endian_nibbles, scale_format=e8m0, scale_group_elements=4>",
    inOrder(8, 4),
    e2m1,
    [scale(2, "i8", between(125, 127))],
    (i, b) => [2 ** (Number(b[i >> 2]) - 127)],
  ),
  codec(
    "#encoding.u4<affine=scale_plus_zero_point, scale_format=f16, scale_group_elements=4>",
    inOrder(8, 4),
    integer(4, 0),
    [
      scale(2),
      ["zero_point", "vector<2xi8>", between(0, 15)],
      ["bias", "vector<1xf32>", reals(-2, 2)],
    ],
    (i, b, c, d) => [b[i >> 2], d[0], Number(c[i >> 2])],
    large,
  ),
  codec(
    "#encoding.i4<affine=scale_plus_min, scale_format=f16, secondary_scale_format=u8>",
    inOrder(8, 4),
    integer(4, -8),
    [scale(1), ["secondary_scale", "vector<4xi8>", anyByte], ["minimum", "vector<2xf16>", scales]],
    (i, [b], c, d) => [f32(b * bytesOf(c)[i >> 1]), d[i >> 2]],
    large,
  ),
  codec(
    "#encoding.u2<codebook=dynamic_table_operand>",
    inOrder(4, 2),
    { value: (code, book) => book[code], code: nearestEntry },
    [["codebook", "vector<4xf32>", between(-9, 9)]],
    () => [],
  ),
]);
