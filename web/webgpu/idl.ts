// Converts arguments as Web IDL does. What cannot be converted is a TypeError, thrown at once.

import { describe } from "../runtime/errors.js";

export function wrongType(subject: string, expected: string, value: unknown): TypeError {
  return new TypeError(`${subject} must be ${expected}, not ${describe(value)}`);
}

function toInteger(subject: string, value: unknown, most: number): number {
  const whole = Math.trunc(+(value as number));
  if (whole >= 0 && whole <= most) return whole + 0;
  throw wrongType(subject, `a number from 0 to ${most}`, value);
}

export function toUint32(subject: string, value: unknown): number {
  return toInteger(subject, value, 2 ** 32 - 1);
}

export function toUint64(subject: string, value: unknown): number {
  return toInteger(subject, value, Number.MAX_SAFE_INTEGER);
}

export function toOptionalUint64(subject: string, value: unknown): number | undefined {
  return value === undefined ? undefined : toUint64(subject, value);
}

export function toText(subject: string, value: unknown): string {
  if (value === undefined) throw wrongType(subject, "a string", value);
  return `${value as string}`.replace(/\p{Surrogate}/gu, "\ufffd");
}

export function toEnum<Name extends string>(
  subject: string,
  value: unknown,
  names: readonly Name[],
): Name {
  const name = String(value) as Name;
  if (names.includes(name)) return name;
  throw wrongType(subject, `one of "${names.join('", "')}"`, value);
}

export function toDictionary<T extends object>(subject: string, value: T | undefined): Partial<T> {
  if (value === undefined || value === null) return {};
  if (Object(value) === value) return value;
  throw wrongType(subject, "an object", value);
}

export function toList<T>(subject: string, value: Iterable<T> | undefined): T[] {
  if (typeof value === "object" && value?.[Symbol.iterator]) return [...value];
  throw wrongType(subject, "an array or another iterable", value);
}

/** A view of the bytes, whether they are shared or come from another realm. */
function toBytes(subject: string, value: unknown): Uint8Array {
  const isView = ArrayBuffer.isView(value);
  if (!isView && !/ArrayBuffer]$/.test(Object.prototype.toString.call(value)))
    throw wrongType(subject, "a typed array or an ArrayBuffer", value);
  const { byteLength } = value as ArrayBuffer;
  if (byteLength === 0) return new Uint8Array();
  if (isView) return new Uint8Array(value.buffer, value.byteOffset, byteLength);
  return new Uint8Array(value as ArrayBuffer);
}

export function operationError(message: string): DOMException {
  return new DOMException(message, "OperationError");
}

/** The offset and size count elements of a typed array, and otherwise bytes. */
export function copyData(
  call: string,
  data: unknown,
  offset: unknown,
  size: unknown,
): Uint8Array<ArrayBuffer> {
  const bytes = toBytes(`${call}: the data`, data);
  const unit = (data as Partial<Uint8Array>).BYTES_PER_ELEMENT ?? 1;
  const start = unit * toUint64(`${call}: the data's offset`, offset);
  const count = toOptionalUint64(`${call}: the size`, size);
  const end = count === undefined ? bytes.length : start + unit * count;
  if (start > end || end > bytes.length)
    throw operationError(`${call}: the data has ${bytes.length} bytes, not ${start} to ${end}`);
  if ((end - start) % 4)
    throw operationError(`${call}: ${end - start} bytes are not a multiple of 4`);
  return bytes.slice(start, end);
}

/** What every call for rendering or textures throws. */
export function refuseGraphics(call: string): never {
  const message = `${call}: loomc's WebGPU device only computes; it has no textures or rendering`;
  throw new DOMException(message, "NotSupportedError");
}
