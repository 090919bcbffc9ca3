// What --dump-ir-after and --report print.

import type { CompileReport, Stage } from "../../web/compiler/report.js";

export function renderStages(stages: Stage[]): string {
  return stages.map(({ name, text }) => `// ---- after ${name} ----\n${text}`).join("");
}

export function renderReport({ passes, decisions }: CompileReport, filename: string): string {
  const times = passes.map(
    ({ name, milliseconds }) => `${milliseconds.toFixed(3).padStart(9)} ms  ${name}\n`,
  );
  const kinds = new Map<string, Set<string>>();
  for (const { file = filename, line, kind } of decisions) {
    const place = `${file}:${line}`;
    kinds.set(place, (kinds.get(place) ?? new Set()).add(kind));
  }
  const lines = [...kinds].map(([place, found]) => `${place}: ${[...found].join(", ")}\n`);
  return [...times, ...lines].join("");
}
