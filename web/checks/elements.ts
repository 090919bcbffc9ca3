// Arrays of any scalar type, held as the bytes that a kernel sees.

import type { ScalarType } from "../runtime/artifact.js";
import { BIT_WIDTHS, decodeHalf, encodeHalf, isFloat as isWideFloat } from "../runtime/scalars.js";
import { type Float8Type, decodeFloat8, encodeFloat8, isFloat8 } from "./float8.js";

export type ElementType = ScalarType | Float8Type;

export function isFloat(type: ElementType): boolean {
  return isFloat8(type) || isWideFloat(type);
}

/** A float is a number, and an integer a BigInt. */
export type Element = number | bigint;

/** What is wrong with a sample. Its op's location is added later. */
export class CheckFailure extends Error {}

/** Row-major data on the host. A scalar has an empty shape. */
export interface Tensor {
  shape: number[];
  elements: Elements;
}

interface Storage {
  [index: number]: Element;
  readonly length: number;
  readonly buffer: ArrayBuffer;
  fill(value: Element): unknown;
}

const STORAGE = {
  i1: Uint8Array,
  i8: Int8Array,
  i16: Int16Array,
  i32: Int32Array,
  i64: BigInt64Array,
  index: Int32Array,
  offset: Uint32Array,
  f8E4M3: Uint8Array,
  f8E5M2: Uint8Array,
  f16: Uint16Array,
  bf16: Uint16Array,
  f32: Float32Array,
  f64: Float64Array,
};

export function isElementType(name: string): name is ElementType {
  return Object.hasOwn(STORAGE, name);
}

export function product(shape: number[]): number {
  return shape.reduce((a, b) => a * b, 1);
}

export function byteLength(type: ElementType, count: number): number {
  return count * STORAGE[type].BYTES_PER_ELEMENT;
}

/** The integer that has the same bits in an integer type. */
export function wrapTo(type: ElementType, value: Element, isUnsigned = false): bigint {
  return BigInt[isUnsigned ? "asUintN" : "asIntN"](BIT_WIDTHS[type as ScalarType], BigInt(value));
}

export class Elements {
  readonly #storage: Storage;

  /** From some bytes, or from a number of zeros. */
  constructor(
    readonly type: ElementType,
    contents: ArrayBuffer | number,
  ) {
    this.#storage = new STORAGE[type](contents as ArrayBuffer);
  }

  static of(type: ElementType, values: Element[]): Elements {
    return new Elements(type, values.length).generate((i) => values[i]);
  }

  get length(): number {
    return this.#storage.length;
  }

  get bytes(): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.#storage.buffer);
  }

  get(index: number): Element {
    const { type } = this;
    const stored = this.#storage[index];
    if (isFloat8(type)) return decodeFloat8(type, stored as number);
    if (type === "f16" || type === "bf16") return decodeHalf(type, stored as number);
    return isFloat(type) ? stored : BigInt(stored);
  }

  fill(value: Element): this {
    this.#storage.fill(this.#encode(value));
    return this;
  }

  generate(valueAt: (index: number) => Element): this {
    for (let i = 0; i < this.length; i++) this.#storage[i] = this.#encode(valueAt(i));
    return this;
  }

  /** Floats are rounded, 16-bit ones by way of f32. Integers never wrap. */
  #encode(value: Element): Element {
    const { type } = this;
    if (isFloat8(type)) return encodeFloat8(type, Number(value));
    if (type === "f16" || type === "bf16") return encodeHalf(type, Math.fround(Number(value)));
    if (isFloat(type)) return Number(value);
    const isUnsigned = type === "i1" || type === "offset";
    if (typeof value !== "bigint" || wrapTo(type, value, isUnsigned) !== value)
      throw new CheckFailure(`${value} does not fit ${type}`);
    return type === "i64" ? value : Number(value);
  }
}
