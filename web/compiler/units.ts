// Places diagnostics as WebGPU does: in the UTF-16 units of a string.

import type { Diagnostic } from "./types.js";

/** Adds `offset`, `length` and `linePos` to the diagnostics that have a place in `source`. */
export function locateUnits(diagnostics: Diagnostic[], source: string): Diagnostic[] {
  if (diagnostics.length === 0) return diagnostics;
  const breaks = Array.from(source.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length);
  const starts = [+source.startsWith("\ufeff"), ...breaks];
  const offsetOf = (line: number, column: number): number => {
    let offset = starts[line - 1] ?? source.length;
    while (--column > 0 && offset < source.length)
      offset += source.codePointAt(offset)! > 0xffff ? 2 : 1;
    return offset;
  };
  return diagnostics.map((diagnostic) => {
    const { line, column = 1, endLine = 1, endColumn = 1 } = diagnostic;
    if (!line) return diagnostic;
    const offset = offsetOf(line, column);
    const length = offsetOf(endLine, endColumn) - offset;
    return { ...diagnostic, offset, length, linePos: offset - offsetOf(line, 1) + 1 };
  });
}
