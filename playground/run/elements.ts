// The element types of buffers, and their conversion to and from bytes.

import { type HalfType, decodeHalf, encodeHalf } from "loomc/runtime";

export type Numbers = ArrayLike<number | bigint>;

export interface ElementType {
  bytes: number;
  encode(values: Float64Array): ArrayBufferView;
  decode(bytes: ArrayBuffer): Numbers;
}

function plain(Type: {
  new (from: ArrayBuffer | Float64Array): ArrayBufferView & Numbers;
  BYTES_PER_ELEMENT: number;
}): ElementType {
  const convert = (from: ArrayBuffer | Float64Array): ArrayBufferView & Numbers => new Type(from);
  return { bytes: Type.BYTES_PER_ELEMENT, encode: convert, decode: convert };
}

function half(type: HalfType): ElementType {
  return {
    bytes: 2,
    encode: (values) => Uint16Array.from(values, (value) => encodeHalf(type, value)),
    decode: (bytes) => Float32Array.from(new Uint16Array(bytes), (bits) => decodeHalf(type, bits)),
  };
}

export const ELEMENT_TYPES = {
  i8: plain(Int8Array),
  u8: plain(Uint8Array),
  i16: plain(Int16Array),
  u16: plain(Uint16Array),
  i32: plain(Int32Array),
  u32: plain(Uint32Array),
  i64: {
    bytes: 8,
    encode: (values) =>
      BigInt64Array.from(values, (value) => (isFinite(value) ? BigInt(Math.trunc(value)) : 0n)),
    decode: (bytes) => new BigInt64Array(bytes),
  },
  f16: half("f16"),
  bf16: half("bf16"),
  f32: plain(Float32Array),
  f64: plain(Float64Array),
  /** Is filled as a u32, and reads as four numbers a pixel. */
  rgba: { ...plain(Uint32Array), decode: (bytes) => new Uint8ClampedArray(bytes) },
} satisfies Record<string, ElementType>;

export type TypeName = keyof typeof ELEMENT_TYPES;

/** 0 for the same infinity or two NaNs, and infinite for a NaN on one side. */
export function distance(a: number | bigint, b: number | bigint): number {
  if (a === b || Object.is(a, b)) return 0;
  const size = Math.abs(Number((a as number) - (b as number)));
  return Number.isNaN(size) ? Infinity : size;
}
