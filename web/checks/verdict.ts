// How a sample or a trial ends.

import type { CheckOp } from "../compiler/checks.js";
import { RuntimeError } from "../runtime/errors.js";
import { CheckFailure } from "./elements.js";
import type { Timing } from "./timing.js";

export interface Verdict {
  /** A check is skipped at its own request, and not run if it needs what is not supported. */
  status: "passed" | "failed" | "skipped" | "not run";
  /** Why it did not pass. Starts with the location of the op that is the cause. */
  message?: string;
  sample?: string;
  /** Of a benchmark's sample that passed and calls something. */
  timing?: Timing;
}

export function verdictAt({ location }: CheckOp, status: Verdict["status"], why: string): Verdict {
  return { status, message: `${location}: ${why}` };
}

/** Anything else that is thrown is not the check's fault. */
export function isFault(error: unknown): error is Error {
  return error instanceof CheckFailure || error instanceof RuntimeError;
}

export function failure(op: CheckOp, error: unknown): Verdict {
  if (!isFault(error)) throw error;
  return verdictAt(op, "failed", error.message);
}
