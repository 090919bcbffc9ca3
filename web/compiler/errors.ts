// How a call of the compiler fails, when the source is not at fault.

import { describe } from "../runtime/errors.js";

export type CompilerErrorCode =
  | "COMPILER/OPTION"
  | "COMPILER/MISSING"
  | "COMPILER/UNSUPPORTED"
  | "COMPILER/WORKER"
  | "COMPILER/CRASHED"
  | "COMPILER/DISPOSED"
  | "LIMIT/MEMORY"
  | "LIMIT/TIME";

/** What a call rejects with when the source is not at fault. A faulty source gives diagnostics. */
export class CompilerError extends Error {
  override name = "CompilerError";

  constructor(
    readonly code: CompilerErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function mismatch(subject: string, expected: string, value: unknown): CompilerError {
  const message = `${subject} must be ${expected}, not ${describe(value)}`;
  return new CompilerError("COMPILER/OPTION", message);
}
