// The values that check.param ops sweep.

import type { CheckAttribute, CheckOp, CheckType } from "../compiler/checks.js";
import { floatAt, hasFloats, integerAt, toElement } from "./attributes.js";
import { CheckFailure, type Element } from "./elements.js";

/** Of RangeKind in src/ir/kinds.h. */
const RANGE_POWERS_OF_TWO = 1;

/** Values by position, since a range may be far too long to list. */
export interface Sweep {
  count: number;
  at(position: number): Element;
}

function listed(values: Element[]): Sweep {
  return { count: values.length, at: (position) => values[position] };
}

function powersOfTwo(op: CheckOp, type: CheckType): Sweep {
  const powers = hasFloats(type)
    ? Array.from({ length: 1074 + 1024 }, (_, i) => 2 ** (i - 1074))
    : Array.from({ length: 63 }, (_, i) => 1n << BigInt(i));
  const [lower, upper] = [toElement(op.attributes.lower), toElement(op.attributes.upper)];
  return listed(powers.filter((power) => lower <= power && power <= upper));
}

function range(op: CheckOp, type: CheckType): Sweep {
  if (op.kind === RANGE_POWERS_OF_TWO) return powersOfTwo(op, type);
  const hasStep = "step" in op.attributes;
  if (hasStep ? !(floatAt(op, "step") > 0) : hasFloats(type))
    throw new CheckFailure("the range needs a positive step");
  if (hasFloats(type)) {
    const [lower, upper, step] = ["lower", "upper", "step"].map((key) => floatAt(op, key));
    // 0.3 / 0.1 falls just short of 3, yet 0.3 is meant to be the last value.
    const steps = Math.floor(((upper - lower) / step) * (1 + 4 * Number.EPSILON));
    return { count: steps + 1, at: (position) => Math.min(lower + position * step, upper) };
  }
  const [lower, upper] = [integerAt(op, "lower"), integerAt(op, "upper")];
  const step = hasStep ? integerAt(op, "step") : 1n;
  const count = Number((upper - lower + step) / step);
  return { count, at: (position) => lower + BigInt(position) * step };
}

/** The verifier has found a choice's pin among its values. All other sweeps ascend. */
export function pinned(op: CheckOp, sweep: Sweep, value: Element): Sweep {
  if (op.op === "check.param.choice") return listed([value]);
  let [low, high] = [0, Math.min(sweep.count, Number.MAX_SAFE_INTEGER) - 1];
  // Steps of 0.1 come only close to 0.3.
  const matches = (own: Element): boolean =>
    typeof own === "bigint"
      ? own === value
      : Math.abs(own - Number(value)) <= 4 * Number.EPSILON * Math.abs(own);
  while (low <= high) {
    const middle = low + Math.floor((high - low) / 2);
    const own = sweep.at(middle);
    if (matches(own)) return listed([own]);
    if (own < value) low = middle + 1;
    else high = middle - 1;
  }
  throw new CheckFailure(`the benchmark pins this to ${value}, which is not one of its values`);
}

export const PARAMETERS: Record<string, (op: CheckOp, type: CheckType) => Sweep> = {
  "check.param.choice": (op) => listed((op.attributes.values as CheckAttribute[]).map(toElement)),
  "check.param.range": range,
  "check.param.seed": (op) => ({
    count: floatAt(op, "count"),
    at: (position) => integerAt(op, "base") + BigInt(position),
  }),
};
