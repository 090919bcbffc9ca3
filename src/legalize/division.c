// division.c: divides by a constant, or in a loop by an invariant, through multiplication by its
// reciprocal.
//
// With m = ceil(2^s / d) and the excess e = m * d - 2^s, x / d is x * m >> s whenever x * e < 2^s.
#include "base/bits.h"
#include "ir/open_region.h"
#include "ir/rewrite.h"
#include "legalize/legalize.h"

static bool is_division(const Def *def, const Inst *inst) {
  return op_is_division(inst->op) &&
         type_element(def->module, type_of(def, inst->results[0])) == TYPE_I32;
}

// `x` is at most `limit`.
static Value divide_unsigned(Builder *b, Value x, uint64_t limit, uint64_t divisor) {
  uint32_t width = bit_length(divisor - 1);
  if (is_power_of_two((int64_t)divisor)) return build_with(b, OP_SHRUI, x, width);
  uint64_t power = 1;
  for (uint32_t shift = 0; shift < 32 + width; shift++, power *= 2) {
    uint64_t factor = power / divisor + 1;
    if (limit * (factor * divisor - power) >= power) continue;
    if (shift >= 32) {
      return build_with(b, OP_SHRUI, build_with(b, OP_MULHUI, x, (int64_t)factor), shift - 32);
    }
    if (limit * factor <= UINT32_MAX) {
      return build_with(b, OP_SHRUI, build_with(b, OP_MULI, x, (int64_t)factor), shift);
    }
  }
  // The factor has 33 bits. Its top bit adds x, by way of an average that cannot overflow.
  // Subtracting 1 first serves a power that has wrapped from 2^64.
  Value high = build_with(b, OP_MULHUI, x, (int64_t)((power - 1) / divisor + 1));
  Value half = build_with(b, OP_SHRUI, build_binary(b, OP_SUBI, x, high), 1);
  return build_with(b, OP_SHRUI, build_binary(b, OP_ADDI, half, high), width - 1);
}

// `sign` is 0 or -1.
static Value apply_sign(Builder *b, Value x, Value sign) {
  return build_binary(b, OP_SUBI, build_binary(b, OP_XORI, x, sign), sign);
}

static Value divide_signed(Builder *b, Value x, Facts facts, int64_t divisor) {
  int64_t limit = most(facts.max, -facts.min);
  Value sign = facts.min < 0 ? build_with(b, OP_SHRSI, x, 31) : build_zero(b, type_of(b->def, x));
  Value quotient = divide_unsigned(b, apply_sign(b, x, sign), (uint64_t)limit,
                                   (uint64_t)(divisor < 0 ? -divisor : divisor));
  return apply_sign(b, quotient, divisor < 0 ? build_with(b, OP_XORI, sign, -1) : sign);
}

// The scalar itself, or a vector of it, as `like` is.
static Value splat_like(Builder *b, Value like, Value scalar) {
  Type type = type_of(b->def, like);
  return type == TYPE_I32 ? scalar : build_splat(b, type, scalar);
}

// The last case of divide_unsigned, which serves any divisor. One of 0 gives x, as the op does.
static Value divide_at_run_time(Builder *b, Value x, Value divisor) {
  divisor = build_with(b, OP_MAXUI, divisor, 1);
  Value zeros = build_unary(b, OP_CTLZI, build_with(b, OP_SUBI, divisor, 1));
  Value width = build_subtract_from(b, 32, zeros);
  Value wide = build_cast(b, OP_EXTUI, TYPE_I64, divisor);
  Value power = build_binary(b, OP_SHLI, build_constant(b, TYPE_I64, 1),
                             build_cast(b, OP_EXTUI, TYPE_I64, width));
  Value excess = build_with(b, OP_SHLI, build_binary(b, OP_SUBI, power, wide), 32);
  Value factor = build_cast(b, OP_TRUNCI, TYPE_I32, build_binary(b, OP_DIVUI, excess, wide));
  Value high = build_binary(b, OP_MULHUI, x, splat_like(b, x, build_with(b, OP_ADDI, factor, 1)));
  Value first = build_with(b, OP_MINUI, width, 1);
  Value half = build_binary(b, OP_SUBI, x, high);
  half = build_binary(b, OP_SHRUI, half, splat_like(b, x, first));
  Value sum = build_binary(b, OP_ADDI, half, high);
  return build_binary(b, OP_SHRUI, sum, splat_like(b, x, build_binary(b, OP_SUBI, width, first)));
}

static Value divide_by_invariant(Builder *b, bool is_signed, Value x, Value divisor) {
  if (!is_signed) return divide_at_run_time(b, x, divisor);
  Value sign = build_with(b, OP_SHRSI, x, 31);
  Value divisor_sign = build_with(b, OP_SHRSI, divisor, 31);
  Value size = apply_sign(b, x, sign);
  Value quotient = divide_at_run_time(b, size, apply_sign(b, divisor, divisor_sign));
  return apply_sign(b, quotient, build_binary(b, OP_XORI, sign, splat_like(b, x, divisor_sign)));
}

// The scalar that `divisor` is or repeats, if the division runs in a loop that starts after it.
static Value invariant_part(const Builder *b, Value x, Value divisor) {
  const Inst *splat = match_op(b->def, divisor, OP_SPLAT);
  Value scalar = splat ? splat->operands[0] : divisor;
  const ValueInfo *values = b->def->values.at;
  for (uint32_t depth = values[x].depth; depth > values[scalar].depth; depth--) {
    if (op_has(b->open.at[depth].construct->op, LOOPS))
      return values[scalar].type == TYPE_I32 ? scalar : 0;
  }
  return 0;
}

static Value lower(Rewriter *r, const Inst *inst, Values operands) {
  Builder *b = &r->b;
  Value x = operands.at[0], y = operands.at[1];
  bool is_signed = inst->op == OP_DIVSI || inst->op == OP_REMSI;
  Facts facts = facts_of(r->from, inst->operands[0]);
  int64_t constant = 0;
  Value result = 0;
  if (match_constant(b->def, y, &constant) && constant) {
    result = is_signed ? divide_signed(b, x, facts, constant)
                       : divide_unsigned(b, x, facts.min < 0 ? UINT32_MAX : (uint64_t)facts.max,
                                         (uint32_t)constant);
  } else {
    Value divisor = invariant_part(b, x, y);
    if (!divisor) return 0;
    result = divide_by_invariant(b, is_signed, x, divisor);
    y = splat_like(b, x, build_with(b, OP_MAXUI, divisor, 1));
  }
  if (inst->op == OP_DIVUI || inst->op == OP_DIVSI) return result;
  return build_binary(b, OP_SUBI, x, build_binary(b, OP_MULI, result, y));
}

Def *lower_constant_division(const Def *def, const Profile *profile) {
  return replace_ops(def, profile, is_division, lower);
}
