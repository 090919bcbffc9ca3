// Float formats in exact BigInt arithmetic.

import assert from "node:assert/strict";

/** `least` is the exponent of the least subnormal. */
export const formats = {
  f8E4M3: { width: 8, precision: 4, least: -9, max: 448, saturates: true },
  f8E5M2: { width: 8, precision: 3, least: -16, max: 57344 },
  f16: { width: 16, precision: 11, least: -24, max: 65504 },
  bf16: { width: 16, precision: 8, least: -133, max: 255 * 2 ** 120 },
  f32: { width: 32, precision: 24, least: -149, max: (2 ** 24 - 1) * 2 ** 104 },
  f64: { width: 64, precision: 53, least: -1074, max: Number.MAX_VALUE },
};

const scratch = new DataView(new ArrayBuffer(8));

/** A finite number as [integer, exponent]. */
export function exactly(x) {
  scratch.setFloat64(0, Math.abs(x));
  const bits = scratch.getBigUint64(0);
  const field = bits >> 52n || 1n;
  const integer = bits - ((field - 1n) << 52n);
  return [x < 0 ? -integer : integer, Number(field) - 1075];
}

const powers = [Number.MIN_VALUE];
while (powers.length < 2100) powers.push(2 * powers.at(-1));
export const powerOfTwo = (exponent) => powers[exponent + 1074] ?? Infinity;

/** integer * 2^exponent, rounded to nearest even. */
export function roundExact(type, [integer, exponent]) {
  if (integer < 0n) return -roundExact(type, [-integer, exponent]);
  if (integer === 0n) return 0;
  const { precision, least, max, saturates } = formats[type];
  const unit = Math.max(integer.toString(2).length + exponent - precision, least);
  const shift = BigInt(unit - exponent);
  let kept = integer >> shift;
  if (shift > 0n) {
    const excess = 2n * (integer - (kept << shift)) - (1n << shift);
    if (excess > 0n || (excess === 0n && kept & 1n)) kept++;
  }
  const value = Number(kept) * powerOfTwo(unit);
  return value <= max ? value : saturates ? max : Infinity;
}

export function round(type, x) {
  if (Number.isFinite(x) && x !== 0) return roundExact(type, exactly(x));
  return formats[type].saturates && x ? Math.sign(x) * formats[type].max : x;
}

/** The value of the bits of a small float. */
export function decode(type, bits) {
  const { width, precision, least, max, saturates } = formats[type];
  const one = 1 << (precision - 1);
  const size = bits % (1 << (width - 1));
  const field = Math.max(Math.floor(size / one), 1);
  let value = (size - (field - 1) * one) * powerOfTwo(field - 1 + least);
  if (value > max) value = size % one === 0 && !saturates ? Infinity : NaN;
  return size === bits ? value : -value;
}

export function fma(type, a, b, c) {
  if (!Number.isFinite(a) || !Number.isFinite(b) || !a || !b) return round(type, a * b + c);
  if (!Number.isFinite(c)) return c;
  const [[x, i], [y, j], [z, k]] = [a, b, c].map(exactly);
  const low = Math.min(i + j, k);
  return roundExact(type, [((x * y) << BigInt(i + j - low)) + (z << BigInt(k - low)), low]);
}

/** The gap between neighbouring values at `x`. */
export function ulp(type, x) {
  const { precision, least } = formats[type];
  scratch.setFloat64(0, Math.abs(x));
  return powerOfTwo(Math.max((scratch.getUint16(0) >> 4) - 1022 - precision, least));
}

/** A value whose exponent is anywhere from `low` to `high`, of either sign. */
export function anyValue(random, type, low, high) {
  const { least, max } = formats[type];
  const exponent = random.int(low ?? least, high ?? Math.floor(Math.log2(max / 1.5)));
  const fraction = 1 + random.float() + random.float() * 2 ** -32;
  const value = (random.chance(0.5) ? -1 : 1) * fraction * powerOfTwo(exponent);
  return type === "f32" ? Math.fround(value) : value;
}

export function specialValues(type) {
  const { least, precision, max } = formats[type];
  const sizes = [0, 2 ** least, 2 ** (least + precision - 1), 0.5, 1, 1.5, 2, 3, max, Infinity];
  return [NaN, ...sizes, ...sizes.map((size) => -size)];
}

/** Results must be identical, in the sign of zero too. Any NaN is like any other. */
export function assertEach(label, results, rows, expected) {
  assert.equal(results.length, rows.length);
  for (const [i, row] of rows.entries()) {
    const want = expected(...row);
    if (!Object.is(results[i], want))
      assert.equal(results[i], want, `${label}(${row.join(", ")}) gave ${results[i]}, not ${want}`);
  }
}
