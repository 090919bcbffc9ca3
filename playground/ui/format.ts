// Numbers and errors as the page words them.

import type { Diagnostic } from "loomc";

export function formatBytes(count: number): string {
  return count < 1000 ? `${count} B` : `${(count / 1000).toFixed(1)} KB`;
}

export function formatTime(milliseconds: number): string {
  return `${milliseconds.toFixed(milliseconds < 10 ? 2 : milliseconds < 100 ? 1 : 0)} ms`;
}

export function formatNumber(value: number | bigint, digits = 6): string {
  if (typeof value === "bigint" || (Number.isInteger(value) && Math.abs(value) < 1e10))
    return `${value}`;
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size < 1e-4 || size >= 1e10 ? rounded.toExponential() : `${rounded}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function errorText(diagnostics: Diagnostic[]): string {
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  return errors.map(({ rendered }) => rendered).join("\n");
}
