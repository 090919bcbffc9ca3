// Finds out, before anything is compiled, why a check cannot run.

import type { CheckDef, CheckOp } from "../compiler/checks.js";
import { elementType, opsIn } from "./attributes.js";
import { isElementType } from "./elements.js";
import { eventLack } from "./events.js";
import type { CheckFiles } from "./npy.js";
import { ORACLES } from "./oracles.js";
import { PARAMETERS } from "./parameters.js";
import { type Facts, isCondition, skipVerdict } from "./requirements.js";
import { Sample, type Subject } from "./sample.js";
import { type Verdict, verdictAt } from "./verdict.js";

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
export function obstacle(
  def: CheckDef,
  { runtime, files }: Subject,
  facts?: Facts,
): Verdict | undefined {
  const skipped = skipVerdict(def, facts);
  if (skipped) return skipped;
  for (const op of opsIn(def)) {
    const reason = lack(def, op, files) ?? eventLack(op, runtime.targets);
    if (reason) return verdictAt(op, "not run", reason);
  }
  return undefined;
}
