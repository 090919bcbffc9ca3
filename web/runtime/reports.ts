// What sanitizers find, and how it is read from the log that checked code fills.

import type { Assertion } from "./artifact.js";

export type SanitizerCode =
  | "SANITIZER/ACCESS"
  | "SANITIZER/VALUE"
  | "SANITIZER/OPERATION"
  | "SANITIZER/RACE"
  | "SANITIZER/UNWRITTEN";

/** A check as reflection lists it. In its message, `{n}` stands for word n of its record. */
export interface Check extends Assertion {
  code: SanitizerCode;
  /** The argument or allocation that is accessed. */
  buffer?: string;
}

export interface Finding extends Assertion {
  workgroup: number[];
  invocation: number[];
}

export interface SanitizerReport extends Finding {
  code: SanitizerCode | "KERNEL/DIVERGENT_BARRIER";
  buffer?: string;
  /** With `buffer`: the index that the message names. */
  index?: number;
  /** The earlier access of a race. */
  other?: Finding;
}

/** Two values, the workgroup, the invocation, and how often the check failed. */
export const RECORD_BYTES = 36;

export function readReports(checks: Check[], log: ArrayBuffer): SanitizerReport[] {
  return checks.flatMap((check, index) => {
    const words = [...new Int32Array(log, RECORD_BYTES * index, 9)];
    return words[8]
      ? {
          ...check,
          message: check.message.replace(/{(\d)}/g, (_, at: number) => `${words[at]}`),
          index: words[0],
          workgroup: words.slice(2, 5),
          invocation: words.slice(5, 8),
        }
      : [];
  });
}
