// lower_simd.c: builds the vector ops that SIMD128 lacks out of those it has.
#include "base/bits.h"
#include "ir/rewrite.h"
#include "math/reals.h"
#include "wasm/emitter.h"
#include "wasm/wasm.h"

enum { FRACTION_BITS = 23, EXPONENT_BIAS = 127 };

static Value constant_like(Builder *b, Value like, int64_t bits) {
  return build_constant(b, type_of(b->def, like), bits);
}

static Value is_equal(Builder *b, Value x, int64_t bits) {
  return build_cmpi_with(b, CMP_EQ, x, bits);
}

static bool is_below(const Builder *b, Value x, int64_t limit) {
  return facts_of(b->def, x).min >= 0 && facts_of(b->def, x).max < limit;
}

// ---- Shifts with a count for each lane ----

// 2 to the `count` modulo 32, by way of a float's exponent. The float is negative, because only
// then does 2^31 convert.
static Value shifted_one(Builder *b, Value count) {
  const Inst *list = match_op(b->def, count, OP_FROM_ELEMENTS);
  Value powers[LANES];
  uint32_t known = 0;
  for (int64_t bits; list && known < LANES; known++) {
    if (!match_constant(b->def, list->operands[known], &bits)) break;
    powers[known] = build_i32(b, (int32_t)(UINT32_C(1) << (bits & 31)));
  }
  if (known == LANES) {
    return build_elements(b, type_of(b->def, count), (Values){powers, LANES});
  }
  Value exponent = build_with(b, OP_SHLI, build_with(b, OP_ANDI, count, 31), FRACTION_BITS);
  Value bits = build_with(b, OP_ADDI, exponent, INT32_MIN + (EXPONENT_BIAS << FRACTION_BITS));
  return build_subtract_from(
      b, 0, build_cast(b, OP_FPTOSI, TYPE_I32, build_cast(b, OP_BITCAST, TYPE_F32, bits)));
}

// The bits that may be set in a count.
static uint32_t count_bits(const Builder *b, Value count) {
  Facts facts = facts_of(b->def, count);
  uint32_t bits = is_below(b, count, 32) ? (1U << bit_length((uint64_t)facts.max)) - 1 : 31;
  return facts.zeros < 5 ? bits >> facts.zeros << facts.zeros : 0;
}

static Value shift_bit_by_bit(Builder *b, Op op, Value x, Value count, uint32_t bits) {
  for (uint32_t bit = 1; bit <= bits; bit *= 2) {
    if (!(bits & bit)) continue;
    Value stays = is_equal(b, build_with(b, OP_ANDI, count, bit), 0);
    x = build_select(b, stays, x, build_with(b, op, x, bit));
  }
  return x;
}

// The high half of x times 2^(32 - count), which a count of 0 does not have.
static Value shift_right_by_product(Builder *b, Value x, Value count) {
  Value shifted = build_binary(b, OP_MULHUI, x, shifted_one(b, build_subtract_from(b, 0, count)));
  Value stays = is_equal(b, build_with(b, OP_ANDI, count, 31), 0);
  return build_binary(b, OP_ORI, shifted, build_select(b, stays, x, constant_like(b, x, 0)));
}

static Value lower_shift(Builder *b, Op op, Value x, Value count) {
  if (op == OP_SHLI) return build_binary(b, OP_MULI, x, shifted_one(b, count));
  // A short value has room to move left by the difference from the largest count.
  int64_t top = facts_of(b->def, count).max;
  if (is_below(b, count, 32) && is_below(b, x, INT64_C(1) << (32 - top))) {
    Value rest = build_subtract_from(b, top, count);
    return build_with(b, OP_SHRUI, build_binary(b, OP_MULI, x, shifted_one(b, rest)), top);
  }
  uint32_t bits = count_bits(b, count);
  uint32_t steps = 0;
  for (uint32_t rest = bits; rest; rest &= rest - 1) steps++;
  if (steps <= 2) return shift_bit_by_bit(b, op, x, count, bits);
  if (op == OP_SHRUI) return shift_right_by_product(b, x, count);
  Value sign = build_with(b, OP_SHRSI, x, 31);
  Value shifted = shift_right_by_product(b, build_binary(b, OP_XORI, x, sign), count);
  return build_binary(b, OP_XORI, shifted, sign);
}

// ---- Others ----

// A quotient of floats truncates to the right integer when they hold the operands exactly.
static Value lower_division(Builder *b, Op op, Value x, Value y) {
  bool is_short = is_below(b, x, 1 << 24) && is_below(b, y, 1 << 24);
  bool is_signed = op == OP_DIVSI || op == OP_REMSI ||
                   (facts_of(b->def, x).min >= 0 && facts_of(b->def, y).min >= 0);
  Value faults = is_equal(b, y, 0);
  if (is_signed) {
    Value is_lowest = is_equal(b, x, INT32_MIN);
    Value overflows = build_binary(b, OP_ANDI, is_lowest, is_equal(b, y, -1));
    faults = build_binary(b, OP_ORI, faults, overflows);
  }
  y = build_select(b, faults, constant_like(b, y, 1), y);
  Op to_float = is_signed ? OP_SITOFP : OP_UITOFP;
  Type real = is_short ? TYPE_F32 : TYPE_F64;
  Value dividend = build_cast(b, to_float, real, x);
  Value ratio = build_binary(b, OP_DIVF, dividend, build_cast(b, to_float, real, y));
  Value quotient = build_cast(b, is_signed ? OP_FPTOSI : OP_FPTOUI, TYPE_I32, ratio);
  if (op == OP_DIVSI || op == OP_DIVUI) return quotient;
  return build_binary(b, OP_SUBI, x, build_binary(b, OP_MULI, quotient, y));
}

// Reads the exponent of x as a float. Clearing the bit below the top one keeps it from rounding up.
static Value lower_leading_zeros(Builder *b, Value x) {
  Value below = build_with(b, OP_XORI, build_with(b, OP_SHRUI, x, 1), -1);
  Value real = build_cast(b, OP_SITOFP, TYPE_F32, build_binary(b, OP_ANDI, x, below));
  Value exponent =
      build_with(b, OP_SHRUI, build_cast(b, OP_BITCAST, TYPE_I32, real), FRACTION_BITS);
  Value zeros = build_subtract_from(b, EXPONENT_BIAS + 31, exponent);
  return clamp_integer(b, zeros, 0, 32);
}

static Value lower_trailing_zeros(Builder *b, Value x) {
  Value flipped = build_with(b, OP_XORI, x, -1);
  Value zeros = build_binary(b, OP_ANDI, flipped, build_with(b, OP_ADDI, x, -1));
  return build_unary(b, OP_CTPOPI, zeros);
}

static bool needs_lowering(const Def *def, const Inst *inst) {
  Op op = inst->op;
  Type type = inst->result_count == 1 ? type_of(def, inst->results[0]) : TYPE_NONE;
  if (!type_is_vector(type)) return false;
  if (op_is_shift(op))
    return type_element(def->module, type) == TYPE_I32 &&
           !match_op(def, inst->operands[1], OP_SPLAT);
  return op_is_division(op) || op == OP_CTLZI || op == OP_CTTZI || op == OP_COPYSIGNF;
}

static Value lower(Rewriter *r, const Inst *inst, Values operands) {
  Builder *b = &r->b;
  Op op = inst->op;
  Value x = operands.at[0], y = operands.at[operands.count - 1];
  if (op_is_shift(op)) return lower_shift(b, op, x, y);
  if (op_is_division(op)) return lower_division(b, op, x, y);
  if (op == OP_COPYSIGNF) return copy_sign_bit(b, x, y);
  return op == OP_CTLZI ? lower_leading_zeros(b, x) : lower_trailing_zeros(b, x);
}

Def *lower_simd(const Def *def, const Profile *profile) {
  return replace_ops(def, profile, needs_lowering, lower);
}
