// `loomc test` and `loomc bench`.

import { isWgsl } from "../import/compile.js";
import type { CheckResult, CompileOptions, Compiler, Runtime, Timing } from "../index.js";
import { runBenchmarks, runChecks } from "../index.js";
import { createRuntime } from "../runtime.js";
import { filesBeside } from "./check-files.js";
import { eachFile } from "./inputs.js";
import { type CommandLine, UsageError } from "./options.js";
import type { Report } from "./report.js";

function parseTime(time?: string): number | undefined {
  if (time === undefined) return undefined;
  const milliseconds = Number(time || NaN);
  if (milliseconds >= 0 && milliseconds < Infinity) return milliseconds;
  throw new UsageError(`--time takes milliseconds, not "${time}"`);
}

async function runtimeFor(compiler: Compiler, target: string): Promise<Runtime> {
  // An unknown target is wrong usage, even when there is nothing to compile for it.
  await compiler.compile("", { target });
  if (target.startsWith("spirv:"))
    throw new UsageError(`nothing here runs ${target}; wgsl:webgpu runs the cases on a GPU`);
  if (target.startsWith("llvm:"))
    throw new UsageError(`nothing here runs ${target}; wasm:simd128 runs the cases on the CPU`);
  if (target === "vm:core") return compiler.createReferenceRuntime();
  return createRuntime({ device: target.startsWith("wgsl:") ? "gpu" : "cpu" });
}

function showTiming({ medianMilliseconds, leastMilliseconds, runs }: Timing): string {
  const show = (time: number): string => `${Number(time.toPrecision(3))} ms`;
  return `${show(medianMilliseconds)} (least ${show(leastMilliseconds)}, ${runs} runs)`;
}

function printResult(report: Report, file: string, result: CheckResult): void {
  const { status, name, sample, message, timing } = result;
  const title = `${status.padEnd(7)} ${file} @${name}${sample && ` (${sample})`}`;
  report.print(timing ? `${title}: ${showTiming(timing)}` : title, { file, ...result });
  if (message) report.print(message.trimEnd().replace(/^/gm, "        "));
}

function warnOfNoCases({ command, report }: CommandLine, options: CompileOptions): void {
  const { filename } = options;
  const wanted = command === "bench" ? "benchmarks" : "check cases";
  const advice = isWgsl(options) ? ": WGSL is tested through loomc/webgpu" : "";
  report.remark("warning", "FILE/NO_CASES", filename, `${filename} has no ${wanted}${advice}`);
}

export async function test(compiler: Compiler, line: CommandLine): Promise<number> {
  const { command, values, report } = line;
  const { target = "wasm:simd128", benchmark: benchmarks } = values;
  const milliseconds = parseTime(values.time);
  const runtime = await runtimeFor(compiler, target);
  const missing = new Set(benchmarks?.map((name) => name.replace(/^@/, "")));
  const counts = { passed: 0, failed: 0, skipped: 0, "not run": 0 };
  const faultyFiles = await eachFile(compiler, line, async (source, given, path) => {
    const onResult = (result: CheckResult): void => {
      counts[result.status]++;
      missing.delete(result.name);
      printResult(report, given.filename!, result);
    };
    const files = path === "-" ? undefined : filesBeside(path);
    const options = { ...given, target, files, onResult };
    const { diagnostics, results } = await (command === "bench"
      ? runBenchmarks(compiler, runtime, source, { ...options, benchmarks, milliseconds })
      : runChecks(compiler, runtime, source, options));
    const isSound = report.add(diagnostics);
    if (isSound && results.length === 0 && !benchmarks) warnOfNoCases(line, given);
    return isSound;
  }).finally(() => runtime.dispose());
  for (const name of faultyFiles ? [] : missing)
    report.remark("error", "FILE/NO_CASES", undefined, `there is no benchmark @${name}`);
  counts.failed += faultyFiles || missing.size;
  for (const status of ["skipped", "not run"] as const)
    if (counts[status]) report.print(`${counts[status]} ${status}`);
  report.print(`${counts.passed} passed, ${counts.failed} failed`);
  return counts.failed;
}
