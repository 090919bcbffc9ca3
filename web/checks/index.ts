// Runs the check cases of a source on a runtime, and reports each sample.

import type { CheckDef, CheckOp } from "../compiler/checks.js";
import type { Compiler } from "../compiler/compiler.js";
import { profileFromWebGpu } from "../compiler/profile-webgpu.js";
import type { CompileOptions, Diagnostic, Source } from "../compiler/types.js";
import { RuntimeError } from "../runtime/arguments.js";
import type { Runtime } from "../runtime/runtime.js";
import { elementType, toElement } from "./attributes.js";
import { CheckFailure, isScalarType } from "./elements.js";
import { PARAMETERS, type Sweep } from "./parameters.js";
import { CALLS, Sample, type Subject } from "./sample.js";

export interface CheckResult {
  name: string;
  /** The parameters' values, as in `n = 3, seed = 7`. Empty if there are none. */
  sample: string;
  location: string;
  /** A case is skipped at its own request, and not run if it needs what is not supported. */
  status: "passed" | "failed" | "skipped" | "not run";
  /** Why it did not pass. Starts with the location of the op that is the cause. */
  message?: string;
}

export interface RunChecksOptions extends CompileOptions {
  /** Called with each result as soon as it is known. */
  onResult?: (result: CheckResult) => void;
}

export interface CheckReport {
  /** If any is an error, nothing ran. */
  diagnostics: Diagnostic[];
  results: CheckResult[];
}

type Verdict = Pick<CheckResult, "status" | "message"> & { sample?: string };

const MAXIMUM_SAMPLES = 4096;

const bodyOf = (def: CheckDef): CheckOp[] => def.regions[0].ops;

/** No provider knows a CPU's features: a requirement is never met, and a skip_if never true. */
function isIdle({ op, attributes: { options } }: CheckOp): boolean {
  if (op !== "check.expect.event") return op === "check.skip_if" || op === "check.return";
  const count = typeof options === "object" && "dict" in options && options.dict.count;
  return count ? toElement(count) === 0n : false;
}

/** Why a def does not run at all, if it does not. */
function obstacle(def: CheckDef): Verdict | undefined {
  const verdict = (status: Verdict["status"], { location }: CheckOp, reason: string): Verdict => ({
    status,
    message: `${location}: ${reason}`,
  });
  if (def.op !== "check.case") return verdict("not run", def, `${def.op} is not supported yet`);
  const required = bodyOf(def).find(({ op }) => op === "check.requires");
  if (required)
    return verdict("skipped", required, `requires ${required.attributes.provider as string}`);
  for (const op of bodyOf(def)) {
    if (!(op.op in PARAMETERS || Sample.supports(op) || isIdle(op)))
      return verdict("not run", op, `${op.op} is not supported yet`);
    const odd = op.results
      .map((id) => def.values[id].type)
      .find((type) => !isScalarType(elementType(type)));
    if (odd) return verdict("not run", op, `${odd.text} is not supported in checks yet`);
  }
  return undefined;
}

/** Anything else that is thrown is not the case's fault. */
function failure(op: CheckOp, error: unknown): Verdict {
  if (!(error instanceof CheckFailure || error instanceof RuntimeError)) throw error;
  return { status: "failed", message: `${op.location}: ${error.message}` };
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
    return { ...failure(op, error), sample: sample.label };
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

/** Compiles what the cases call, once, and by default for the runtime's first target and its GPU. */
export async function runChecks(
  compiler: Compiler,
  runtime: Runtime,
  source: Source,
  { onResult, ...given }: RunChecksOptions = {},
): Promise<CheckReport> {
  const profile = given.profile ?? (runtime.device && profileFromWebGpu(runtime.device));
  const options = { ...given, profile, target: given.target ?? runtime.targets[0] };
  const { checks, diagnostics } = await compiler.queryChecks(source, options);
  const report: CheckReport = { diagnostics, results: [] };
  if (!checks) return report;
  const defs = checks.defs.filter(({ op }) => op !== "check.benchmark");
  const calls = defs
    .flatMap((def) => (obstacle(def) ? [] : bodyOf(def)))
    .filter(({ op }) => CALLS.has(op));
  const entry = [...new Set(calls.map(({ attributes }) => attributes.callee as string))];
  const subject: Subject = { runtime };
  if (entry.length > 0) {
    const compiled = await compiler.compile(source, { ...options, entry });
    report.diagnostics = compiled.diagnostics;
    if (!compiled.artifact) return report;
    subject.program = await runtime.load(compiled.artifact);
  }
  try {
    for (const def of defs) {
      const verdict = obstacle(def);
      for await (const each of verdict ? [verdict] : runCase(def, subject)) {
        const result = { name: def.name ?? "", sample: "", location: def.location, ...each };
        report.results.push(result);
        onResult?.(result);
      }
    }
  } finally {
    subject.program?.destroy();
  }
  return report;
}
