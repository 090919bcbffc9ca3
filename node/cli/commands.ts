// The table of commands, and those that are too short for a file. Each gives its number of failures.

import { writeOutput } from "../host/files.js";
import { compileImport, isWgsl } from "../import/compile.js";
import { declarationsPath, generateDeclarations } from "../import/declarations.js";
import type { Compiler, LowerOptions } from "../index.js";
import { compile } from "./compile.js";
import { eachFile, refuseOverwrite } from "./inputs.js";
import { link } from "./link.js";
import type { Command, CommandLine } from "./options.js";
import { product } from "./product.js";
import { profile } from "./profile.js";
import { test } from "./test.js";

function check(compiler: Compiler, line: CommandLine): Promise<number> {
  return eachFile(compiler, line, async (source, options) =>
    line.report.add((await compiler.check(source, options)).diagnostics),
  );
}

async function lower(compiler: Compiler, line: CommandLine): Promise<number> {
  const { output = "-", "stop-at": stopAt, "control-flow": controlFlow } = line.values;
  await refuseOverwrite(line, [output]);
  return eachFile(compiler, line, async (source, options) => {
    const wishes = { ...options, stopAt, controlFlow } as LowerOptions;
    const { diagnostics, text } = await compiler.lower(source, wishes);
    if (!line.report.add(diagnostics) || text === undefined) return false;
    await writeOutput(output, text);
    return true;
  });
}

function format(compiler: Compiler, line: CommandLine): Promise<number> {
  const { output = "-", write, check: onlyCheck } = line.values;
  return eachFile(compiler, line, async (source, { filename }, path) => {
    const refuse = (code: string, problem: string): false => {
      line.report.remark("error", code, filename, `${filename} ${problem}`);
      return false;
    };
    if (isWgsl({ filename }))
      return refuse("FILE/LANGUAGE", "is WGSL, and only Loom can be formatted");
    const { diagnostics, text } = await compiler.format(source, { filename });
    if (!line.report.add(diagnostics) || text === undefined) return false;
    const isCanonical = Buffer.from(text).equals(source);
    if (onlyCheck) return isCanonical || refuse("FILE/LAYOUT", "is not formatted");
    if (!(write && isCanonical)) await writeOutput(write ? path : output, text);
    return true;
  });
}

async function types(compiler: Compiler, line: CommandLine): Promise<number> {
  if (line.values.output) await refuseOverwrite(line, [line.values.output]);
  return eachFile(compiler, line, async (source, options, path) => {
    const imported = await compileImport(compiler, source, options);
    if (!line.report.add(imported.diagnostics)) return false;
    const text = generateDeclarations(imported);
    const { output = path === "-" ? "-" : declarationsPath(path) } = line.values;
    await writeOutput(output, text);
    return true;
  });
}

export const COMMANDS: Record<Command, typeof check> = {
  check,
  compile,
  product,
  lower,
  format,
  link,
  test,
  bench: test,
  types,
  profile,
};
