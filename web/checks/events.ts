// Holds what the sanitizers reported during a sample to its check.expect.event ops.

import type { CheckOp } from "../compiler/checks.js";
import type { CompileOptions } from "../compiler/types.js";
import type { SanitizerReport } from "../runtime/reports.js";
import { opsIn, optionsOf, toElement } from "./attributes.js";
import { CheckFailure } from "./elements.js";

export const EVENT = "check.expect.event";

/** The `type` of each report's event, and the sanitizer that finds it. */
const KINDS = {
  "SANITIZER/ACCESS": ["asan_report", "asan"],
  "SANITIZER/VALUE": ["ubsan_report", "ubsan"],
  "SANITIZER/OPERATION": ["ubsan_report", "ubsan"],
  "SANITIZER/RACE": ["tsan_report", "tsan"],
  "SANITIZER/UNWRITTEN": ["tsan_report", "tsan"],
  "KERNEL/DIVERGENT_BARRIER": ["tsan_report", "tsan"],
} as const;

const KEYS = ["type", "count", "code", "buffer", "index", "line"];

function expectedCount(op: CheckOp): number {
  const { count } = optionsOf(op);
  return count ? Number(toElement(count)) : 1;
}

/** The sanitizer without which the op cannot hold, if there is one. */
export function sanitizerFor(op: CheckOp): "asan" | "ubsan" | "tsan" | undefined {
  if (op.op !== EVENT || expectedCount(op) === 0) return undefined;
  const { type, code } = optionsOf(op);
  return Object.entries(KINDS).find(([key, [name]]) =>
    code ? key === code : name === type,
  )?.[1][1];
}

/** Adds the sanitizers that these checks expect reports of. By default a report stops nothing. */
export function watchingOptions(defs: CheckOp[], options: CompileOptions): CompileOptions {
  const { sanitize: given, sanitizeReporting = "report-only" } = options;
  const needed = defs.flatMap(opsIn).flatMap((op) => sanitizerFor(op) ?? []);
  const sanitize = given === true || [given ? given : [], needed].flat();
  return { ...options, sanitize, sanitizeReporting };
}

/** Why the op cannot be judged, if it cannot. */
export function eventLack(op: CheckOp, [target]: readonly string[]): string | undefined {
  if (op.op !== EVENT || expectedCount(op) === 0) return undefined;
  const odd = Object.keys(optionsOf(op)).find((key) => !KEYS.includes(key));
  if (odd) return `an event has no ${odd} (it has ${KEYS.join(", ")})`;
  const needed = sanitizerFor(op);
  if (!needed) return "an event's type is asan_report, ubsan_report or tsan_report";
  const isAble = target === "vm:core" || (needed !== "tsan" && target.startsWith("wasm:"));
  return isAble ? undefined : `${target} has no ${needed} checks`;
}

function matches(op: CheckOp, report: SanitizerReport): boolean {
  const line = Number(report.location.split(":").at(-2));
  const event: Record<string, unknown> = { ...report, type: KINDS[report.code][0], line };
  return Object.entries(optionsOf(op)).every(
    ([key, value]) =>
      key === "count" ||
      event[key] === (typeof value === "string" ? value : Number(toElement(value))),
  );
}

function listed(reports: SanitizerReport[]): string {
  return reports
    .map(({ location, message, code }) => `\n${location}: ${message} [${code}]`)
    .join("");
}

export function expectEvents(op: CheckOp, reports: SanitizerReport[]): void {
  const found = reports.filter((report) => matches(op, report)).length;
  const expected = expectedCount(op);
  if (found !== expected)
    throw new CheckFailure(
      `expected ${expected} such events, but found ${found}${listed(reports)}`,
    );
}

/** Fails on any report that none of a check's ops asks for. */
export function refuseUnexpected(ops: CheckOp[], reports: SanitizerReport[]): void {
  const wanted = ops.filter((op) => op.op === EVENT && expectedCount(op) > 0);
  const others = reports.filter((report) => !wanted.some((op) => matches(op, report)));
  if (others.length > 0) throw new CheckFailure(`a sanitizer reports:${listed(others)}`);
}
