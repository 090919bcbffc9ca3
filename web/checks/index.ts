// Runs the cases, scenarios or benchmarks of a source on a runtime, and reports each sample.

import type { CheckAttribute, CheckDef, CheckOp } from "../compiler/checks.js";
import type { Compiler } from "../compiler/compiler.js";
import { profileFromWebGpu } from "../compiler/profile-webgpu.js";
import { mismatch } from "../compiler/errors.js";
import type { Source } from "../compiler/types.js";
import type { Runtime } from "../runtime/runtime.js";
import { opsIn } from "./attributes.js";
import { runCase } from "./case.js";
import { obstacle } from "./obstacles.js";
import { type Facts, isCondition } from "./requirements.js";
import type { Subject } from "./sample.js";
import { runScenario } from "./scenario.js";
import { Subjects } from "./subjects.js";
import { measure } from "./timing.js";
import type { CheckReport, RunBenchmarksOptions, RunChecksOptions } from "./types.js";

export type { CheckFiles } from "./npy.js";
export type { Timing } from "./timing.js";
export type * from "./types.js";

/** A case or scenario, under the name and with the pinned parameters of what asks for it. */
interface Job {
  def: CheckDef;
  name: string;
  location: string;
  pins?: Record<string, CheckAttribute>;
}

/** Compiles what the jobs call, once, and by default for the runtime's first target and its GPU. */
async function runJobs(
  compiler: Compiler,
  runtime: Runtime,
  source: Source,
  { onResult, files, ...given }: RunChecksOptions,
  choose: (defs: CheckDef[]) => Job[],
  timer?: Subject["measure"],
): Promise<CheckReport> {
  const profile = given.profile ?? (runtime.device && profileFromWebGpu(runtime.device));
  const options = { ...given, profile, target: given.target ?? runtime.targets[0] };
  const { checks, diagnostics } = await compiler.queryChecks(source, options);
  const report: CheckReport = { diagnostics: [...diagnostics], results: [] };
  if (!checks) return report;
  const jobs = choose(checks.defs);
  let facts: Facts | undefined;
  if (jobs.some(({ def }) => opsIn(def).some(isCondition))) {
    const { target, profileFilename: filename, signal } = options;
    const imported = await compiler.importProfile(profile ?? {}, { target, filename, signal });
    if (!imported.ok) return { ...report, diagnostics: [...diagnostics, ...imported.diagnostics] };
    facts = imported;
  }
  const target: Subject = { runtime, files, measure: timer };
  const runnable = jobs.map(({ def }) => def).filter((def) => !obstacle(def, target, facts));
  const subjects = new Subjects(compiler, source, target, report.diagnostics);
  try {
    if (!(await subjects.load(runnable, checks.callees, options))) return report;
    for (const { def, name, location, pins } of jobs) {
      const refusal = obstacle(def, target, facts);
      const sides = subjects.sidesOf(def);
      const run =
        def.op === "check.case" ? runCase(def, sides.target, pins) : runScenario(def, sides);
      for await (const verdict of refusal ? [refusal] : run) {
        const result = { name, sample: "", location, ...verdict };
        report.results.push(result);
        onResult?.(result);
        given.signal?.throwIfAborted();
      }
    }
  } finally {
    await subjects.dispose();
  }
  return report;
}

const isBenchmark = ({ op }: CheckOp): boolean => op === "check.benchmark";

/** Runs each case and scenario. */
export function runChecks(
  compiler: Compiler,
  runtime: Runtime,
  source: Source,
  options: RunChecksOptions = {},
): Promise<CheckReport> {
  return runJobs(compiler, runtime, source, options, (defs) =>
    defs
      .filter((def) => !isBenchmark(def))
      .map((def) => ({ def, name: def.name!, location: def.location })),
  );
}

/** Runs the samples of each `check.benchmark` as checks, and times those that pass. */
export async function runBenchmarks(
  compiler: Compiler,
  runtime: Runtime,
  source: Source,
  { benchmarks, milliseconds = 200, ...options }: RunBenchmarksOptions = {},
): Promise<CheckReport> {
  if (!(Number.isFinite(milliseconds) && milliseconds >= 0))
    throw mismatch("milliseconds", "a number that is not negative", milliseconds);
  if (benchmarks !== undefined && !(benchmarks instanceof Array))
    throw mismatch("benchmarks", "a list of names", benchmarks);
  const wanted = benchmarks?.map((name) => `${name}`.replace(/^@/, ""));
  const choose = (defs: CheckDef[]): Job[] => {
    const byName = new Map(defs.map((def) => [def.name, def]));
    return defs
      .filter(isBenchmark)
      .map(({ name, location, attributes }) => ({
        def: byName.get(attributes.case as string)!,
        name: name ?? (attributes.case as string),
        location,
        pins: (attributes.pins as { dict: Job["pins"] } | undefined)?.dict,
      }))
      .filter(({ name }) => wanted?.includes(name) ?? true);
  };
  const timer: Subject["measure"] = (run) =>
    measure(() => (options.signal?.throwIfAborted(), run()), milliseconds);
  return runJobs(compiler, runtime, source, options, choose, timer);
}
