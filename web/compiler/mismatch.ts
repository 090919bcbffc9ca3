// The error for an option of the wrong kind.

import { describe } from "../runtime/errors.js";
import { CompilerError } from "./types.js";

export function mismatch(subject: string, expected: string, value: unknown): CompilerError {
  const message = `${subject} must be ${expected}, not ${describe(value)}`;
  return new CompilerError("COMPILER/OPTION", message);
}
