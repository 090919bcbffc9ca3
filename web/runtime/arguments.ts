// Checks named values against an entry's parameters, and says what is wrong with them.

import type { Parameter, ScalarType } from "./artifact.js";
import type { SanitizerReport } from "./reports.js";
import { BIT_WIDTHS, encodeScalar, isFloat } from "./scalars.js";

export type ErrorCode =
  | SanitizerReport["code"]
  | "ARGUMENT/MISSING"
  | "ARGUMENT/UNKNOWN"
  | "ARGUMENT/TYPE"
  | "ARGUMENT/RANGE"
  | "ARGUMENT/PREDICATE"
  | "BUFFER/DESTROYED"
  | "BUFFER/FOREIGN"
  | "BUFFER/USAGE"
  | "DEVICE/MISSING"
  | "DEVICE/FEATURE"
  | "DEVICE/LIMIT"
  | "DEVICE/REFUSED"
  | "ARTIFACT/INVALID"
  | "ARTIFACT/TARGET"
  | "ARTIFACT/VERSION"
  | "PROGRAM/ENTRY"
  | "PROGRAM/DESTROYED"
  | "KERNEL/ASSERTION"
  | "KERNEL/TRAP"
  | "LIMIT/MEMORY"
  | "LIMIT/GRID"
  | "LIMIT/TIME"
  | "RUNTIME/UNSUPPORTED"
  | "RUNTIME/WORKER"
  | "RUNTIME/DISPOSED"
  | "RUNTIME/LOST";

/** What every failure of a runtime throws. `code` is stable, and the message is for people. */
export class RuntimeError extends Error {
  override name = "RuntimeError";
  /** If a sanitizer stopped the run. */
  declare reports?: SanitizerReport[];

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function disposed(): RuntimeError {
  return new RuntimeError("RUNTIME/DISPOSED", "the runtime is disposed; create another");
}

/** For a runtime that can stop a kernel only by ending its worker. */
export function lostByStopping(): RuntimeError {
  return new RuntimeError("RUNTIME/LOST", "stopping a kernel ended the runtime; create another");
}

/** A value as a message shows it. */
export function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (Object(value) !== value) return String(value);
  return `an instance of ${(value as object).constructor?.name ?? "Object"}`;
}

export function mismatch(subject: string, expected: string, value: unknown): RuntimeError {
  return new RuntimeError(
    "ARGUMENT/TYPE",
    `${subject} must be ${expected}, not ${describe(value)}`,
  );
}

export function listNames(items: readonly { name: string }[]): string {
  return items.map(({ name }) => name).join(", ") || "none";
}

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

export function checkOptions(subject: string, options: object, names: string[]): void {
  for (const key of Object.keys(options))
    if (!names.includes(key))
      throw new RuntimeError(
        "ARGUMENT/UNKNOWN",
        `${subject}: option "${key}" is unknown (there are ${names.join(", ")})`,
      );
}

/** `noun` says what the values are, as in `saxpy: argument`. */
export function checkNames(noun: string, parameters: { name: string }[], values: unknown): void {
  if (typeof values !== "object" || !values || Symbol.iterator in values)
    throw mismatch(`${noun}s`, "an object with a property for each name", values);
  const fail = (code: ErrorCode, name: string, problem: string): never => {
    throw new RuntimeError(
      code,
      `${noun} "${name}" is ${problem} (needs ${listNames(parameters)})`,
    );
  };
  for (const name of Object.keys(values))
    if (!parameters.some((known) => known.name === name)) fail("ARGUMENT/UNKNOWN", name, "unknown");
  for (const { name } of parameters)
    if (!Object.hasOwn(values, name)) fail("ARGUMENT/MISSING", name, "missing");
}

/** Loom's integers have no sign, so either reading of the bits is accepted. */
function checkedBits(subject: string, type: ScalarType, value: unknown): bigint {
  if (isFloat(type)) {
    if (typeof value !== "number") throw mismatch(subject, "a number", value);
    return encodeScalar(type, value);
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
  return encodeScalar(type, integer);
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
