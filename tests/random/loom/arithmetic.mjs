// Statements that compute numbers, with only those ops whose results are exact and defined.

import { binary, cast, compare, condition, convert, operand, select } from "./operands.mjs";
import { withConstant, withoutNaN } from "./operands.mjs";
import { FLOATS, INTEGERS, i1, index, isFloat, isInteger, isNumber } from "./types.mjs";

const words = (text) => text.split(" ");

const INTEGER_OPS = [
  words("negi absi signi ctlzi cttzi ctpopi"),
  words("addi addi addi subi subi muli muli andi ori xori minsi maxsi minui maxui rotli rotri"),
  ["fmai"],
];
const FLOAT_OPS = [
  words("negf absf sqrtf ceilf floorf truncf roundf roundevenf signf"),
  words("addf addf subf subf mulf mulf divf remf minnumf maxnumf minimumf maximumf"),
  words("fmaf fmaf fmaf clampf<number> clampf<ieee> clampf<ordered>"),
];
const ROUGH_ON_GPU = words("divf sqrtf");
const DIVISIONS = words("divsi divui remsi remui divsi divui ceildivsi ceildivui floordivsi");

function plainOp(b, test, byArity) {
  const type = b.pickType(test);
  const arity = b.random.pick([1, 2, 2, 2, 2, 3]);
  const name = b.random.pick(
    byArity[arity - 1].filter((op) => !b.kernel.gpu || !ROUGH_ON_GPU.includes(op)),
  );
  const operands = Array.from({ length: arity }, () => operand(b, type));
  b.add(b.op(type)`scalar.${name} ${operands} : ${type}`);
}

function shift(b) {
  const x = operand(b, b.pickType(isInteger));
  const count = b.random.chance(0.6)
    ? b.constant(x.type, b.random.int(0, x.type.bits - 1))
    : withConstant(b, "andi", operand(b, x.type), x.type.bits - 1);
  b.add(binary(b, b.random.pick(["shli", "shrsi", "shrui"]), x, count));
}

/** Never 0 or -1. */
function divisor(b, type) {
  if (b.random.chance(0.4)) {
    return withConstant(b, "ori", withConstant(b, "andi", operand(b, type), -2), 2);
  }
  const power = 1n << BigInt(b.random.int(1, type.bits - 1));
  const choices = [BigInt(b.random.int(1, 100)), 3n, 7n, power, power + 1n, power - 1n];
  const number = BigInt.asIntN(type.bits, b.random.pick(choices) * b.random.pick([1n, 1n, -1n]));
  return b.constant(type, number === -1n ? 1 : number);
}

function divide(b) {
  const x = operand(b, b.pickType(isInteger));
  b.add(binary(b, b.random.pick(DIVISIONS), x, divisor(b, x.type)));
}

/** Steps evenly from one invocation to the next, until it wraps around at some width. */
function wrappingRamp(b) {
  let x = convert(b, operand(b, index), b.pickType(isInteger));
  for (let steps = b.random.int(1, 3); steps > 0; steps--) {
    x = withConstant(b, b.random.pick(["addi", "addi", "subi", "muli"]), x);
  }
  b.add(convert(b, x, b.random.chance(0.4) ? i1 : b.pickType()));
}

function bitfield(b) {
  const x = operand(b, b.pickType(isInteger));
  const type = b.pickType(isInteger);
  const width = b.random.int(1, Math.min(x.type.bits, type.bits));
  const field = `{offset = ${b.random.int(0, x.type.bits - width)}, width = ${width}}`;
  const sign = b.random.pick(["s", "u"]);
  b.add(b.op(type)`scalar.bitfield.extract${sign} ${x} ${field} : ${x.type} -> ${type}`);
}

function bitcast(b) {
  const x = operand(b, b.pickType());
  const others = isFloat(x.type) ? INTEGERS : FLOATS;
  if (b.kernel.gpu && !isFloat(x.type)) return; // the float would not be tame
  const type = b.random.pick(others.filter(({ bits }) => bits === x.type.bits));
  b.add(cast(b, "scalar.bitcast", isFloat(x.type) ? withoutNaN(b, x) : x, type));
}

function floatDetail(b) {
  const x = operand(b, b.pickType(isFloat));
  const test = b.random.pick(["isnanf", "isinff", "isfinitef", undefined, undefined]);
  if (test) b.add(b.op(i1)`scalar.${test} ${x} : ${x.type}`);
  else b.add(binary(b, "copysignf", x, withoutNaN(b, operand(b, x.type))));
}

function conversion(b) {
  b.add(convert(b, b.find(isNumber) ?? operand(b, index), b.pickType()));
}

function comparison(b) {
  const type = b.random.pick([index, b.pickType()]);
  b.add(compare(b, operand(b, type), operand(b, type)));
}

function logic(b) {
  b.add(binary(b, b.random.pick(["andi", "ori", "xori"]), condition(b), condition(b)));
}

function selection(b) {
  const type = b.random.pick([index, i1, b.pickType(), b.pickType(), b.pickType()]);
  b.add(select(b, condition(b), operand(b, type), operand(b, type)));
}

export const ARITHMETIC = [
  { weight: 10, write: (b) => plainOp(b, isInteger, INTEGER_OPS) },
  { weight: 8, write: (b) => plainOp(b, isFloat, FLOAT_OPS) },
  { weight: 3, write: shift },
  { weight: 3, write: divide },
  { weight: 2, write: wrappingRamp },
  { weight: 1, write: bitfield },
  { weight: 1, write: bitcast },
  { weight: 1, write: floatDetail },
  { weight: 3, write: conversion },
  { weight: 3, write: comparison },
  { weight: 2, write: logic },
  { weight: 3, write: selection },
];
