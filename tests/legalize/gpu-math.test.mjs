// Math functions in f32 on a GPU, against JavaScript's.

import assert from "node:assert/strict";
import { test } from "node:test";

import { pairsOf, times } from "../support/lists.mjs";
import { Random } from "../support/numbers.mjs";
import { anyValue } from "../support/floats.mjs";
import { functions, pow } from "./functions.mjs";
import { applyOp } from "./lanewise.mjs";

const EDGES = [0, 1, -1, 0.5, -0.5, 2, -2, 3, -3, Infinity, -Infinity, NaN];
const TOLERANCE = 2 ** -16;

/** WGSL bounds these by an absolute error, here as a multiple of the tolerance. */
const FLOORS = { sinf: 2 ** 5, cosf: 2 ** 5, logf: 2 ** -5, log2f: 2 ** -5, log10f: 2 ** -5 };

async function sweep(t, op, reference, operands) {
  const { results, rows } = await applyOp(op, "f32", operands, { target: "wgsl:webgpu" });
  let worst = 0;
  for (const [i, row] of rows.entries()) {
    const [got, want] = [results[i], Math.fround(reference(...row))];
    if (got === want || Object.is(got, want)) continue;
    const error = Math.abs(got - want) / Math.max(Math.abs(want), FLOORS[op] ?? 2 ** -100);
    assert.ok(error <= TOLERANCE, `${op}(${row.join(", ")}) gave ${got}, not ${want}`);
    worst = Math.max(worst, error);
  }
  t.diagnostic(`${op}: relative error ${worst.toExponential(1)}`);
}

for (const [op, [reference]] of Object.entries(functions)) {
  test(`${op} on a GPU`, (t) => {
    const random = new Random(1);
    const isAngle = /^(sin|cos|tan)f$/.test(op);
    const draw = (i) => (i % 2 || isAngle ? anyValue(random, "f32", -20, -1) : random.float(-9, 9));
    const edges = isAngle ? EDGES.filter(Number.isFinite) : EDGES;
    const rows = [...edges, ...times(op.startsWith("erf") ? 200 : 2000, draw)].map((x) => [x]);
    return sweep(t, op, reference, rows);
  });
}

const BINARY = { powf: pow, atan2f: Math.atan2, remf: (x, y) => x % y };

for (const [op, reference] of Object.entries(BINARY)) {
  test(`${op} on a GPU follows C`, (t) => {
    const random = new Random(2);
    const draw = (i) => [
      anyValue(random, "f32", -5, 8),
      i % 2 ? random.int(-7, 7) : random.float(-7, 7),
    ];
    return sweep(t, op, reference, [...pairsOf(EDGES), ...times(2000, draw)]);
  });
}
