// Computes src/math/terms.def. Run `node scripts/fit/fit.mjs` after changing a row.

import { writeFileSync } from "node:fs";
import * as fixed from "./fixed.mjs";

const { ONE, abs, div, fromNumber, mul, roundTo, toNumber } = fixed;
const NODES = 96;
const ROUNDS = 12;

/**
 * (f(x) - 1) / x
 * @type {(f: fixed.Unary) => fixed.Unary}
 */
const slope = (f) => (x) => div(f(x) - ONE, x);

/**
 * Two halvings of the angle make the series converge quickly.
 * @param {bigint} z
 * @returns {bigint}
 */
function atanRatio(z, halvings = 2) {
  if (halvings === 0) return fixed.atanhRatio(-z);
  const shrink = ONE + fixed.sqrt(ONE + z);
  return div(2n * atanRatio(div(z, mul(shrink, shrink)), halvings - 1), shrink);
}

/** @param {bigint} t */
function erfcExcess(t) {
  const u = t + fromNumber(0.375);
  const x = roundTo(div(4n * u, ONE - u), 128);
  return div(mul(mul(ONE + 2n * x, fixed.exp(mul(x, x))), ONE - fixed.erf(x)) - ONE, u);
}

const EXP_RANGE = [-0.3467, 0.3467];
const LOG_RANGE = [0, 0.02944];
const ANGLE_RANGE = [0, 0.64];
/** @param {bigint} z */
const logTail = (z) => 2n * slope(fixed.atanhRatio)(z);

/**
 * @typedef {object} Polynomial
 * @property {string} name
 * @property {string} formula
 * @property {fixed.Unary} f What P stands for.
 * @property {number[]} range
 * @property {number[]} [singleRange] For f32, if that needs less.
 * @property {(x: number) => number} [weight] Turns an error of P into a relative one of the formula.
 * @property {number[]} counts The terms for f32 and f64.
 */

/** @typedef {{ powers: bigint[], y: bigint, weight: number, share: number }} Node */

/** @type {Polynomial[]} */
const polynomials = [
  {
    name: "EXP_TERMS",
    formula: "e^r = 1 + r + r^2 P(r)",
    f: slope(slope(fixed.exp)),
    range: EXP_RANGE,
    weight: (r) => Math.abs(r),
    counts: [5, 10],
  },
  {
    name: "ROUGH_EXP_TERMS",
    formula: "2 e^r = 2 + r P(r)",
    f: (r) => 2n * slope(fixed.exp)(r),
    range: EXP_RANGE,
    weight: (r) => Math.abs(r) / (2 * Math.exp(r)),
    counts: [5, 0],
  },
  {
    name: "SINH_TERMS",
    formula: "sinh x = x + x^3 P(x^2)",
    f: slope(fixed.sinhRatio),
    range: [0, 1],
    counts: [3, 7],
  },
  {
    name: "ERF_TERMS",
    formula: "erf x = x + x P(x^2)",
    f: (z) => fixed.erfRatio(z) - ONE,
    range: [0, 1],
    weight: () => 1,
    counts: [7, 13],
  },
  {
    name: "ERFC_TERMS",
    formula: "(1 + 2x) e^(x^2) erfc x = 1 + u P(u - 3/8), for u = x / (x + 4); in f32, x is 1 to 4",
    f: erfcExcess,
    range: [-0.375, 0.5],
    singleRange: [-0.175, 0.125],
    weight: (t) => t + 0.375,
    counts: [7, 23],
  },
  {
    name: "LOG_TERMS",
    formula: "2 atanh s = 2s + s^3 P(s^2)",
    f: logTail,
    range: LOG_RANGE,
    weight: (z) => z / 2,
    counts: [3, 7],
  },
  {
    name: "LONG_LOG_TERMS",
    formula: "2 atanh s = 2s + 2/3 s^3 + s^5 P(s^2)",
    f: (z) => div(logTail(z) - (2n * ONE) / 3n, z),
    range: LOG_RANGE,
    weight: (z) => (z * z) / 2,
    counts: [0, 8],
  },
  {
    name: "SIN_TERMS",
    formula: "sin r = r + r^3 P(r^2)",
    f: slope((z) => fixed.sinhRatio(-z)),
    range: ANGLE_RANGE,
    counts: [3, 6],
  },
  {
    name: "COS_TERMS",
    formula: "cos r = 1 + r^2 P(r^2)",
    f: slope((z) => fixed.coshOfRoot(-z)),
    range: ANGLE_RANGE,
    counts: [3, 6],
  },
  {
    name: "TAN_TERMS",
    formula: "tan r = r + r^3 P(r^2)",
    f: slope((z) => div(fixed.sinhRatio(-z), fixed.coshOfRoot(-z))),
    range: [0, 0.617],
    counts: [0, 14],
  },
  {
    name: "ATAN_TERMS",
    formula: "atan x = x + x^3 P(x^2)",
    f: slope(atanRatio),
    range: [0, 1],
    counts: [8, 20],
  },
];

// The lengths of the pieces in bits, for f32 and f64.
const constants = [
  {
    name: "LN_2_PIECES",
    formula: "ln 2",
    value: fixed.LN_2,
    bits: [
      [15, 24],
      [41, 53],
    ],
  },
  {
    name: "HALF_PI_PIECES",
    formula: "pi / 2",
    value: fixed.PI / 2n,
    bits: [
      [8, 8, 4, 8, 8, 24],
      [27, 23, 27, 53],
    ],
  },
];

/**
 * Gauss-Jordan elimination on rows that end in their right-hand side.
 * @param {bigint[][]} rows
 */
function solve(rows) {
  for (const [i, pivot] of rows.entries()) {
    for (const row of rows.filter((other) => other !== pivot)) {
      const factor = div(row[i], pivot[i]);
      for (const j of row.keys()) row[j] -= mul(factor, pivot[j]);
    }
  }
  return rows.map((row, i) => div(row[rows.length], row[i]));
}

/** @param {Polynomial} row @param {number[]} range @param {number} count @returns {Node[]} */
function sample({ f, weight = (z) => z }, [low, high], count) {
  return Array.from({ length: NODES }, (_, i) => {
    const at = low + ((high - low) * (1 - Math.cos((Math.PI * (i + 0.5)) / NODES))) / 2;
    const x = fromNumber(Math.fround(at));
    const powers = [ONE];
    while (powers.length < 2 * count) powers.push(mul(powers[powers.length - 1], x));
    return { powers, y: f(x), weight: Math.fround(weight(at)), share: 1 };
  });
}

/** @param {bigint[]} list */
const sum = (list) => list.reduce((total, x) => total + x, 0n);

/** @param {Node} node @param {bigint[]} terms */
function errorAt(node, terms) {
  const value = sum(terms.map((term, k) => mul(term, node.powers[k])));
  return node.weight * toNumber(abs(value - node.y));
}

/**
 * The least-squares values of the terms that follow the `known` ones.
 * @param {Node[]} nodes
 * @param {bigint[]} known
 * @param {number} count
 */
function leastSquares(nodes, known, count) {
  const free = Array.from({ length: count - known.length }, (_, i) => known.length + i);
  const weights = nodes.map((node) => fromNumber(node.share * node.weight * node.weight));
  /** @param {(node: Node) => bigint} f */
  const total = (f) => sum(nodes.map((node, n) => mul(weights[n], f(node))));
  const moments = nodes[0].powers.map((_, k) => total((node) => node.powers[k]));
  /** @param {number} i */
  const side = (i) =>
    total((node) => mul(node.y, node.powers[i])) -
    sum(known.map((term, k) => mul(term, moments[i + k])));
  return [...known, ...solve(free.map((i) => [...free.map((j) => moments[i + j]), side(i)]))];
}

/**
 * Lawson's iteration moves weight to the worst nodes, which approaches the least greatest error.
 * The terms are then rounded one at a time, so that the later ones make up for each rounding.
 * @param {Polynomial} row
 * @param {number[]} range
 * @param {number} count
 * @param {number} bits
 */
function fit(row, range, count, bits) {
  const nodes = sample(row, range, count);
  for (let round = 0; round < ROUNDS; round++) {
    const terms = leastSquares(nodes, [], count);
    const errors = nodes.map((node) => errorAt(node, terms));
    const worst = Math.max(...errors);
    for (const [n, node] of nodes.entries()) node.share *= errors[n] / worst;
  }
  /** @type {bigint[]} */
  const terms = [];
  while (terms.length < count) {
    terms.push(roundTo(leastSquares(nodes, terms, count)[terms.length], bits));
  }
  const worst = Math.max(...nodes.map((node) => errorAt(node, terms)));
  console.log(`${row.name}, ${bits} bits: error ${(worst * 2 ** bits).toFixed(3)} of the last bit`);
  return terms;
}

/** @param {bigint} value @param {number[]} lengths */
function split(value, lengths) {
  /** @type {bigint[]} */
  const pieces = [];
  for (const bits of lengths) pieces.push(roundTo(value - sum(pieces), bits));
  return pieces;
}

/** @param {{ name: string, formula: string }} row @param {bigint[][]} lists */
function format({ name, formula }, lists) {
  const text = lists.map((list) => {
    const numbers = list.length ? list.map(toNumber) : [0];
    const lines = [];
    while (numbers.length) lines.push(numbers.splice(0, 3).join(", "));
    return `      (${lines.join(",\n       ")})`;
  });
  return `// ${formula}\nTERMS(${name},\n${text.join(",\n")})\n`;
}

const entries = [
  `// terms.def: written by scripts/fit/fit.mjs.
//
//   TERMS(name, (for f32), (for f64))     Lowest power first. (0) is for a type that never asks.
`,
  ...polynomials.map((row) => {
    const [single, double] = row.counts;
    return format(row, [
      single ? fit(row, row.singleRange ?? row.range, single, 24) : [],
      double ? fit(row, row.range, double, 53) : [],
    ]);
  }),
  ...constants.map((row) =>
    format(
      row,
      row.bits.map((lengths) => split(row.value, lengths)),
    ),
  ),
];
writeFileSync(new URL("../../src/math/terms.def", import.meta.url), entries.join("\n"));
