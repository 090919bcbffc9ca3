// Conversion between JavaScript values and the bits of Loom's scalar types.

import type { ScalarType } from "./artifact.js";

export type Scalar = number | bigint | boolean;

export const BIT_WIDTHS: Record<ScalarType, number> = {
  i1: 1,
  i8: 8,
  i16: 16,
  i32: 32,
  i64: 64,
  index: 32,
  offset: 32,
  f16: 16,
  bf16: 16,
  f32: 32,
  f64: 64,
};

const FRACTION_BITS = { f16: 10, bf16: 7 };

/** The 16-bit float types, which JavaScript has no array for. */
export type HalfType = keyof typeof FRACTION_BITS;

const cell = new DataView(new ArrayBuffer(8));

export function isFloat(type: ScalarType): boolean {
  return type[0] === "f" || type === "bf16";
}

/** The bits of the nearest value, ties to even. */
export function encodeHalf(type: HalfType, value: number): number {
  const fractionBits = FRACTION_BITS[type];
  const bias = (1 << (14 - fractionBits)) - 1;
  const infinity = (2 * bias + 1) << fractionBits;
  if (isNaN(value)) return infinity | (1 << (fractionBits - 1));
  cell.setFloat64(0, value);
  const top = cell.getUint16(0);
  const exponent = Math.max(((top >> 4) & 0x7ff) - 1023, 1 - bias);
  // Adding 2^52 rounds to an integer. One that overflows the fraction carries into the exponent.
  const units = Math.abs(value) * 2 ** (fractionBits - exponent) + 2 ** 52 - 2 ** 52;
  return (top & 0x8000) | Math.min((exponent + bias - 1) * 2 ** fractionBits + units, infinity);
}

export function decodeHalf(type: HalfType, bits: number): number {
  const fractionBits = FRACTION_BITS[type];
  const bias = (1 << (14 - fractionBits)) - 1;
  const exponent = (bits & 0x7fff) >> fractionBits;
  const fraction = (bits & ((1 << fractionBits) - 1)) / (1 << fractionBits);
  const sign = bits & 0x8000 ? -1 : 1;
  if (exponent > 2 * bias) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - bias) : fraction * 2 ** (1 - bias));
}

/** The bits of the nearest value. */
export function encodeFloat(type: ScalarType, value: number): bigint {
  if (type in FRACTION_BITS) return BigInt(encodeHalf(type as HalfType, value));
  if (type === "f32") cell.setFloat32(0, value, true);
  else cell.setFloat64(0, value, true);
  return BigInt.asUintN(BIT_WIDTHS[type], cell.getBigUint64(0, true));
}

/** `i1` is a boolean and `i64` a BigInt. Integers are signed, but for `offset`. */
export function decodeScalar(type: ScalarType, bits: bigint): Scalar {
  const integer = BigInt.asIntN(BIT_WIDTHS[type], bits);
  cell.setBigUint64(0, bits, true);
  if (type in FRACTION_BITS) return decodeHalf(type as HalfType, Number(integer));
  if (type === "f32") return cell.getFloat32(0, true);
  if (type === "f64") return cell.getFloat64(0, true);
  if (type === "i1") return integer !== 0n;
  if (type === "i64") return integer;
  return type === "offset" ? Number(integer) >>> 0 : Number(integer);
}
