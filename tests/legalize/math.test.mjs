// Math functions against JavaScript's, and against BigInt series where it has none.
// SWEEP=100 takes a hundred times the samples. Each test notes its worst error.

import assert from "node:assert/strict";
import { test } from "node:test";

import { pairsOf, times } from "../support/lists.mjs";
import { Random } from "../support/numbers.mjs";
import { assertEach, formats, specialValues, ulp } from "../support/floats.mjs";
import {
  angle,
  anywhere,
  between,
  errorFunction,
  exponents,
  functions,
  general,
  logarithm,
  modest,
  near,
  positive,
  pow,
} from "./functions.mjs";
import { applyOp, lanewise } from "./lanewise.mjs";

const SAMPLES = 8000 * Number(process.env.SWEEP ?? 1);
const TYPES = ["f32", "f64"];

/** In units of the last place. NaN, infinity and the sign of zero must be right. */
function errorOf(type, got, want) {
  const rounded = type === "f32" ? Math.fround(want) : want;
  if (!Number.isFinite(rounded) || want === 0) return Object.is(got, rounded) ? 0 : Infinity;
  return Number.isNaN(got) ? Infinity : Math.abs(got - want) / ulp(type, want);
}

async function sweep(t, op, type, reference, operands, bound = 4) {
  const { results, rows } = await applyOp(op, type, operands);
  let worst = 0;
  for (const [i, row] of rows.entries()) {
    const want = reference(...row);
    const error = errorOf(type, results[i], want);
    if (error > bound) assert.fail(`${op}(${row.join(", ")}) gave ${results[i]}, not ${want}`);
    worst = Math.max(worst, error);
  }
  t.diagnostic(`${op} ${type}: ${worst.toFixed(2)} ULP`);
}

function draw(makers, type, count = SAMPLES) {
  const random = new Random(count);
  return times(count, (i) => [makers[i % makers.length](random, type)].flat());
}

for (const type of TYPES) {
  for (const [op, [reference, makers]] of Object.entries(functions)) {
    test(`${op} on ${type} is within 4 ULP`, (t) => {
      const edges = specialValues(type).filter(
        (x) => makers !== angle || Math.abs(x) !== formats[type].max,
      );
      const rows = draw(makers, type, op.startsWith("erf") ? SAMPLES / 20 : SAMPLES);
      return sweep(t, op, type, reference, [...edges.map((x) => [x]), ...rows]);
    });
  }

  const pair = (first, second) => (random) => [first(random, type), second(random, type)];

  test(`atan2f on ${type} is within 4 ULP`, (t) => {
    const rows = draw(
      general.map((make) => pair(make, make)),
      type,
    );
    return sweep(t, "atan2f", type, Math.atan2, [...pairsOf(specialValues(type)), ...rows]);
  });

  test(`powf on ${type} is within 4 ULP`, (t) => {
    const inRange = (make) => (random) => {
      const base = Math.abs(make(random, type));
      return [base, exponents(base)(random, type)];
    };
    const whole = (random) => random.int(-40, 40);
    const makers = [...logarithm.map(inRange), pair(modest, whole), pair(anywhere, anywhere)];
    return sweep(t, "powf", type, pow, [
      ...pairsOf(specialValues(type)),
      ...draw(makers, type, SAMPLES / 4),
    ]);
  });

  test(`powf on ${type} with a constant exponent keeps C's special cases`, async () => {
    const a = [...specialValues(type), ...draw(general, type, 600).flat()];
    for (const y of [-2, -1, -0.5, 0, 0.5, 1, 2, 3, 4, 5]) {
      const body = `%y = scalar.constant ${y.toFixed(1)} : ${type}\n%r = scalar.powf %a, %y : ${type}`;
      const out = await (await lanewise({ a: type }, { r: type }, body))({ a });
      for (const [i, x] of out.a.entries()) {
        assert.ok(errorOf(type, out.r[i], pow(x, y)) <= 4, `${x} ** ${y} gave ${out.r[i]}`);
      }
    }
  });

  test(`sine and cosine on ${type} stay in range for any finite argument`, async () => {
    const rows = [[formats[type].max], ...draw([anywhere], type)];
    for (const op of ["sinf", "cosf", "sinf<afn>"]) {
      assert.ok((await applyOp(op, type, rows)).results.every((y) => Math.abs(y) <= 1));
    }
  });

  test(`results that people expect to be whole on ${type} are whole`, async () => {
    const cases = {
      expf: [[0, 1]],
      "expf<afn>": [
        [0, 1],
        [-Infinity, 0],
        [-1e9, 0],
        [1e9, Infinity],
        [NaN, NaN],
      ],
      cosf: [[0, 1]],
      coshf: [[0, 1]],
      erfcf: [[0, 1]],
      exp2f: times(277, (i) => [i - 149, 2 ** (i - 149)]),
      log2f: times(277, (i) => [2 ** (i - 149), i - 149]),
      log10f: times(11, (i) => [10 ** i, i]),
      cbrtf: times(200, (i) => [i ** 3, i]),
      powf: [
        ...times(11, (i) => [10, i, 10 ** i]),
        ...times(60, (i) => [2, i - 30, 2 ** (i - 30)]),
      ],
    };
    for (const [op, rows] of Object.entries(cases)) {
      const { results } = await applyOp(
        op,
        type,
        rows.map((row) => row.slice(0, -1)),
      );
      assertEach(op, results, rows, (...row) => row.at(-1));
    }
  });
}

test("the error function's reference agrees with tabulated values", () => {
  assert.equal(errorFunction(1, false), 0.8427007929497149);
  assert.equal(errorFunction(10, true), 2.088487583762545e-45);
});

test("afn keeps the exponentials and logarithms close for normal numbers", async (t) => {
  await sweep(t, "expf<afn>", "f32", Math.exp, draw([between(-86.9, 89), between(-2, 2)], "f32"));
  await sweep(t, "exp2f<afn>", "f32", (x) => 2 ** x, draw([between(-125, 129)], "f32"));
  await sweep(t, "logf<fast>", "f32", Math.log, draw([positive(modest), near(1)], "f32"));
  await sweep(t, "sinf<afn>", "f32", Math.sin, draw([between(-3, 3)], "f32"));
  const rotary = (random) => [random.float(0.5, 1), random.int(0, 16)];
  await sweep(t, "powf<afn>", "f32", pow, draw([rotary], "f32"), 40);
});
