// The data that check.generate ops make.

import type { CheckOp } from "../compiler/checks.js";
import { floatAt, integerAt, toElement } from "./attributes.js";
import { CheckFailure, type Elements, isFloat } from "./elements.js";
import { randomWords } from "./random.js";

function fill(op: CheckOp, elements: Elements): Elements {
  return elements.fill(toElement(op.attributes.value));
}

function iota(op: CheckOp, elements: Elements): Elements {
  const period = "period" in op.attributes ? floatAt(op, "period") : Infinity;
  if (period < 1) throw new CheckFailure(`the period must be positive, not ${period}`);
  if (isFloat(elements.type)) {
    const [offset, step] = [floatAt(op, "offset"), floatAt(op, "step")];
    return elements.generate((i) => offset + step * (i % period));
  }
  const [offset, step] = [integerAt(op, "offset"), integerAt(op, "step")];
  return elements.generate((i) => offset + step * BigInt(i % period));
}

function uniform(op: CheckOp, elements: Elements, seed: bigint): Elements {
  const next = randomWords(seed);
  if (toElement(op.attributes.lower) > toElement(op.attributes.upper))
    throw new CheckFailure("the range is empty");
  if (isFloat(elements.type)) {
    const [lower, upper] = [floatAt(op, "lower"), floatAt(op, "upper")];
    return elements.generate(() => lower + Number(next() >> 11n) * 2 ** -53 * (upper - lower));
  }
  const [lower, upper] = [integerAt(op, "lower"), integerAt(op, "upper")];
  return elements.generate(() => lower + (next() % (upper - lower + 1n)));
}

/** Each fills `elements`, given the op's integer operands. */
export const GENERATORS: Record<
  string,
  (op: CheckOp, elements: Elements, ...operands: bigint[]) => Elements
> = {
  "check.literal": fill,
  "check.generate.fill": fill,
  "check.generate.iota": iota,
  "check.generate.random.uniform": uniform,
};
