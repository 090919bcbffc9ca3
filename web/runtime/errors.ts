// How a runtime fails.

import type { SanitizerReport } from "./reports.js";
import type { StopOptions } from "./stop.js";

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

/**
 * Runs work that follows an artifact or a product. Callers' values are checked, so if the engine
 * itself objects, the stored data is not as the compiler wrote it.
 */
export async function trusting<T>(work: () => Promise<T>, stop?: StopOptions): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const isEngine = /^(Type|Range|Syntax|InvalidCharacter|Compile|Link)Error$/.test(
      (error as Error)?.name,
    );
    throw isEngine && error !== stop?.signal?.reason ? damaged(error) : error;
  }
}

export function damaged(cause: unknown): RuntimeError {
  return new RuntimeError("ARTIFACT/INVALID", `the artifact is damaged: ${String(cause)}`);
}

/** A value as a message shows it. */
export function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (Object(value) !== value) return String(value);
  if (Array.isArray(value)) return `an array of ${value.length}`;
  return `an instance of ${(value as object).constructor?.name ?? "Object"}`;
}

/** What has no version at all fails later, as damaged or of the wrong type. */
export function checkVersion(format: string, known: number, version = known): void {
  if (version !== known)
    throw new RuntimeError(
      "ARTIFACT/VERSION",
      `the ${format} has version ${version}, but this runtime reads ${known}: compile it again`,
    );
}

export function mismatch(subject: string, expected: string, value: unknown): RuntimeError {
  return new RuntimeError(
    "ARGUMENT/TYPE",
    `${subject} must be ${expected}, not ${describe(value)}`,
  );
}
