// The data that check.generate ops make.

import type { CheckOp } from "../compiler/checks.js";
import { isFloat } from "../runtime/scalars.js";
import { floatAt, integerAt, toElement } from "./attributes.js";
import { CheckFailure, type Elements } from "./elements.js";

const wrap = (value: bigint): bigint => BigInt.asUintN(64, value);
const rotate = (value: bigint, by: bigint): bigint => wrap(value << by) | (value >> (64n - by));

/** The finisher of SplitMix64. */
function mix(value: bigint): bigint {
  value = wrap((value ^ (value >> 30n)) * 0xbf58476d1ce4e5b9n);
  value = wrap((value ^ (value >> 27n)) * 0x94d049bb133111ebn);
  return value ^ (value >> 31n);
}

/** xoroshiro128**. Loom fixes the generator, so a seed means the same data everywhere. */
function randomWords(seed: bigint): () => bigint {
  let [low, high] = [1n, 2n].map((n) => mix(wrap(seed + n * 0x9e3779b97f4a7c15n)));
  return () => {
    const word = wrap(rotate(wrap(low * 5n), 7n) * 9n);
    high ^= low;
    low = rotate(low, 24n) ^ high ^ wrap(high << 16n);
    high = rotate(high, 37n);
    return word;
  };
}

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
