// Checks a caller's options, and turns them into the plain request that a worker gets.

import { describe } from "../runtime/arguments.js";
import { checkStopOptions } from "../runtime/stop.js";
import { type CompileOptions, CompilerError } from "./types.js";

/** In the order of `Action` in wasm_entry.c. */
export const ACTIONS = ["check", "compile", "format", "queryChecks"] as const;

/** In the order of the bits of `loomc_lowering_options_t`. */
const FLAGS = ["retarget", "unchecked", "scalar"] as const;

const OPTIONS = new Set([
  "filename",
  "config",
  "configJson",
  "target",
  "entry",
  ...FLAGS,
  "signal",
  "timeout",
]);

export interface Request {
  action: (typeof ACTIONS)[number];
  flags: number;
  source: string | Uint8Array;
  filename: string;
  target: string;
  entries: string[];
  bindings: [key: string, value: string][];
  configJson: string | Uint8Array;
}

export function mismatch(subject: string, expected: string, value: unknown): CompilerError {
  const message = `${subject} must be ${expected}, not ${describe(value)}`;
  return new CompilerError("COMPILER/OPTION", message);
}

function checkedString(subject: string, value: unknown): string {
  if (typeof value === "string" && !value.includes("\0")) return value;
  throw mismatch(subject, "a string without NUL", value);
}

/** Bytes are copied, because the request may wait its turn. */
function checkedSource(subject: string, value: unknown): string | Uint8Array {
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

export function checkOptionNames(options: object, names: Set<string>): void {
  for (const [key] of checkedObject("the options", options)) {
    if (names.has(key)) continue;
    const message = `unknown option "${key}"; the options are ${[...names].join(", ")}`;
    throw new CompilerError("COMPILER/OPTION", message);
  }
}

function spellNumber(value: number): string {
  if (Number.isNaN(value)) return "nan";
  return Object.is(value, -0) ? "-0" : `${value}`.replace("Infinity", "inf");
}

function bindingsOf(config: unknown, prefix = ""): Request["bindings"] {
  return checkedObject(`config${prefix && ` "${prefix}"`}`, config).flatMap(([name, value]) => {
    const key = checkedString("a config key", prefix ? `${prefix}.${name}` : name);
    if (value && typeof value === "object") return bindingsOf(value, key);
    if (typeof value === "number") return [[key, spellNumber(value)]];
    if (typeof value === "bigint" || typeof value === "boolean") return [[key, `${value}`]];
    if (typeof value === "string") return [[key, checkedString(`config "${key}"`, value)]];
    throw mismatch(`config "${key}"`, "a number, a boolean or a string", value);
  });
}

export function makeRequest(
  action: Request["action"],
  source: unknown,
  options: CompileOptions,
): Request {
  checkOptionNames(options, OPTIONS);
  checkStopOptions(options, mismatch);
  const {
    filename = "<source>",
    target = "wasm:simd128",
    entry = [],
    config = {},
    configJson = "",
  } = options;
  return {
    action,
    flags: FLAGS.reduce((flags, name, bit) => (options[name] ? flags | (1 << bit) : flags), 0),
    source: checkedSource("the source", source),
    filename: checkedString("filename", filename),
    target: checkedString("target", target),
    entries: [entry].flat().map((name) => checkedString("entry", name)),
    bindings: bindingsOf(config),
    configJson: checkedSource("configJson", configJson),
  };
}
