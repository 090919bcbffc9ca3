// division.c: divides by a constant through multiplication by its reciprocal.
//
// With m = ceil(2^s / d) and the excess e = m * d - 2^s, x / d is x * m >> s whenever x * e < 2^s.
#include "base/bits.h"
#include "ir/rewrite.h"
#include "legalize/legalize.h"
#include "legalize/search.h"

static bool is_constant_division(const Def *def, const Inst *inst) {
  Op op = inst->op;
  if (op != OP_DIVUI && op != OP_DIVSI && op != OP_REMUI && op != OP_REMSI) return false;
  int64_t divisor = 0;
  return type_element(def->module, type_of(def, inst->results[0])) == TYPE_I32 &&
         match_constant(def, inst->operands[1], &divisor) && divisor != 0;
}

static Value with_unsigned(Builder *b, Op op, Value x, uint64_t word) {
  return build_with(b, op, x, (int32_t)(uint32_t)word);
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
      return build_with(b, OP_SHRUI, with_unsigned(b, OP_MULHUI, x, factor), shift - 32);
    }
    if (limit * factor <= UINT32_MAX) {
      return build_with(b, OP_SHRUI, with_unsigned(b, OP_MULI, x, factor), shift);
    }
  }
  // The factor has 33 bits. Its top bit adds x, by way of an average that cannot overflow.
  // Subtracting 1 first serves a power that has wrapped from 2^64.
  Value high = with_unsigned(b, OP_MULHUI, x, (power - 1) / divisor + 1);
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

static bool visit(Rewriter *r, const Inst *inst) {
  if (!is_constant_division(r->from, inst)) return false;
  Builder *b = &r->b;
  Value x = r->map[inst->operands[0]];
  Facts facts = facts_of(r->from, inst->operands[0]);
  int64_t divisor = 0;
  match_constant(r->from, inst->operands[1], &divisor);
  Value result = inst->op == OP_DIVSI || inst->op == OP_REMSI
                     ? divide_signed(b, x, facts, divisor)
                     : divide_unsigned(b, x, facts.min < 0 ? UINT32_MAX : (uint64_t)facts.max,
                                       (uint32_t)divisor);
  if (inst->op == OP_REMUI || inst->op == OP_REMSI) {
    result = build_binary(b, OP_SUBI, x, build_with(b, OP_MULI, result, divisor));
  }
  r->map[inst->results[0]] = result;
  return true;
}

Def *lower_constant_division(const Def *def, const Profile *profile) {
  (void)profile;
  if (!any_inst(def, is_constant_division)) return NULL;
  Rewriter r = {.visit = visit};
  rewrite_start(&r, def);
  return rewrite_finish(&r);
}
