// The commands. Each goes on to the next file after a faulty one, and counts its failures.

import { declarationsPath, generateDeclarations } from "../import/generate.js";
import { compileImport, isWgsl } from "../import/compile.js";
import type { CompileOptions, Compiler, LowerOptions } from "../index.js";
import { renderReport, renderStages } from "./compile-report.js";
import { isStream, readInput, writeOutputs } from "./files.js";
import { eachFile, refuseOverwrite } from "./inputs.js";
import { link } from "./link.js";
import { type Command, type CommandLine } from "./options.js";
import { product } from "./product.js";
import { profile } from "./profile.js";
import { test } from "./test.js";

function check(compiler: Compiler, line: CommandLine): Promise<number> {
  return eachFile(compiler, line, async (source, options) =>
    line.report.add((await compiler.check(source, options)).diagnostics),
  );
}

async function compile(compiler: Compiler, line: CommandLine): Promise<number> {
  const output = line.values.output!;
  const { target, runtime: llvmRuntime, "runtime-module": runtimePath } = line.values;
  const [header, runtime] = [".h", ".rt.ll"].map((end) => output.replace(/\.ll$/, "") + end);
  const isHost = target === "llvm:host";
  const writesRuntime = llvmRuntime === "ext" && runtimePath === undefined;
  await refuseOverwrite(line, [output, `${output}.json`, ...(isHost ? [header] : [])]);
  return eachFile(compiler, line, async (source, options) => {
    const wishes = {
      dumpIrAfter: line.values["dump-ir-after"],
      report: line.values.report,
      llvmRuntime: llvmRuntime as CompileOptions["llvmRuntime"],
      llvmRuntimeModule: runtimePath && new TextDecoder().decode(await readInput(runtimePath)),
    };
    const { diagnostics, artifact, stages, report } = await compiler.compile(source, {
      ...options,
      ...wishes,
    });
    if (!line.report.add(diagnostics) || !artifact) return false;
    if (stages) process.stderr.write(renderStages(stages));
    if (report) process.stderr.write(renderReport(report, options.filename!));
    const reflection = `${JSON.stringify(artifact.reflection, null, 2)}\n`;
    const beside: [string, string][] = [[`${output}.json`, reflection]];
    if (artifact.header) beside.push([header, artifact.header]);
    if (artifact.runtime && writesRuntime) beside.push([runtime, artifact.runtime]);
    if (output === "-") process.stdout.write(artifact.code);
    else if (await isStream(output)) await writeOutputs([[output, artifact.code]]);
    else await writeOutputs([...beside, [output, artifact.code]]);
    return true;
  });
}

async function lower(compiler: Compiler, line: CommandLine): Promise<number> {
  const { output = "-", "stop-at": stopAt, "control-flow": controlFlow } = line.values;
  await refuseOverwrite(line, [output]);
  return eachFile(compiler, line, async (source, options) => {
    const wishes = { ...options, stopAt, controlFlow } as LowerOptions;
    const { diagnostics, text } = await compiler.lower(source, wishes);
    if (!line.report.add(diagnostics) || text === undefined) return false;
    if (output === "-") process.stdout.write(text);
    else await writeOutputs([[output, text]]);
    return true;
  });
}

function format(compiler: Compiler, line: CommandLine): Promise<number> {
  const { output = "-", write, check: onlyCheck } = line.values;
  return eachFile(compiler, line, async (source, { filename }, path) => {
    if (isWgsl({ filename })) {
      line.report.remark(
        "error",
        "FILE/LANGUAGE",
        filename,
        `${filename} is WGSL, and only Loom can be formatted`,
      );
      return false;
    }
    const { diagnostics, text } = await compiler.format(source, { filename });
    if (!line.report.add(diagnostics) || text === undefined) return false;
    const isCanonical = Buffer.from(text).equals(source);
    if (onlyCheck) {
      if (!isCanonical)
        line.report.remark("error", "FILE/LAYOUT", filename, `${filename} is not formatted`);
      return isCanonical;
    }
    if (write) await writeOutputs(isCanonical ? [] : [[path, text]]);
    else if (output === "-") process.stdout.write(text);
    else await writeOutputs([[output, text]]);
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
    if (output === "-") process.stdout.write(text);
    else await writeOutputs([[output, text]]);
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
