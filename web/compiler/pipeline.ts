// Checks the options that choose sanitizers and passes, and gives them the numbers of the C API.

import { mismatch } from "./errors.js";
import type { LowerOptions } from "./types.js";

const CHECKS = { access: 1, value: 2, operation: 4, race: 8, asan: 1, ubsan: 6, tsan: 8, all: 15 };
const REPORTING = { default: 0, trap: 1, "report-only": 2 };
const STOPS = { "prepared-low": 0, "source-low": 1 };
const FORMS = { cfg: 0, structured: 1 };

export interface Pipeline {
  /** The checks, the reporting mode, the pipeline's kind and its control flow. */
  words: number[];
  passes?: string;
}

function pick(subject: string, choices: Record<string, number>, name: unknown): number {
  if (typeof name === "string" && Object.hasOwn(choices, name)) return choices[name];
  throw mismatch(subject, `one of ${Object.keys(choices).join(", ")}`, name);
}

function checksOf(sanitize: LowerOptions["sanitize"], target?: string): number {
  if (sanitize === true) return target === "vm:core" ? CHECKS.all : CHECKS.all - CHECKS.race;
  const names = sanitize === undefined || sanitize === false ? [] : [sanitize].flat();
  return names.reduce((bits, name) => bits | pick("sanitize", CHECKS, name), 0);
}

export function pipelineOf(options: LowerOptions): Pipeline {
  const { sanitizeReporting = "default", stopAt, controlFlow = "structured", passes } = options;
  if (passes !== undefined && typeof passes !== "string")
    throw mismatch("passes", "a string", passes);
  if (passes !== undefined && stopAt) throw mismatch("stopAt", "left out beside passes", stopAt);
  return {
    words: [
      checksOf(options.sanitize, options.target),
      pick("sanitizeReporting", REPORTING, sanitizeReporting),
      pick("stopAt", STOPS, stopAt ?? "prepared-low"),
      pick("controlFlow", FORMS, controlFlow),
    ],
    passes: passes !== undefined && controlFlow === "cfg" ? `${passes}\nconvert_to_cfg` : passes,
  };
}
