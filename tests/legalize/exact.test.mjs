// Fused multiply-add and remainder, to the last bit.

import { test } from "node:test";

import { pairsOf, times } from "../support/lists.mjs";
import { Random } from "../support/numbers.mjs";
import {
  anyValue,
  assertEach,
  fma,
  formats,
  powerOfTwo,
  specialValues,
  ulp,
} from "../support/floats.mjs";
import { applyOp } from "./lanewise.mjs";

const SAMPLES = 3000 * Number(process.env.SWEEP ?? 1);

function hardSums(type) {
  const { precision, least, max } = formats[type];
  const top = Math.floor(Math.log2(max / 1.5));
  const random = new Random(precision);
  const any = (low, high) => anyValue(random, type, low, high);
  const sign = () => random.pick([-1, 1]);
  // Products of these have long runs of equal bits, and so lie on or next to ties.
  const sparse = (exponent) =>
    sign() *
    (1 + sign() * random.int(0, 3) * 2 ** -random.int(2, precision - 1)) *
    powerOfTwo(exponent);
  const factors = (exponent, make) => {
    const first = (exponent >> 1) + random.int(-20, 20);
    return [make(first), make(exponent - first)];
  };
  const dense = (exponent) => any(exponent, exponent);
  const around = (exponent) => [
    ...factors(exponent, random.pick([sparse, dense])),
    random.pick([sparse, dense, () => 0])(
      Math.min(Math.max(exponent + random.int(-2 * precision - 3, precision + 3), least), top),
    ),
  ];
  const makers = [
    () => [any(), any(), any()],
    () => around(0),
    () => around(least + random.int(-precision, 2 * precision)),
    () => around(top + random.int(-2, 2)),
    // The product is nearly half a unit of the addend.
    () => {
      const c = random.pick([any(), any(least, least + precision)]);
      const exponent = Math.round(Math.log2(ulp(type, c))) - 1;
      const offset = random.int(0, 9) * 2 ** (1 - precision);
      const [a, b] = factors(exponent, powerOfTwo);
      return [a * (1 + offset), sign() * b * (1 - offset), c];
    },
    // The product is a tie, which a far smaller addend breaks.
    () => [1.5, 1 + (2 * random.int(0, 999) + 1) * 2 ** (1 - precision), any(least, -precision)],
    // All but the product's rounding error cancels.
    () => {
      const [a, b] = factors(random.int(least, top), dense);
      return [a, b, -a * b];
    },
  ];
  return makers.flatMap((make) => times(SAMPLES, make));
}

for (const type of ["f32", "f64"]) {
  const edges = specialValues(type);

  test(`fmaf on ${type} rounds once`, async () => {
    const triples = pairsOf(edges).flatMap((pair) => edges.map((c) => [...pair, c]));
    const { results, rows } = await applyOp("fmaf", type, [...triples, ...hardSums(type)]);
    assertEach("fmaf", results, rows, (...row) => fma(type, ...row));
  });

  test(`fmaf<contract> on ${type} is a multiply and an add`, async () => {
    const round = type === "f32" ? Math.fround : Number;
    const { results, rows } = await applyOp("fmaf<contract>", type, hardSums(type));
    assertEach("fmaf", results, rows, (a, b, c) => round(round(a * b) + c));
  });

  test(`remf on ${type} is exact`, async () => {
    const random = new Random(7);
    const { least } = formats[type];
    const pairs = [[], [-8, 8], [least, least + 60]].flatMap((range) =>
      times(SAMPLES, () => times(2, () => anyValue(random, type, ...range))),
    );
    const { results, rows } = await applyOp("remf", type, [...pairsOf(edges), ...pairs]);
    assertEach("remf", results, rows, (x, y) => x % y);
  });
}
