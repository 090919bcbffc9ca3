// Runs a check.case once for each combination of its parameters.

import type { CheckAttribute, CheckDef, CheckOp } from "../compiler/checks.js";
import { bodyOf, toElement } from "./attributes.js";
import { CheckFailure } from "./elements.js";
import { PARAMETERS, type Sweep, pinned } from "./parameters.js";
import { CALLS, Sample, type Subject } from "./sample.js";
import { type Verdict, failure } from "./verdict.js";

const MAXIMUM_SAMPLES = 4096;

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

/** `pins` hold parameters, by name, to one value. */
export async function* runCase(
  def: CheckDef,
  subject: Subject,
  pins: Record<string, CheckAttribute> = {},
): AsyncGenerator<Verdict> {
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
