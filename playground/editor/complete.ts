// Completes Loom's ops, values, symbols and types, and WGSL's builtins and names.

import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";

const TYPES = "i1 i8 i16 i32 i64 f16 bf16 f32 f64 index offset buffer view vector tensor".split(
  " ",
);

function completions(labels: Iterable<string>): Completion[] {
  return Array.from(new Set(labels), (label) => ({ label }));
}

/** The values of the def that `text` ends in, without those of regions that have closed. */
function valuesInScope(text: string): string[] {
  const scopes: string[][] = [[]];
  for (const line of text.split("\n")) {
    const code = line.replace(/"[^"]*"|\/\/.*|\{[^{}]*\}/g, "");
    if (/^\s*\}/.test(code) && scopes.length > 1) scopes.pop();
    const results = /^\s*(%[^=:]*)=/.exec(code)?.[1].match(/%[\w$.]+/g) ?? [];
    const opens = /\{\s*$/.test(code);
    scopes.at(-1)!.push(...results);
    if (opens) scopes.push(code.match(/(?<=[(,] ?|for )%[\w$.]+(?= ?[:=])/g) ?? []);
  }
  return scopes.flat();
}

export function completeWgsl(context: CompletionContext): CompletionResult | null {
  const { from, text } = context.matchBefore(/\w*/)!;
  if ((!/^\D/.test(text) && !context.explicit) || context.matchBefore(/\/\/.*/)) return null;
  const { doc } = context.state;
  const rest = `${doc.sliceString(0, from)} ${doc.sliceString(context.pos)}`;
  const names = rest.replace(/\/\/.*/g, "").match(/\b[a-z_]\w+/gi) ?? [];
  const labels = context.matchBefore(/[.@]\w*/) ? names : [...names, ...BUILTIN_NAMES];
  return { from, options: completions(labels), validFor: /^\w+$/ };
}

export function completeLoom(context: CompletionContext): CompletionResult | null {
  const word = context.matchBefore(/[%@]?[\w$.]*/)!;
  const { doc } = context.state;
  const line = doc.lineAt(word.from);
  const before = doc.sliceString(line.from, word.from);
  if ((!word.text && !context.explicit) || /\/\/|"/.test(before)) return null;
  let labels: string[];
  if (word.text.startsWith("%")) labels = valuesInScope(doc.sliceString(0, line.from));
  else if (word.text.startsWith("@"))
    labels = doc.toString().match(/(?<=^\w+\.(?:def|decl)\b[^@\n]*)@[\w$.]+/gm) ?? [];
  else if (/^\s*(?:%[^=]*=\s*)?$/.test(before)) labels = OP_NAMES;
  else if (/(?::|->|\bto)\s*\(?$/.test(before)) labels = TYPES;
  else return null;
  return { from: word.from, options: completions(labels), validFor: /^[%@]?[\w$.]+$/ };
}
