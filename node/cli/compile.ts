// `loomc compile`: the code, the files that go beside it, and what --dump-ir-after and --report print.

import { decodeFile, isStream, readInput, writeOutput, writeOutputs } from "../host/files.js";
import type { CompileOptions, CompileReport, Compiler, Stage } from "../index.js";
import { eachFile, refuseOverwrite } from "./inputs.js";
import type { CommandLine } from "./options.js";

function renderStages(stages: Stage[]): string {
  return stages.map(({ name, text }) => `// ---- after ${name} ----\n${text}`).join("");
}

function renderReport({ passes, decisions }: CompileReport, filename: string): string {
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

export async function compile(compiler: Compiler, line: CommandLine): Promise<number> {
  const { target, runtime: llvmRuntime, "runtime-module": runtimePath } = line.values;
  const output = line.values.output!;
  const stem = output.replace(/\.ll$/, "");
  const paths = {
    reflection: `${output}.json`,
    header: target === "llvm:host" && `${stem}.h`,
    runtime: llvmRuntime === "ext" && runtimePath === undefined && `${stem}.rt.ll`,
  };
  await refuseOverwrite(line, [output, ...Object.values(paths).filter((path) => path !== false)]);
  return eachFile(compiler, line, async (source, options) => {
    const { diagnostics, artifact, stages, report } = await compiler.compile(source, {
      ...options,
      dumpIrAfter: line.values["dump-ir-after"],
      report: line.values.report,
      llvmRuntime: llvmRuntime as CompileOptions["llvmRuntime"],
      llvmRuntimeModule: runtimePath && decodeFile(await readInput(runtimePath)),
    });
    if (!line.report.add(diagnostics) || !artifact) return false;
    if (stages) process.stderr.write(renderStages(stages));
    if (report) process.stderr.write(renderReport(report, options.filename!));
    const reflection = `${JSON.stringify(artifact.reflection, null, 2)}\n`;
    const beside: [string, string][] = [[paths.reflection, reflection]];
    if (paths.header && artifact.header) beside.push([paths.header, artifact.header]);
    if (paths.runtime && artifact.runtime) beside.push([paths.runtime, artifact.runtime]);
    if (output === "-" || (await isStream(output))) await writeOutput(output, artifact.code);
    else await writeOutputs([...beside, [output, artifact.code]]);
    return true;
  });
}
