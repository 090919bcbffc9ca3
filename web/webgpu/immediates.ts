// Immediate data: the few bytes that a pass hands to its shaders without a buffer.

import type { ShaderStruct } from "../compiler/shader.js";
import { checkMultiple, refuse } from "./errors.js";
import { ADAPTER_LIMITS } from "./limits.js";

export const IMMEDIATE_BYTES = ADAPTER_LIMITS.maxImmediateSize;

/** A bit for each word that these bytes touch. */
function wordsOf(offset: number, length: number): number {
  return length && 2 ** Math.ceil((offset + length) / 4) - 2 ** Math.floor(offset / 4);
}

/** The words of a type that are not padding. Immediate data holds no arrays. */
export function requiredWords(type: string, structs: ShaderStruct[], offset = 0): number {
  let words = 0;
  const struct = structs.find(({ name }) => name === type);
  for (const member of struct?.members ?? [])
    words |= requiredWords(member.type, structs, offset + member.offset);
  if (struct) return words;
  const [, columns = 1, rows = 1] = /^(?:vec|mat(\d)x)(\d)/.exec(type) ?? [];
  const bytes = type.includes("f16") ? 2 : 4;
  const stride = bytes * (+rows === 3 ? 4 : +rows);
  for (let i = 0; i < +columns; i++) words |= wordsOf(offset + i * stride, bytes * +rows);
  return words;
}

export class Immediates {
  #bytes?: Uint8Array;
  #words = 0;

  set(offset: number, bytes: Uint8Array): void {
    const end = offset + bytes.length;
    checkMultiple("the offset", offset, 4);
    if (end > IMMEDIATE_BYTES)
      refuse(`the data ends at ${end}, but the device's maxImmediateSize is ${IMMEDIATE_BYTES}`);
    (this.#bytes ??= new Uint8Array(IMMEDIATE_BYTES)).set(bytes, offset);
    this.#words |= wordsOf(offset, bytes.length);
  }

  /** A copy for one dispatch. */
  take(required: number): Uint8Array {
    const missing = required & ~this.#words;
    if (missing) {
      const offset = 4 * Math.log2(missing & -missing);
      refuse(`the shader has immediate data at byte ${offset}, which setImmediates has not set`);
    }
    return this.#bytes!.slice();
  }
}
