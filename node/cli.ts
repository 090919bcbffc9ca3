#!/usr/bin/env node
// The `loomc` command. Its status is 0, 1 for faulty input or a failed check, or 2 for wrong usage.

import { createRequire } from "node:module";
import { COMMANDS } from "./cli/commands.js";
import { HELP } from "./cli/help.js";
import { type CommandLine, UsageError, parseCommandLine } from "./cli/options.js";
import { FileError } from "./host/files.js";
import { CompilerError, createCompiler } from "./index.js";

function version(): string {
  return (createRequire(import.meta.url)("../../package.json") as { version: string }).version;
}

function isUsage(error: unknown): error is Error {
  return (
    error instanceof UsageError ||
    (error instanceof CompilerError && error.code === "COMPILER/OPTION")
  );
}

async function perform(line: CommandLine): Promise<boolean> {
  let compiler;
  try {
    compiler = await createCompiler();
    return (await COMMANDS[line.command](compiler, line)) === 0;
  } catch (error) {
    if (isUsage(error)) throw error;
    line.report.fail(error);
    return false;
  } finally {
    await compiler?.dispose();
  }
}

async function run(words: string[]): Promise<boolean> {
  const line = parseCommandLine(words);
  if (typeof line === "string") {
    console.log(line === "help" ? HELP : `loomc ${version()}`);
    return true;
  }
  const ok = await perform(line);
  line.report.finish(ok);
  return ok;
}

function statusOfError(error: unknown): number {
  const isExpected = isUsage(error) || error instanceof FileError;
  console.error("loomc:", isExpected ? error.message : error);
  if (isUsage(error)) console.error("Try `loomc --help`.");
  return isUsage(error) ? 2 : 1;
}

// A reader that has seen enough, as `head` does, is not an error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") process.exit();
  process.exit(statusOfError(new FileError("write", "standard output", error)));
});

run(process.argv.slice(2)).then(
  (succeeded) => (process.exitCode = succeeded ? 0 : 1),
  (error: unknown) => (process.exitCode = statusOfError(error)),
);
