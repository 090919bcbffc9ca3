// Operands of any type on demand, and the conversions that make them.

import { TAME, f32, f64, i1, i32, index, isFloat, isInteger, isNumber } from "./types.mjs";

export const INTEGER_PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split(" ");
const FLOAT_PREDICATES = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split(" ");

export function binary(b, name, x, y) {
  return b.op(x.type)`scalar.${name} ${x}, ${y} : ${x.type}`;
}

export function withConstant(b, name, x, literal) {
  return binary(b, name, x, b.constant(x.type, literal));
}

export function select(b, condition, x, y) {
  const facts = { max: Math.max(x.max, y.max), element: x.element, length: x.length };
  return b.op(x.type, facts)`scf.select ${condition}, ${x}, ${y} : ${x.type}`;
}

export function compare(b, x, y, predicate) {
  predicate ??= b.random.pick(isFloat(x.type) ? FLOAT_PREDICATES : INTEGER_PREDICATES);
  const name = x.type === index ? "index.cmp" : isFloat(x.type) ? "scalar.cmpf" : "scalar.cmpi";
  return b.op(i1)`${name} ${predicate}, ${x}, ${y} : ${x.type}`;
}

export function cast(b, name, x, type) {
  return b.op(type)`${name} ${x} : ${x.type} to ${type}`;
}

/** Targets may differ in the bits of a NaN, and GPUs of a zero, so ops that expose bits get neither. */
export function withoutNaN(b, x) {
  const test = b.kernel.gpu
    ? compare(b, x, b.constant(x.type, "0.0"), "one")
    : compare(b, x, x, "ord");
  return select(b, test, x, b.constant(x.type, "1.5"));
}

function clamp(b, x, low, high) {
  const bounds = [low, high].map((n) => b.constant(x.type, n.toFixed(1)));
  return b.op(x.type)`scalar.clampf<number> ${x}, ${bounds} : ${x.type}`;
}

/** On a GPU, brings a float back into the range of TAME. */
export const tamed = (b, x) => (b.kernel.gpu && isFloat(x.type) ? clamp(b, x, -TAME, TAME) : x);

function floatToInteger(b, x, type) {
  const signed = b.random.chance(0.6);
  const limit =
    2 ** Math.min(type.bits - (signed ? 2 : 1), x.type.bits > 16 ? 63 : x.type.bits - 1);
  const clamped = clamp(b, x, signed ? -limit : 0, limit);
  return cast(b, signed ? "scalar.fptosi" : "scalar.fptoui", clamped, type);
}

/** `x` as an i1 or a number type. */
export function convert(b, x, type) {
  const from = x.type;
  if (from === type) return tamed(b, x);
  if (type === i1) return compare(b, x, operand(b, from, x.uniform));
  if (from === i1) return select(b, x, b.constant(type), b.constant(type));
  if (from === index) return convert(b, cast(b, "index.cast", x, i32), type);
  const sign = b.random.pick(["s", "u"]);
  if (isInteger(from)) {
    if (isFloat(type) && b.kernel.gpu) x = withConstant(b, "andi", x, TAME);
    if (isFloat(type)) return cast(b, `scalar.${sign}itofp`, x, type);
    return cast(b, type.bits > from.bits ? `scalar.ext${sign}i` : "scalar.trunci", x, type);
  }
  if (isInteger(type)) return floatToInteger(b, x, type);
  if (type.bits === from.bits) {
    return convert(b, convert(b, x, b.random.pick([f32, b.kernel.has(f64) ? f64 : f32])), type);
  }
  x = tamed(b, x);
  return cast(b, type.bits > from.bits ? "scalar.extf" : "scalar.fptrunc", x, type);
}

/** A value of `type`: one in scope, a constant, or a conversion of another. */
export function operand(b, type, uniform = false) {
  const roll = b.random.float();
  const found = b.find(type, uniform);
  if (roll < (type === i1 ? 0.02 : 0.15)) return b.constant(type);
  if (type === index) return found ?? b.constant(type);
  if (found && roll > (type === i1 ? 0.6 : 0.25)) return tamed(b, found);
  const other = b.find((from) => isNumber(from) || from === index, uniform);
  return other ? convert(b, other, type) : b.constant(type);
}

/** A condition, which is uniform about as often as not unless `uniform` demands it. */
export function condition(b, uniform = b.random.chance(0.35)) {
  return operand(b, i1, uniform);
}

/** A whole number from 0 to 7 in `type`, of which even float sums are exact in any order. */
export function smallNumber(b, type) {
  return convert(b, withConstant(b, "andi", operand(b, i32), 7), type);
}
