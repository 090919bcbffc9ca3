#!/usr/bin/env node
// The `loomc` command. Its status is 0, 1 for faulty input or a failed check, or 2 for wrong usage.

import { createRequire } from "node:module";
import { RuntimeError } from "../web/runtime/arguments.js";
import { COMMANDS } from "./cli/commands.js";
import { FileError } from "./cli/files.js";
import { HELP, UsageError, parseCommandLine } from "./cli/options.js";
import { CompilerError, createCompiler } from "./index.js";

function version(): string {
  return (createRequire(import.meta.url)("../../package.json") as { version: string }).version;
}

async function run(words: string[]): Promise<boolean> {
  const line = parseCommandLine(words);
  if (typeof line === "string") {
    console.log(line === "help" ? HELP : `loomc ${version()}`);
    return true;
  }
  const compiler = await createCompiler();
  try {
    const ok = (await COMMANDS[line.command](compiler, line)) === 0;
    line.report.finish(ok);
    return ok;
  } finally {
    await compiler.dispose();
  }
}

function statusOfError(error: unknown): number {
  const isUsage =
    error instanceof UsageError ||
    (error instanceof CompilerError && error.code === "COMPILER/OPTION");
  const isExpected = [UsageError, FileError, CompilerError, RuntimeError].some(
    (type) => error instanceof type,
  );
  console.error("loomc:", isExpected ? (error as Error).message : error);
  if (isUsage) console.error("Try `loomc --help`.");
  return isUsage ? 2 : 1;
}

// A reader that has seen enough, as `head` does, is not an error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  process.exit(error.code === "EPIPE" ? process.exitCode : statusOfError(error));
});

run(process.argv.slice(2)).then(
  (succeeded) => (process.exitCode = succeeded ? 0 : 1),
  (error: unknown) => (process.exitCode = statusOfError(error)),
);
