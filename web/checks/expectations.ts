// How the two-value check.expect ops compare elements.

import type { CheckOp } from "../compiler/checks.js";
import { floatAt, integerAt } from "./attributes.js";
import {
  CheckFailure,
  type Element,
  type Elements,
  byteLength,
  isFloat,
  wrapTo,
} from "./elements.js";

interface Sides {
  actual: Elements;
  expected: Elements;
  shape: number[];
}

interface Comparison {
  holdsAt(index: number): boolean;
  /** Follows the expected value in a message. */
  slack?: string;
  show?(side: Elements, index: number): string;
}

const SMALLEST_NORMAL: Record<string, number> = {
  f8E4M3: 2 ** -6,
  f8E5M2: 2 ** -14,
  f16: 2 ** -14,
  bf16: 2 ** -126,
  f32: 2 ** -126,
  f64: 2 ** -1022,
};

/** A float gets the fewest digits that tell it from its neighbours in f32. */
export function showElement(side: Elements, index: number): string {
  const value = side.get(index);
  if (Object.is(value, -0)) return "-0";
  if (typeof value === "bigint" || side.type === "f64") return `${value}`;
  let digits = 1;
  while (digits < 9 && Math.fround(Number(value.toPrecision(digits))) !== value) digits++;
  return `${Number(value.toPrecision(digits))}`;
}

function showBits(side: Elements, index: number): string {
  const bytes = side.bytes.slice(byteLength(side.type, index), byteLength(side.type, index + 1));
  const digits = Array.from(bytes.reverse(), (byte) => byte.toString(16).padStart(2, "0"));
  return `${showElement(side, index)} (0x${digits.join("")})`;
}

function bitwise(_op: CheckOp, { actual, expected }: Sides): Comparison {
  const size = byteLength(actual.type, 1);
  const [left, right] = [actual.bytes, expected.bytes];
  const holdsAt = (index: number): boolean => {
    for (let i = index * size; i < (index + 1) * size; i++) if (left[i] !== right[i]) return false;
    return true;
  };
  return { holdsAt, show: showBits };
}

/** A scalar NaN equals nothing. In a tensor, an exact copy of it does. */
function equal(op: CheckOp, sides: Sides): Comparison {
  const { actual, expected, shape } = sides;
  const bits = bitwise(op, sides);
  const trustsBits = shape.length > 0 || !isFloat(actual.type);
  return { holdsAt: (i) => (trustsBits && bits.holdsAt(i)) || actual.get(i) === expected.get(i) };
}

function approximate(op: CheckOp, { actual, expected }: Sides): Comparison {
  const [atol, rtol] = [floatAt(op, "atol"), floatAt(op, "rtol")];
  const flushesBelow = op.attributes.subnormal === "flush" ? SMALLEST_NORMAL[actual.type] : 0;
  const holdsAt = (index: number): boolean => {
    const [got, wanted] = [Number(actual.get(index)), Number(expected.get(index))];
    if (Number.isNaN(wanted)) return Number.isNaN(got) && op.attributes.nan === "same";
    if (!Number.isFinite(wanted)) return got === wanted;
    if (got === 0 && Math.abs(wanted) < flushesBelow) return true;
    return Math.abs(got - wanted) <= atol + rtol * Math.abs(wanted);
  };
  return { holdsAt, slack: ` (atol ${atol}, rtol ${rtol})` };
}

function distance(op: CheckOp, { actual, expected }: Sides): Comparison {
  const limit = integerAt(op, "max_distance");
  const read = (side: Elements, index: number): bigint =>
    wrapTo(side.type, side.get(index), op.op.endsWith(".unsigned"));
  const holdsAt = (index: number): boolean => {
    const difference = read(actual, index) - read(expected, index);
    return -limit <= difference && difference <= limit;
  };
  return { holdsAt, slack: ` (within ${limit})`, show: (side, index) => `${read(side, index)}` };
}

export const COMPARISONS: Record<string, (op: CheckOp, sides: Sides) => Comparison> = {
  "check.expect.equal": equal,
  "check.expect.bitwise": bitwise,
  "check.expect.close": approximate,
  "check.expect.approximate": approximate,
  "check.expect.close.signed": distance,
  "check.expect.close.unsigned": distance,
};

export function showList(items: Element[]): string {
  return `[${items.join(", ")}]`;
}

function position(index: number, shape: number[]): string {
  const coordinates = shape.map(() => 0);
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    coordinates[axis] = index % shape[axis];
    index = Math.floor(index / shape[axis]);
  }
  return shape.length > 0 ? showList(coordinates) : "";
}

/** Throws, with the first wrong element, unless all hold. `name` is that of the actual value. */
export function compare(op: CheckOp, name: string, sides: Sides): void {
  const { actual, expected, shape } = sides;
  const comparison = { slack: "", show: showElement, ...COMPARISONS[op.op](op, sides) };
  let [first, count] = [0, 0];
  for (let i = 0; i < actual.length; i++) if (!comparison.holdsAt(i) && count++ === 0) first = i;
  if (count === 0) return;
  const [got, wanted] = [actual, expected].map((side) => comparison.show(side, first));
  const share = shape.length > 0 ? `; ${count} of ${actual.length} elements differ` : "";
  const subject = name + position(first, shape);
  throw new CheckFailure(`${subject} is ${got}, expected ${wanted}${comparison.slack}${share}`);
}
