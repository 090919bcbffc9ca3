// Checks the values that callers give as options, and makes plain data of them.

import { CompilerError, mismatch } from "./errors.js";
import type { TargetChoice } from "./types.js";

const CHOICE_OPTIONS = ["target", "profile", "profileFilename"];

/** As in JSON files. */
const MOST_LEVELS = 64;

export const DEFAULT_TARGET = "wasm:simd128";

export interface Choice {
  target?: string;
  profile?: string | Uint8Array;
  profileFilename: string;
}

/** Without a profile of its own, it has the request's. */
export interface Row extends Choice {
  symbol: string;
}

export type Pair = [key: string, value: string];

export function checkedString(subject: string, value: unknown): string {
  if (typeof value === "string" && !value.includes("\0")) return value;
  throw mismatch(subject, "a string without NUL", value);
}

/** The string "false" must not turn the bounds checks off. */
export function checkedFlag(subject: string, value: unknown = false): boolean {
  if (typeof value === "boolean") return value;
  throw mismatch(subject, "a boolean", value);
}

/** Bytes are copied, because the request may wait its turn. */
export function checkedSource(subject: string, value: unknown): string | Uint8Array {
  if (typeof value === "string") return value;
  if (value instanceof Uint8Array) return new Uint8Array(value);
  if (value instanceof ArrayBuffer) return new Uint8Array(value.slice(0));
  throw mismatch(subject, "a string or bytes", value);
}

function checkedObject(subject: string, value: unknown): [string, unknown][] {
  if (Object.prototype.toString.call(value) !== "[object Object]")
    throw mismatch(subject, "a plain object", value);
  return Object.entries(value as object).filter(([, item]) => item !== undefined);
}

export function checkOptionNames(options: object, names: readonly string[]): void {
  for (const [key] of checkedObject("the options", options)) {
    if (names.includes(key)) continue;
    const message = `unknown option "${key}"; the options are ${names.join(", ")}`;
    throw new CompilerError("COMPILER/OPTION", message);
  }
}

function endless(subject: string): CompilerError {
  return new CompilerError("COMPILER/OPTION", `${subject} contains itself, or nests too deep`);
}

function spellNumber(value: number): string {
  if (Number.isNaN(value)) return "nan";
  return Object.is(value, -0) ? "-0" : `${value}`.replace("Infinity", "inf");
}

export function bindingsOf(config: unknown, prefix = "", depth = 0): Pair[] {
  if (depth >= MOST_LEVELS) throw endless("config");
  return checkedObject(`config${prefix && ` "${prefix}"`}`, config).flatMap(([name, value]) => {
    const key = checkedString("a config key", prefix ? `${prefix}.${name}` : name);
    if (value && typeof value === "object") return bindingsOf(value, key, depth + 1);
    if (typeof value === "number") return [[key, spellNumber(value)]];
    if (typeof value === "bigint" || typeof value === "boolean") return [[key, `${value}`]];
    if (typeof value === "string") return [[key, checkedString(`config "${key}"`, value)]];
    throw mismatch(`config "${key}"`, "a number, a boolean or a string", value);
  });
}

export function checkedProfile(subject: string, value: unknown): string | Uint8Array {
  if (typeof value === "string" || value instanceof Uint8Array || value instanceof ArrayBuffer)
    return checkedSource(subject, value);
  checkedObject(subject, value);
  // JSON would turn what is not a finite number into null, which reads as unknown.
  const spell = (_: string, item: unknown): unknown =>
    typeof item === "bigint" || (typeof item === "number" && !Number.isFinite(item))
      ? `${item}`
      : item;
  try {
    return JSON.stringify(value, spell, 2);
  } catch {
    throw endless(subject);
  }
}

export function choiceOf({ target, profile, profileFilename = "<profile>" }: TargetChoice): Choice {
  return {
    target: target === undefined ? undefined : checkedString("target", target),
    profile: profile === undefined ? undefined : checkedProfile("profile", profile),
    profileFilename: checkedString("profileFilename", profileFilename),
  };
}

export function rowsOf(subject: string, rows: unknown, target = DEFAULT_TARGET): Row[] {
  return checkedObject(subject, rows).map(([symbol, value]) => {
    const given = (typeof value === "string" ? { target: value } : value) as TargetChoice;
    checkedObject(`"${symbol}" in ${subject}`, given);
    checkOptionNames(given, CHOICE_OPTIONS);
    const choice = choiceOf({ ...given, target: given.target ?? target });
    return { ...choice, symbol: checkedString(`a key of ${subject}`, symbol) };
  });
}

export function bitsOf<Name extends string>(
  names: readonly Name[],
  options: Partial<Record<Name, unknown>>,
): number {
  return names.reduce((bits, name, bit) => bits | (+checkedFlag(name, options[name]) << bit), 0);
}
