// The commands. Each goes on to the next file after a faulty one, and counts its failures.

import { runChecks } from "../../web/checks/index.js";
import { declarationsPath, generateDeclarations } from "../generate.js";
import type { CompileOptions, Compiler, LowerOptions } from "../index.js";
import { createRuntime } from "../runtime.js";
import { filesBeside } from "./check-files.js";
import { renderReport, renderStages } from "./compile-report.js";
import { isStream, readInput, writeOutputs } from "./files.js";
import { eachFile, refuseOverwrite } from "./inputs.js";
import { link } from "./link.js";
import { type Command, type CommandLine, UsageError } from "./options.js";
import { profile } from "./profile.js";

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
  return eachFile(line, async (source, options) => {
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
    const { diagnostics, artifact } = await compiler.compile(source, options);
    if (!line.report.add(diagnostics) || !artifact) return false;
    const text = generateDeclarations(artifact.reflection);
    const { output = path === "-" ? "-" : declarationsPath(path) } = line.values;
    if (output === "-") process.stdout.write(text);
    else await writeOutputs([[output, text]]);
    return true;
  });
}

async function test(compiler: Compiler, line: CommandLine): Promise<number> {
  const { target = "wasm:simd128" } = line.values;
  // An unknown target is wrong usage, even when there is nothing to compile for it.
  await compiler.compile("", { target });
  if (target.startsWith("spirv:"))
    throw new UsageError(`nothing here runs ${target}; wgsl:webgpu runs the cases on a GPU`);
  if (target.startsWith("llvm:"))
    throw new UsageError(`nothing here runs ${target}; wasm:simd128 runs the cases on the CPU`);
  const runtime =
    target === "vm:core"
      ? compiler.createReferenceRuntime()
      : await createRuntime({ device: target.startsWith("wgsl:") ? "gpu" : "cpu" });
  const counts = { passed: 0, failed: 0, skipped: 0, "not run": 0 };
  try {
    const faultyFiles = await eachFile(compiler, line, async (source, options, path) => {
      const file = options.filename!;
      const { diagnostics, results } = await runChecks(compiler, runtime, source, {
        ...options,
        target,
        files: path === "-" ? undefined : filesBeside(path),
        onResult(result) {
          const { status, name, sample, message } = result;
          counts[status]++;
          const title = `${status.padEnd(7)} ${file} @${name}${sample && ` (${sample})`}`;
          line.report.print(title, { file, ...result });
          if (message) line.report.print(message.trimEnd().replace(/^/gm, "        "));
        },
      });
      const isSound = line.report.add(diagnostics);
      if (isSound && results.length === 0)
        line.report.remark("warning", "FILE/NO_CASES", file, `${file} has no check cases`);
      return isSound;
    });
    counts.failed += faultyFiles;
    for (const status of ["skipped", "not run"] as const)
      if (counts[status]) line.report.print(`${counts[status]} ${status}`);
    line.report.print(`${counts.passed} passed, ${counts.failed} failed`);
    return counts.failed;
  } finally {
    await runtime.dispose();
  }
}

export const COMMANDS: Record<Command, typeof check> = {
  check,
  compile,
  lower,
  format,
  link,
  test,
  types,
  profile,
};
