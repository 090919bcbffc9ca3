// Checks named values against an entry's parameters, and says what is wrong with them.

import type { Parameter, ScalarType } from "./artifact.js";
import { type ErrorCode, RuntimeError, mismatch } from "./errors.js";
import { BIT_WIDTHS, encodeFloat, isFloat } from "./scalars.js";

export function checkInteger(
  subject: string,
  value: unknown,
  least: number | bigint,
  most: number | bigint,
): asserts value is number {
  if (!Number.isInteger(value)) throw mismatch(subject, "an integer", value);
  checkRange(subject, value as number, least, most);
}

function checkRange<T extends number | bigint>(subject: string, value: T, least: T, most: T): void {
  if (value < least || value > most)
    throw new RuntimeError(
      "ARGUMENT/RANGE",
      `${subject} must be from ${least} to ${most}, not ${value}`,
    );
}

/** `noun` says what the values are, as in `saxpy: argument`. */
function checkKnown(noun: string, names: string[], values: unknown, needed: string[]): void {
  if (typeof values !== "object" || !values || Symbol.iterator in values)
    throw mismatch(`${noun}s`, "an object with a property for each name", values);
  const fail = (code: ErrorCode, name: string, problem: string): never => {
    const known = names.join(", ") || "none";
    throw new RuntimeError(code, `${noun} "${name}" is ${problem} (it takes ${known})`);
  };
  for (const name of Object.keys(values))
    if (!names.includes(name)) fail("ARGUMENT/UNKNOWN", name, "unknown");
  for (const name of needed)
    if (!Object.hasOwn(values, name)) fail("ARGUMENT/MISSING", name, "missing");
}

/** A copy in which any name is a plain key, also `__proto__` and `constructor`. */
export function dictionary<T>(entries?: Record<string, T>): Record<string, T> {
  return { __proto__: null, ...entries } as unknown as Record<string, T>;
}

export function checkOptions(subject: string, options: object, names: string[]): void {
  checkKnown(`${subject}: option`, names, options, []);
}

export function checkNames(noun: string, parameters: { name: string }[], values: unknown): void {
  const names = parameters.map(({ name }) => name);
  checkKnown(noun, names, values, names);
}

/** Loom's integers have no sign, so either reading of the bits is accepted. */
function checkedBits(subject: string, type: ScalarType, value: unknown): bigint {
  if (isFloat(type)) {
    if (typeof value !== "number") throw mismatch(subject, "a number", value);
    return encodeFloat(type, value);
  }
  if (type === "i1" && typeof value === "boolean") return BigInt(value);
  if (typeof value !== "bigint") {
    if (!Number.isInteger(value)) throw mismatch(subject, "an integer", value);
    if (type === "i64" && !Number.isSafeInteger(value))
      throw mismatch(subject, "a BigInt from 2^53 on", value);
  }
  const integer = BigInt(value as number);
  const half = 1n << BigInt(BIT_WIDTHS[type] - 1);
  const least = type === "offset" || type === "i1" ? 0n : -half;
  checkRange(subject, integer, least, (type === "index" ? half : 2n * half) - 1n);
  return BigInt.asUintN(BIT_WIDTHS[type], integer);
}

/** The bits of a scalar, or of each lane of a vector. */
export function checkedLanes(noun: string, parameter: Parameter, value: unknown): bigint[] {
  const { name, lanes } = parameter;
  const type = parameter.type as ScalarType;
  const subject = `${noun} "${name}" (${type})`;
  if (lanes === undefined) return [checkedBits(subject, type, value)];
  const array = value as ArrayLike<unknown> | null;
  if (typeof array !== "object" || array?.length !== lanes)
    throw mismatch(subject, `an array of ${lanes} lanes`, value);
  return Array.from(array, (lane, i) => checkedBits(`${subject}, lane ${i},`, type, lane));
}
