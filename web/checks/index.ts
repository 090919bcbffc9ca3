// Runs the cases and scenarios of a source on a runtime, and reports each sample and trial.

import type { CheckDef, CheckOp } from "../compiler/checks.js";
import type { Compiler } from "../compiler/compiler.js";
import { profileFromWebGpu } from "../compiler/profile-webgpu.js";
import type { CompileOptions, Diagnostic, Source } from "../compiler/types.js";
import type { Runtime } from "../runtime/runtime.js";
import { bodyOf, elementType, opsIn } from "./attributes.js";
import { CheckFailure, isScalarType } from "./elements.js";
import { eventLack, sanitizerFor, watchingOptions } from "./events.js";
import type { CheckFiles } from "./npy.js";
import { ORACLES } from "./oracles.js";
import { PARAMETERS, type Sweep } from "./parameters.js";
import { ACTIONS, CALLS, Sample, type Subject } from "./sample.js";
import { type Sides, oracleCallee, runScenario } from "./scenario.js";
import { type Verdict, failure, verdictAt } from "./verdict.js";

export type { CheckFiles };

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

export interface CheckReport {
  /** If any is an error, nothing ran. */
  diagnostics: Diagnostic[];
  results: CheckResult[];
}

const MAXIMUM_SAMPLES = 4096;
const ORACLE_TARGET = "vm:core";

/** No provider knows a CPU's features: a requirement is never met, and a skip_if never true. */
function isIdle(op: CheckOp): boolean {
  return op.op === "check.skip_if" || op.op === "check.return";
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
    .find((type) => !isScalarType(elementType(type)) && type.text !== "check.entropy");
  return odd && `${odd.text} is not supported in checks yet`;
}

/** Why a def does not run at all, if it does not. */
function obstacle(def: CheckDef, { runtime, files }: Subject): Verdict | undefined {
  const ops = opsIn(def);
  const required = ops.find(({ op }) => op === "check.requires");
  if (required)
    return verdictAt(required, "skipped", `requires ${required.attributes.provider as string}`);
  for (const op of ops) {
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
    return { status: "passed", sample: sample.label };
  } catch (error) {
    return { ...(await sample.fail(op, error)), sample: sample.label };
  } finally {
    sample.release();
  }
}

async function* runCase(def: CheckDef, subject: Subject): AsyncGenerator<Verdict> {
  const sweeps = new Map<CheckOp, Sweep>();
  let count = 1;
  for (const op of bodyOf(def).filter(({ op }) => op in PARAMETERS)) {
    try {
      const sweep = PARAMETERS[op.op](op, def.values[op.results[0]].type);
      if (!(sweep.count > 0)) throw new CheckFailure("the parameter has no values");
      sweeps.set(op, sweep);
      count *= sweep.count;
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

function verdictsOf(def: CheckDef, sides: Sides): AsyncIterable<Verdict> | Verdict[] {
  const verdict = obstacle(def, sides.target);
  if (verdict) return [verdict];
  return def.op === "check.case" ? runCase(def, sides.target) : runScenario(def, sides);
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

/** Compiles what the checks call, once, and by default for the runtime's first target and its GPU. */
export async function runChecks(
  compiler: Compiler,
  runtime: Runtime,
  source: Source,
  { onResult, files, ...given }: RunChecksOptions = {},
): Promise<CheckReport> {
  const profile = given.profile ?? (runtime.device && profileFromWebGpu(runtime.device));
  const options = { ...given, profile, target: given.target ?? runtime.targets[0] };
  const { checks, diagnostics } = await compiler.queryChecks(source, options);
  const report: CheckReport = { diagnostics, results: [] };
  if (!checks) return report;
  const defs = checks.defs.filter(({ op }) => op !== "check.benchmark");
  const runnable = defs.filter((def) => !obstacle(def, { runtime, files }));
  const entries = entriesOf(runnable);
  // Checks that expect a sanitizer's report get code of their own, in which it is on.
  const watching = runnable.filter((def) => opsIn(def).some(sanitizerFor));
  const watched: Subject = { runtime, files };
  const load = async (
    subject: Subject | undefined,
    names: Set<string>,
    choices: CompileOptions,
  ): Promise<boolean> => {
    if (!subject || names.size === 0) return true;
    const compiled = await compiler.compile(source, { ...choices, entry: [...names] });
    const known = new Set(report.diagnostics.map(({ rendered }) => rendered));
    report.diagnostics = report.diagnostics.concat(
      compiled.diagnostics.filter(({ rendered }) => !known.has(rendered)),
    );
    if (compiled.ok) subject.program = await subject.runtime.load(compiled.artifact);
    return compiled.ok;
  };
  const sides: Sides = { target: { runtime, files } };
  const isReference = runtime.targets.includes(ORACLE_TARGET);
  if (entries.oracle.size > 0)
    sides.oracle = { runtime: isReference ? runtime : compiler.createReferenceRuntime(), files };
  try {
    const isLoaded =
      (await load(sides.target, entries.target, options)) &&
      (await load(sides.oracle, entries.oracle, oracleOptions(options))) &&
      (await load(watched, entriesOf(watching).target, watchingOptions(watching, options)));
    if (!isLoaded) return report;
    for (const def of defs) {
      const own = watching.includes(def) ? { ...sides, target: watched } : sides;
      for await (const verdict of verdictsOf(def, own)) {
        const result = { name: def.name ?? "", sample: "", location: def.location, ...verdict };
        report.results.push(result);
        onResult?.(result);
        given.signal?.throwIfAborted();
      }
    }
  } finally {
    for (const side of [sides.target, sides.oracle, watched]) side?.program?.destroy();
    if (!isReference) await sides.oracle?.runtime.dispose();
  }
  return report;
}
