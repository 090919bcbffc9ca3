// Loom's scalar types in JavaScript: integers as signed BigInts, floats as exactly rounded Numbers.

import { bf16Bits, bf16Value, f16Bits, f16Value } from "../support/numbers.mjs";

export const INTEGERS = ["i8", "i16", "i32", "i64"];
export const FLOATS = ["f16", "bf16", "f32", "f64"];

const WIDTHS = { i1: 1, i8: 8, i16: 16, i32: 32, i64: 64, index: 32, offset: 32 };
const FORMATS = {
  f16: { exponent: 5, fraction: 10 },
  bf16: { exponent: 8, fraction: 7 },
  f32: { exponent: 8, fraction: 23 },
  f64: { exponent: 11, fraction: 52 },
};

export const isFloat = (type) => type in FORMATS;
export const width = (type) => WIDTHS[type] ?? 1 + FORMATS[type].exponent + FORMATS[type].fraction;
export const unsigned = (type, x) => BigInt.asUintN(width(type), x);
export const wrap = (type, x) => (type === "i1" ? x & 1n : BigInt.asIntN(width(type), x));
export const lowest = (type) => -(1n << BigInt(width(type) - 1));
export const highest = (type) => ~lowest(type);
export const epsilon = (type) => 2 ** -FORMATS[type].fraction;
export const bitLength = (x) => (x === 0n ? 0 : x.toString(2).length);
export const isNegative = (x) => x < 0 || Object.is(x, -0);

const cell = new DataView(new ArrayBuffer(8));
const recast = (set, get) => (x) => (cell[`set${set}`](0, x), cell[`get${get}`](0));
const CODECS = {
  f16: [f16Bits, f16Value, Number],
  bf16: [bf16Bits, bf16Value, Number],
  f32: [recast("Float32", "Uint32"), recast("Uint32", "Float32"), Number],
  f64: [recast("Float64", "BigUint64"), recast("BigUint64", "Float64"), BigInt],
};

export const toBits = (type, x) => (isFloat(type) ? BigInt(CODECS[type][0](x)) : unsigned(type, x));

export function fromBits(type, bits) {
  if (!isFloat(type)) return wrap(type, bits);
  const [, decode, carrier] = CODECS[type];
  return decode(carrier(unsigned(type, bits)));
}

function round(type, x) {
  if (type === "f32") return Math.fround(x);
  return type === "f64" ? x : CODECS[type][1](CODECS[type][0](x));
}

const bias = (type) => 2 ** (FORMATS[type].exponent - 1) - 1;
const leastExponent = (type) => 1 - bias(type) - FORMATS[type].fraction;

/** Rounds or wraps any result to `type`. */
export const fit = (type, x) => (isFloat(type) ? round(type, Number(x)) : wrap(type, BigInt(x)));

/** The values at which ops go wrong. */
export function corners(type) {
  if (isFloat(type)) {
    const largest = (2 - epsilon(type)) * 2 ** bias(type);
    const least = 2 ** leastExponent(type);
    const belowHalf = 0.5 - epsilon(type) / 4;
    const ordinary = [1, -1.5, 2.5, -0.5, belowHalf, 1 + epsilon(type)];
    return [0, -0, Infinity, -Infinity, NaN, largest, least, -least / epsilon(type), ...ordinary];
  }
  const half = 1n << BigInt(width(type) >> 1);
  const ends = [lowest(type), lowest(type) + 1n, highest(type), half, half - 1n];
  return [0n, 1n, -1n, 2n, -2n, 3n, 7n, -7n, 100n, ...ends].map((x) => wrap(type, x));
}

const SAME_KIND = { min: (a, b) => (a < b ? a : b), max: (a, b) => (a > b ? a : b) };
const asUnsigned = (pick) => (a, b, type) => pick(unsigned(type, a), unsigned(type, b));
const ignoringNaN = (pick) => (a, b) => (Number.isNaN(a) ? b : Number.isNaN(b) ? a : pick(a, b));

/** The binary ops that also reduce, scan and update atomically, each with its identity. */
export const COMBINERS = {
  addi: [(a, b) => a + b, () => 0n],
  muli: [(a, b) => a * b, () => 1n],
  minsi: [SAME_KIND.min, highest],
  maxsi: [SAME_KIND.max, lowest],
  minui: [asUnsigned(SAME_KIND.min), () => -1n],
  maxui: [asUnsigned(SAME_KIND.max), () => 0n],
  andi: [(a, b) => a & b, () => -1n],
  ori: [(a, b) => a | b, () => 0n],
  xori: [(a, b) => a ^ b, () => 0n],
  addf: [(a, b) => a + b, () => 0],
  mulf: [(a, b) => a * b, () => 1],
  minimumf: [(a, b) => Math.min(a, b), () => Infinity],
  maximumf: [(a, b) => Math.max(a, b), () => -Infinity],
  minnumf: [ignoringNaN(Math.min), () => Infinity],
  maxnumf: [ignoringNaN(Math.max), () => -Infinity],
};

export const combine = (kind, type) => (a, b) => fit(type, COMBINERS[kind][0](a, b, type));
export const typesOf = (op) => (op.endsWith("f") ? FLOATS : INTEGERS);
