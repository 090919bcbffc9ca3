// Runs the cases, scenarios or benchmarks of a source on a runtime, and reports each sample.

import type { CheckAttribute, CheckDef, CheckOp } from "../compiler/checks.js";
import type { Compiler } from "../compiler/compiler.js";
import { profileFromWebGpu } from "../compiler/profile-webgpu.js";
import { mismatch } from "../compiler/mismatch.js";
import type { CompileOptions, Diagnostic, Source } from "../compiler/types.js";
import type { Runtime } from "../runtime/runtime.js";
import { bodyOf, elementType, opsIn, toElement } from "./attributes.js";
import { CommandSubjects } from "./commands.js";
import { CheckFailure, isElementType } from "./elements.js";
import { eventLack, sanitizerFor, watchingOptions } from "./events.js";
import type { CheckFiles } from "./npy.js";
import { ORACLES } from "./oracles.js";
import { PARAMETERS, type Sweep, pinned } from "./parameters.js";
import { type Facts, isCondition, skipVerdict } from "./requirements.js";
import { ACTIONS, CALLS, Sample, type Subject } from "./sample.js";
import { type Sides, oracleCallee, runScenario } from "./scenario.js";
import { type Timing, measure } from "./timing.js";
import { type Verdict, failure, verdictAt } from "./verdict.js";

export type { CheckFiles, Timing };

export interface CheckResult extends Verdict {
  name: string;
  /** A case's parameters, as in `n = 3, seed = 7`, or as in `trial = 0, ordinal = 5`. May be empty. */
  sample: string;
  location: string;
}

export interface RunChecksOptions extends CompileOptions {
  /** Called with each result as soon as it is known. */
  onResult?: (result: CheckResult) => void;
  /** Without it, checks that read or write files are not run. */
  files?: CheckFiles;
}

export interface RunBenchmarksOptions extends RunChecksOptions {
  /** The names of those to run. One without a name goes by that of its case. The default is all. */
  benchmarks?: readonly string[];
  /** How long each sample is timed for. The default is 200. */
  milliseconds?: number;
}

/** A case or scenario, under the name and with the pinned parameters of what asks for it. */
interface Job {
  def: CheckDef;
  name: string;
  location: string;
  pins?: Record<string, CheckAttribute>;
}

export interface CheckReport {
  /** If any is an error, nothing ran. */
  diagnostics: Diagnostic[];
  results: CheckResult[];
}

const MAXIMUM_SAMPLES = 4096;
const ORACLE_TARGET = "vm:core";

function isIdle(op: CheckOp): boolean {
  return isCondition(op) || op.op === "check.return";
}

/** What an op needs that is not supported, if anything. */
function lack(def: CheckDef, op: CheckOp, files?: CheckFiles): string | undefined {
  const isKnown = op.op in PARAMETERS ? def.op === "check.case" : op.op === "check.trial";
  if (!(isKnown || Sample.supports(op) || isIdle(op))) return `${op.op} is not supported yet`;
  if (op.op.startsWith("check.file.") && !files) return `${op.op} has no files here`;
  const provider = op.attributes.provider as string;
  if (op.op === "check.oracle.call" && !ORACLES.has(provider))
    return `no oracle is named ${provider} (there are ${[...ORACLES.keys()].join(", ")})`;
  const odd = op.results
    .map((id) => def.values[id].type)
    .find((type) => !isElementType(elementType(type)) && type.text !== "check.entropy");
  return odd && `${odd.text} is not supported in checks yet`;
}

/** Why a def does not run at all, if it does not. */
function obstacle(def: CheckDef, { runtime, files }: Subject, facts?: Facts): Verdict | undefined {
  const skipped = skipVerdict(def, facts);
  if (skipped) return skipped;
  for (const op of opsIn(def)) {
    const reason = lack(def, op, files) ?? eventLack(op, runtime.targets);
    if (reason) return verdictAt(op, "not run", reason);
  }
  return undefined;
}

async function runSample(
  def: CheckDef,
  subject: Subject,
  sweeps: Map<CheckOp, Sweep>,
  number: number,
): Promise<Verdict> {
  const sample = new Sample(def, subject);
  let op: CheckOp = def;
  try {
    // The first parameter varies fastest.
    for (const [parameter, sweep] of sweeps) {
      sample.setParameter((op = parameter), sweep.at(number % sweep.count));
      number = Math.floor(number / sweep.count);
    }
    for (op of bodyOf(def)) await sample.run(op);
    const calls = bodyOf(def).filter(({ op }) => CALLS.has(op) && op !== "check.generate");
    return { ...(await sample.pass(subject, calls)), sample: sample.label };
  } catch (error) {
    return { ...(await sample.fail(op, error)), sample: sample.label };
  } finally {
    sample.release();
  }
}

async function* runCase({ def, pins = {} }: Job, subject: Subject): AsyncGenerator<Verdict> {
  const sweeps = new Map<CheckOp, Sweep>();
  let count = 1;
  for (const op of bodyOf(def).filter(({ op }) => op in PARAMETERS)) {
    try {
      const sweep = PARAMETERS[op.op](op, def.values[op.results[0]].type);
      if (!(sweep.count > 0)) throw new CheckFailure("the parameter has no values");
      const name = (op.attributes.name ?? def.values[op.results[0]].name) as string;
      const pin = Object.hasOwn(pins, name) && pinned(op, sweep, toElement(pins[name]));
      sweeps.set(op, pin || sweep);
      count *= (pin || sweep).count;
    } catch (error) {
      yield failure(op, error);
      return;
    }
  }
  for (let number = 0; number < Math.min(count, MAXIMUM_SAMPLES); number++)
    yield await runSample(def, subject, sweeps, number);
  if (count > MAXIMUM_SAMPLES) {
    const message = `${def.location}: only the first ${MAXIMUM_SAMPLES} of ${count} samples ran`;
    yield { status: "not run", message };
  }
}

/** The symbols that each side runs. */
function entriesOf(runnable: CheckDef[]): Record<keyof Sides, Set<string>> {
  const entries = { target: new Set<string>(), oracle: new Set<string>() };
  for (const def of runnable) {
    const isCase = def.op === "check.case";
    for (const op of opsIn(def)) {
      if ((isCase ? CALLS : ACTIONS).has(op.op)) entries.target.add(op.attributes.callee as string);
      const callee = !isCase && oracleCallee(op);
      if (callee) entries.oracle.add(callee);
    }
  }
  return entries;
}

/** The oracle keeps the config and the profile's subgroup size, and always checks bounds. */
function oracleOptions(options: CompileOptions): CompileOptions {
  const aims = { specializations: undefined, targetBindings: undefined, passes: undefined };
  return { ...options, ...aims, target: ORACLE_TARGET, retarget: true, unchecked: false };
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
  const report: CheckReport = { diagnostics, results: [] };
  if (!checks) return report;
  const jobs = choose(checks.defs);
  let facts: Facts | undefined;
  if (jobs.some(({ def }) => opsIn(def).some(isCondition))) {
    const { target, profileFilename: filename, signal } = options;
    const imported = await compiler.importProfile(profile ?? {}, { target, filename, signal });
    if (!imported.ok) return { ...report, diagnostics: [...diagnostics, ...imported.diagnostics] };
    facts = imported;
  }
  const runnable = jobs
    .map(({ def }) => def)
    .filter((def) => !obstacle(def, { runtime, files }, facts));
  const entries = entriesOf(runnable);
  // Checks that expect a sanitizer's report get code of their own, in which it is on.
  const watching = runnable.filter((def) => opsIn(def).some(sanitizerFor));
  const watched: Subject = { runtime, files };
  const programs = new Map(
    checks.callees.filter(({ kind }) => kind === "command").map((each) => [each.name, each]),
  );
  const load = async (
    subject: Subject | undefined,
    names: Set<string>,
    choices: CompileOptions,
  ): Promise<boolean> => {
    if (!subject) return true;
    subject.commands = new CommandSubjects(subject.runtime, programs, (entry, values) =>
      compiler.buildCommands(source, { ...choices, entry, arguments: values }),
    );
    const entry = [...names].filter((name) => !programs.has(name));
    if (entry.length === 0) return true;
    const compiled = await compiler.compile(source, { ...choices, entry });
    const known = new Set(report.diagnostics.map(({ rendered }) => rendered));
    report.diagnostics = report.diagnostics.concat(
      compiled.diagnostics.filter(({ rendered }) => !known.has(rendered)),
    );
    if (compiled.ok) subject.program = await subject.runtime.load(compiled.artifact);
    return compiled.ok;
  };
  const sides: Sides = { target: { runtime, files, measure: timer } };
  const isReference = runtime.targets.includes(ORACLE_TARGET);
  if (entries.oracle.size > 0)
    sides.oracle = { runtime: isReference ? runtime : compiler.createReferenceRuntime(), files };
  try {
    const isLoaded =
      (await load(sides.target, entries.target, options)) &&
      (await load(sides.oracle, entries.oracle, oracleOptions(options))) &&
      (await load(watched, entriesOf(watching).target, watchingOptions(watching, options)));
    if (!isLoaded) return report;
    for (const job of jobs) {
      const { def, name, location } = job;
      const refusal = obstacle(def, sides.target, facts);
      const own = watching.includes(def) ? { ...sides, target: watched } : sides;
      const run = def.op === "check.case" ? runCase(job, own.target) : runScenario(def, own);
      for await (const verdict of refusal ? [refusal] : run) {
        const result = { name, sample: "", location, ...verdict };
        report.results.push(result);
        onResult?.(result);
        given.signal?.throwIfAborted();
      }
    }
  } finally {
    for (const side of [sides.target, sides.oracle, watched]) {
      side?.program?.destroy();
      side?.commands?.destroy();
    }
    if (!isReference) await sides.oracle?.runtime.dispose();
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
