// Compiles the kernel that a product requires, so that its places are those of the user's source.

import type { Artifact } from "../runtime/artifact.js";
import type { KernelRequirement } from "../runtime/product.js";
import { decodeText } from "./reply.js";
import type { Request } from "./request.js";
import type { CompileResult, Diagnostic, Message } from "./types.js";

type Place = Omit<Message, "message">;

/** What the compiler calls a requirement's text, so that places in it can be told from others. */
const FILE = "<request>";

/** vm:core has its places in its code, each with the request's line to quote. */
const SITE = /column = \d+, file = "<request>", line = (\d+), text = "(?:[^"\\]|\\.)*"/g;

/** The job for a requirement's text, which holds all that it needs of libraries and config. */
export function makeKernelRequest(build: Request, source: string): Request {
  const alone = { entries: [], bindings: [], configJson: "", libraries: [], build: undefined };
  return { ...build, ...alone, action: "compile", filename: FILE, source };
}

/** Each line of a request ends in a comment that says where it is from. */
function originOf(lines: string[], line = 0): Place | undefined {
  const [, file, ...place] =
    /\/\/ from\s("(?:[^"\\]|\\.)*"):(\d+):(\d+)$/.exec(lines[line - 1]) ?? [];
  const [row, column] = place.map(Number);
  const range = { line: row, column, endLine: row, endColumn: column };
  return file ? { file: JSON.parse(file) as string, ...range } : undefined;
}

function moveText(lines: string[], text: string): string {
  return text.replace(/<request>:(\d+):\d+/g, (all, at: string) => {
    const { file, line, column } = originOf(lines, +at) ?? {};
    return file ? `${file}:${line}:${column}` : all;
  });
}

function moveArtifact(lines: string[], artifact: Artifact): Artifact {
  for (const { assertions, checks = [] } of artifact.reflection.entries)
    for (const site of [...assertions, ...checks]) site.location = moveText(lines, site.location);
  if (artifact.target !== "vm:core") return artifact;
  const code = decodeText(artifact.code).replace(SITE, (all, at: string) => {
    const { file, line, column } = originOf(lines, +at) ?? {};
    return file
      ? `column = ${column}, file = ${JSON.stringify(file)}, line = ${line}, text = ""`
      : all;
  });
  return { ...artifact, code: new TextEncoder().encode(code) };
}

/** Replaces the requirement's request by its artifact. */
export function takeArtifact(requirement: KernelRequirement, result: CompileResult): Diagnostic[] {
  const lines = requirement.request!.split("\n");
  const move = <Moved extends Message>(message: Moved): Moved =>
    message.file === FILE ? { ...message, ...originOf(lines, message.line) } : message;
  delete requirement.request;
  if (result.ok) requirement.artifact = moveArtifact(lines, result.artifact);
  return result.diagnostics.map((diagnostic) => ({
    ...move(diagnostic),
    rendered: moveText(lines, diagnostic.rendered),
    related: diagnostic.related.map(move),
  }));
}
