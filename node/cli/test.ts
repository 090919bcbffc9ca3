// The `test` and `bench` commands.

import { isWgsl } from "../import/compile.js";
import { type Compiler, type Timing, runBenchmarks, runChecks } from "../index.js";
import { createRuntime } from "../runtime.js";
import { filesBeside } from "./check-files.js";
import { eachFile } from "./inputs.js";
import { type CommandLine, UsageError } from "./options.js";

function showTiming({ medianMilliseconds, leastMilliseconds, runs }: Timing): string {
  const show = (time: number): string => `${Number(time.toPrecision(3))} ms`;
  return `${show(medianMilliseconds)} (least ${show(leastMilliseconds)}, ${runs} runs)`;
}

export async function test(compiler: Compiler, line: CommandLine): Promise<number> {
  const { target = "wasm:simd128" } = line.values;
  const isBench = line.command === "bench";
  const milliseconds = line.values.time === undefined ? undefined : Number(line.values.time || NaN);
  if (milliseconds !== undefined && !(milliseconds >= 0 && milliseconds < Infinity))
    throw new UsageError(`--time takes milliseconds, not "${line.values.time}"`);
  const missing = new Set(line.values.benchmark?.map((name) => name.replace(/^@/, "")));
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
      const { diagnostics, results } = await (isBench ? runBenchmarks : runChecks)(
        compiler,
        runtime,
        source,
        {
          ...options,
          ...(isBench && { benchmarks: line.values.benchmark, milliseconds }),
          target,
          files: path === "-" ? undefined : filesBeside(path),
          onResult(result) {
            const { status, name, sample, message, timing } = result;
            counts[status]++;
            missing.delete(name);
            const title = `${status.padEnd(7)} ${file} @${name}${sample && ` (${sample})`}`;
            line.report.print(timing ? `${title}: ${showTiming(timing)}` : title, {
              file,
              ...result,
            });
            if (message) line.report.print(message.trimEnd().replace(/^/gm, "        "));
          },
        },
      );
      const isSound = line.report.add(diagnostics);
      if (isSound && results.length === 0 && !line.values.benchmark)
        line.report.remark(
          "warning",
          "FILE/NO_CASES",
          file,
          `${file} has no ${isBench ? "benchmarks" : "check cases"}${isWgsl(options) ? ": WGSL is tested through loomc/webgpu" : ""}`,
        );
      return isSound;
    });
    for (const name of faultyFiles ? [] : missing)
      line.report.remark("error", "FILE/NO_CASES", undefined, `there is no benchmark @${name}`);
    counts.failed += faultyFiles || missing.size;
    for (const status of ["skipped", "not run"] as const)
      if (counts[status]) line.report.print(`${counts[status]} ${status}`);
    line.report.print(`${counts.passed} passed, ${counts.failed} failed`);
    return counts.failed;
  } finally {
    await runtime.dispose();
  }
}
