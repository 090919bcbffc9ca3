// Every lanewise op, and each form that the emitter gives one, on scalars and on vectors.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Random } from "../../support/numbers.mjs";
import {
  ARRAYS,
  Evaluator,
  Writer,
  bitsOf,
  fromElement,
  isFloat,
  opsOn,
  toArray,
} from "./expressions.mjs";
import { Instance, coreFunction } from "./native.mjs";

function edgesOf(type) {
  if (isFloat(type)) {
    const sizes = [0, 1e-40, 0.5, 1, 2.5, 3.5, 2 ** 23 + 1, 2 ** 31, 3e9, 2 ** 63, 1e30, Infinity];
    return [NaN, ...sizes, ...sizes.map((size) => -size)];
  }
  const top = 1n << BigInt(bitsOf(type) - 1);
  const sizes = [1n, 2n, 7n, 31n, 32n, 63n, 0xffffffn, 0x1000001n, 0x7fffffffn, top - 1n];
  return [0n, top, top / 2n + (top >> 25n) + 1n, ...sizes, ...sizes.map((size) => -size)];
}

/** Every pair of edge values, then seeded ones of all sizes. */
function pairsOf(type, accept) {
  const random = new Random(1);
  const draw = isFloat(type)
    ? () => random.float(-1, 1) * 2 ** random.int(-4, 34)
    : () => fromElement(type, random.uint64()) >> BigInt(random.int(0, bitsOf(type) - 1));
  const edges = edgesOf(type);
  const pairs = edges.flatMap((x) => edges.map((y) => [x, y])).filter(accept);
  while (pairs.length < 800) pairs.push([draw(), draw()]);
  return pairs.map((pair) => pair.map((x) => fromElement(type, x)));
}

// A mask is stored as 5 and 9.
function storable(c, value) {
  return value.type === "i1" ? c.select(value, c.constant("i32", 5), c.constant("i32", 9)) : value;
}

function sourceOf(name, type, lanes, expression) {
  const c = new Writer(lanes);
  const offsetFor = (element) =>
    c.define("i32", `scalar.muli %i, #${(lanes * bitsOf(element)) / 8} : i32`);
  const load = (buffer) =>
    c.define(type, `core.load ${buffer}, ${offsetFor(type)} -> (${c.shaped(type)})`);
  const result = storable(c, expression(c, load("%x"), load("%y")));
  const offset = offsetFor(result.type);
  const body = `scf.for %i = [#0 to %n step #1] {
      ${c.lines.join("\n")}
      core.store %out, ${offset}, ${result}
    }
    scf.yield`;
  return coreFunction(name, "(%n: i32, %x: buffer, %y: buffer, %out: buffer)", body);
}

/** `cases` maps a description to `(c, x, y) => value`, where c is a Writer or an Evaluator. */
function check(title, type, cases, accept = () => true) {
  for (const lanes of [1, 4]) {
    test(`${title} of ${type}, ${lanes} at a time`, () => {
      const entries = Object.entries(cases);
      const sources = entries.map(([, expression], i) =>
        sourceOf(`f${i}`, type, lanes, expression),
      );
      const instance = new Instance(sources.join("\n"));
      const pairs = pairsOf(type, accept);
      const inputs = [0, 1].map((side) => pairs.map((pair) => pair[side]));
      const c = new Evaluator(lanes);
      entries.forEach(([name, expression], entry) => {
        const wanted = [];
        for (let first = 0; first < pairs.length; first += lanes) {
          const [x, y] = inputs.map((input) => c.each(type, (i) => input[first + i]));
          wanted.push(storable(c, expression(c, x, y)));
        }
        const out = new ARRAYS[wanted[0].type](pairs.length);
        const arrays = inputs.map((input) => toArray(type, input));
        instance.call(`f${entry}`, [wanted.length, ...arrays, out]);
        wanted
          .flatMap(({ at }) => at)
          .forEach((want, i) => {
            const got = fromElement(wanted[0].type, out[i]);
            if (!Object.is(got, want)) assert.fail(`${name} of ${pairs[i]} is ${want}, not ${got}`);
          });
      });
    });
  }
}

const casesOf = (names, make) => Object.fromEntries(names.map((name) => [name, make(name)]));
const masked = (c, x, mask) => c.op("andi", x, c.constant(x.type, mask));

// On i64 the vectorizer runs these lane by lane.
const SCALAR_ONLY = /^(div|rem)[su]i|^ct/;

const INTEGER_PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split(" ");
const FLOAT_PREDICATES = "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une".split(" ");
const SHIFTS = ["shli", "shrsi", "shrui"];
const DIVISIONS = ["divsi", "divui", "remsi", "remui"];

/** Gives x itself on vectors, for an op that the emitter takes only on scalars. */
const onScalars = (expression) => (c, x, y) => (c.lanes > 1 ? x : expression(c, x, y));

for (const type of Object.keys(ARRAYS)) {
  const ops = opsOn(type).map(([name, arity]) => {
    const expression = (c, ...operands) => c.op(name, ...operands.slice(0, arity));
    return [name, type === "i64" && SCALAR_ONLY.test(name) ? onScalars(expression) : expression];
  });
  check("ops", type, Object.fromEntries(ops));

  const predicates = isFloat(type) ? FLOAT_PREDICATES : INTEGER_PREDICATES;
  check(
    "comparisons",
    type,
    casesOf(predicates, (name) => (c, x, y) => c.compare(name, x, y)),
  );

  const less = (c, x, y) => c.compare(isFloat(type) ? "olt" : "slt", x, y);
  check("selections and lanes", type, {
    select: (c, x, y) => c.select(less(c, x, y), y, x),
    "select or 0": (c, x, y) => c.select(less(c, x, y), x, c.constant(type, 0)),
    "0 or select": (c, x, y) => c.select(less(c, x, y), c.constant(type, 0), x),
    "-1 or select": (c, x, y) => c.select(less(c, x, y), c.constant(type, -1), x),
    "-1 or 0": (c, x, y) => c.select(less(c, x, y), c.constant(type, -1), c.constant(type, 0)),
    any: (c, x, y) => c.selectBy("any", less(c, x, y), x, y),
    all: (c, x, y) => c.selectBy("all", less(c, x, y), x, y),
    constants: (c) => c.constant(type, 3, -4, 0, 77),
    "reversed lanes": (c, x) => c.pick(x, 3, 2, 1, 0),
    splat: (c, x) => c.pick(x, 2, 2, 2, 2),
    "reversed mask": (c, x, y) => c.pick(less(c, x, y), 3, 2, 1, 0),
    "splat mask": (c, x, y) => c.pick(less(c, x, y), 1, 1, 1, 1),
    "constant mask": (c, x, y) => c.select(c.constant("i1", 1, 0, 0, 1), x, y),
    "negated mask": (c, x, y) =>
      c.op("xori", c.pick(less(c, x, y), 1, 0, 2, 3), c.constant("i1", 1)),
  });
}

const CASTS = {
  i32: "extsi:i64 extui:i64 sitofp:f32 uitofp:f32 sitofp:f64 uitofp:f64 bitcast:f32",
  i64: "trunci:i32 sitofp:f32 uitofp:f32 sitofp:f64 uitofp:f64 bitcast:f64",
  f32: "extf:f64 fptosi:i32 fptoui:i32 fptosi:i64 fptoui:i64 bitcast:i32",
  f64: "fptrunc:f32 fptosi:i32 fptoui:i32 fptosi:i64 fptoui:i64 bitcast:i64",
};

for (const [type, names] of Object.entries(CASTS)) {
  const make = (name) => {
    const [op, to] = name.split(":");
    const expression = (c, x) => c.cast(op, x, to);
    const hasNoVectorForm = /tofp|fpto/.test(op) && [type, to].includes("i64");
    return hasNoVectorForm ? onScalars(expression) : expression;
  };
  check("conversions", type, casesOf(names.split(" "), make));
}

for (const type of ["i32", "i64"]) {
  const flipped = (c, x) => c.op("xori", x, c.constant(type, -1));
  const counted = (c, x, y) =>
    c.select(c.compare("slt", x, y), c.constant(type, 1), c.constant(type, 0));
  check("fused forms", type, {
    not: flipped,
    "and not": (c, x, y) => c.op("andi", x, flipped(c, y)),
    "not and": (c, x, y) => c.op("andi", flipped(c, x), y),
    "add a mask": (c, x, y) => c.op("addi", x, counted(c, x, y)),
    "add to a mask": (c, x, y) => c.op("addi", counted(c, x, y), y),
    "count under a mask": (c, x, y) =>
      c.select(c.compare("slt", x, y), c.op("addi", x, c.constant(type, 1)), x),
    ...casesOf(SHIFTS, (op) => (c, x, y) => c.op(op, x, c.pick(y, 1, 1, 1, 1))),
  });
  check(
    "comparisons without a sign",
    type,
    casesOf(
      INTEGER_PREDICATES,
      (name) => (c, x, y) => c.compare(name, masked(c, x, 0x7fffffff), masked(c, y, 0x7fffffff)),
    ),
  );
}

for (const op of SHIFTS) {
  check(`${op} by a count of known range`, "i32", {
    ...casesOf(
      [1, 3, 4, 7, 12, 24, 28, 31, 32, 48],
      (mask) => (c, x, y) => c.op(op, x, masked(c, y, mask)),
    ),
    constants: (c, x) => c.op(op, x, c.constant("i32", 31, 0, 33, 9)),
    bytes: (c, x) => c.op(op, x, c.constant("i32", 8, 0, 16, 24)),
    "short value": (c, x, y) => c.op(op, masked(c, x, 0x1ffff), masked(c, y, 15)),
    "not quite short value": (c, x, y) => c.op(op, masked(c, x, 0x3ffff), masked(c, y, 15)),
  });
}

for (const op of DIVISIONS) {
  check(`${op} with known ranges`, "i32", {
    ...casesOf(
      [0xffffff, 0x1ffffff, 0x7fffffff],
      (mask) => (c, x, y) => c.op(op, masked(c, x, mask), masked(c, y, mask)),
    ),
    "positive divisor": (c, x, y) => c.op(op, x, c.op("maxsi", y, c.constant("i32", 1))),
    "negative divisor": (c, x, y) => c.op(op, x, c.op("minsi", y, c.constant("i32", -1))),
    "natural dividend": (c, x, y) => c.op(op, masked(c, x, 0x7fffffff), y),
    "constant lanes": (c, x) => c.op(op, x, c.constant("i32", -1, 0, 3, 7)),
  });
}

check(
  "conversions without a sign",
  "i32",
  casesOf(["f32", "f64"], (to) => (c, x) => c.cast("uitofp", masked(c, x, 0x7fffffff), to)),
);

for (const type of ["f32", "f64"]) {
  for (const op of ["minnumf", "maxnumf"]) {
    check(`${op} with a constant`, type, {
      first: (c, x) => c.op(op, c.constant(type, 0), x),
      last: (c, x) => c.op(op, x, c.constant(type, 1)),
      "zero last": (c, x) => c.op(op, x, c.constant(type, 0)),
    });
  }
  for (const predicate of ["olt", "ogt", "ole"]) {
    check(`selection by ${predicate} between the operands`, type, {
      first: (c, x, y) => c.select(c.compare(predicate, x, y), x, y),
      second: (c, x, y) => c.select(c.compare(predicate, x, y), y, x),
      neither: (c, x, y) => c.select(c.compare(predicate, x, y), x, c.op("negf", y)),
    });
  }
  const extremes = ["minnumf<nnan>", "maxnumf<nnan>", "minimumf<nnan|nsz>", "maximumf<nnan|nsz>"];
  const keepsPromise = ([x, y]) => !Number.isNaN(x) && !Number.isNaN(y) && (x !== 0 || y !== 0);
  check(
    "extremes without NaN",
    type,
    casesOf(extremes, (op) => (c, x, y) => c.op(op, x, y)),
    keepsPromise,
  );
}
