// Launches an entry once on the reference interpreter, with every sanitizer on.

import type { Compiler, SanitizerReport } from "loomc";
import { RuntimeError } from "loomc/runtime";
import type { Problem } from "../editor/editor.js";
import { errorText } from "../ui/format.js";
import { Inputs } from "./inputs.js";
import { Instance } from "./instance.js";
import type { Job } from "./load.js";
import { runnable } from "./shader.js";

function problemAt(location: string, rest: Omit<Problem, "related">): Problem {
  const [line, column] = location.split(":").slice(-2).map(Number);
  return { ...rest, line, column, related: [] };
}

/** A race marks both of its lines. */
function problemsOf({ code, location, message, other }: SanitizerReport): Problem[] {
  const own = problemAt(location, { severity: "error", code, message: message.split("\n")[0] });
  if (!other) return [own];
  return [own, problemAt(other.location, { severity: "note", code, message: other.message })];
}

export async function sanitize(
  compiler: Compiler,
  { build, entry }: Job,
  signal: AbortSignal,
): Promise<Problem[]> {
  const { artifact, diagnostics } = await compiler.compile(build.source, {
    ...build.options,
    target: "vm:core",
    entry: entry.symbol,
    retarget: true,
    sanitize: true,
    sanitizeReporting: "report-only",
    signal,
  });
  if (!artifact) throw new Error(errorText(diagnostics));
  const inputs = new Inputs(entry, build.setup, build.configNumbers);
  await inputs.makeBuffers(signal);
  signal.throwIfAborted();
  const runtime = compiler.createReferenceRuntime();
  const dispose = (): void => void runtime.dispose();
  signal.addEventListener("abort", dispose);
  try {
    const program = runnable(await runtime.load(artifact), runtime, build.shader);
    const instance = new Instance(runtime, program, entry, build.setup, inputs.buffers);
    return (await instance.inspect(inputs.scalars({ time: 0, frame: 0 }))).flatMap(problemsOf);
  } catch (error) {
    if (error instanceof RuntimeError && error.reports?.length)
      return error.reports.flatMap(problemsOf);
    throw error;
  } finally {
    dispose();
  }
}
