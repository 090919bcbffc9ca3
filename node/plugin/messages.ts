// Gives diagnostics the form that each bundler shows, in its terminal output and its overlay.

import type { Location, PartialMessage } from "esbuild";
import type { UnpluginMessage } from "unplugin";
import type { Compiler, WebpackError } from "webpack";
import { printable } from "../host/printable.js";
import type { Diagnostic, Message } from "../index.js";

/** The text before a column, which counts code points from 1. */
function before(text = "", column = 1): string {
  return [...text].slice(0, column - 1).join("");
}

function headline({ message, code }: Diagnostic): string {
  return `${printable(message)} [${code}]`;
}

/** Vite's overlay shows a frame only if its source lines are numbered like this. */
function withGutters(rendered: string): string {
  return rendered.replace(/^(.*?:(\d+):\d+: .*\n) {2}(.*\n) {2}/gm, (...parts: string[]) => {
    const [, header, line, text] = parts;
    return `${header}${line} | ${text}${" ".repeat(line.length)} | `;
  });
}

/** For Vite too. A file can throw only one error, so the frame holds all but the first. */
export function rollupMessage(
  diagnostics: Diagnostic[],
  id: string,
  lines: string[],
): UnpluginMessage {
  const [first] = diagnostics;
  const rendered = diagnostics.map((diagnostic) => withGutters(diagnostic.rendered)).join("");
  const column = before(lines[(first.line ?? 1) - 1], first.column).length;
  return {
    message: headline(first),
    id,
    frame: rendered.slice(rendered.indexOf("\n") + 1).trimEnd(),
    loc: first.line ? { file: id, line: first.line, column } : undefined,
    // The plugin's own stack would only distract.
    stack: "",
  } as UnpluginMessage;
}

function esbuildLocation(place: Message, lines: string[]): Partial<Location> | undefined {
  const { file, line, endLine } = place;
  if (!line) return undefined;
  const lineText = printable(lines[line - 1] ?? "");
  const column = Buffer.byteLength(before(lineText, place.column));
  const end = Buffer.byteLength(endLine === line ? before(lineText, place.endColumn) : lineText);
  return { file, line, column, length: end - column, lineText };
}

export function esbuildMessage(diagnostic: Diagnostic, lines: string[]): PartialMessage {
  return {
    text: headline(diagnostic),
    location: esbuildLocation(diagnostic, lines),
    notes: diagnostic.related.map((note) => ({
      text: printable(note.message),
      location: esbuildLocation(note, lines),
    })),
  };
}

export function webpackMessage(
  diagnostic: Diagnostic,
  lines: string[],
  { webpack }: Compiler,
): WebpackError {
  const { rendered, line, column } = diagnostic;
  const error = new webpack.WebpackError(rendered.trimEnd());
  error.hideStack = true;
  if (line) error.loc = { start: { line, column: before(lines[line - 1], column).length } };
  return error;
}
