// The interpreter tells what its sanitizers find as diagnostics. This makes reports of those.

import type { Finding, SanitizerReport } from "../runtime/reports.js";
import type { Diagnostic, Message } from "./types.js";

export function place({ file, line, column }: Message): string {
  return file ? `${file}:${line}:${column}` : "";
}

/** Each message ends as CHECK_ORIGIN in src/sanitize/sanitize.h has it. */
function findingOf(found: Message, origin = found): Finding {
  const ids = origin.message.match(/\d+/g)!.slice(-6).map(Number);
  const { message } = found;
  return { location: place(found), message, workgroup: ids.slice(3), invocation: ids.slice(0, 3) };
}

export function reportsIn(diagnostics: Diagnostic[]): SanitizerReport[] {
  return diagnostics.flatMap((diagnostic): SanitizerReport | [] => {
    const code = diagnostic.code as SanitizerReport["code"];
    const [related] = diagnostic.related;
    if (code === "KERNEL/DIVERGENT_BARRIER") return { code, ...findingOf(diagnostic, related) };
    if (!code.startsWith("SANITIZER/")) return [];
    const [, index, buffer] =
      /(?:index|element|byte) (-?\d+) .*'(.*)'/.exec(diagnostic.message) ?? [];
    const report = { code, ...findingOf(diagnostic), ...(buffer && { buffer, index: +index }) };
    if (!related) return report;
    const other = findingOf(related);
    return { ...report, other, message: `${report.message}\n${other.location}: ${other.message}` };
  });
}
