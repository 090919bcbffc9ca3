// arithmetic.c: builds the ops that GPUs lack, or leave undefined where the core does not.
//
// Shader compilers may assume that there is no NaN, so tests for one look at the bits.
#include "gpu/gpu.h"
#include "gpu/wide.h"
#include "ir/rewrite.h"
#include "math/reals.h"

static Value is_nan(Builder *b, Value x) {
  Type type = type_of(b->def, x);
  Value size = build_with(b, OP_ANDI, bits_of(b, x), ~sign_bit(type));
  return build_cmpi(b, CMP_SGT, size, bits_of(b, real_like(b, x, INFINITY)));
}

static Value is_unordered(Builder *b, const Inst *inst, Value x, Value y) {
  if (inst->flags & FLAG_NNAN) return build_bool(b, false);
  Value first = is_nan(b, x);
  return either(b, first, is_nan(b, y));
}

static Value compare_floats(Builder *b, const Inst *inst, Value x, Value y) {
  FloatPredicate ordered = inst->kind & FCMP_ORD;
  if (x == y) ordered = ordered & FCMP_OEQ ? FCMP_ORD : 0;
  Value holds = build_bool(b, false);
  if (ordered == FCMP_ORD) {
    holds = build_not(b, is_unordered(b, inst, x, y));
  } else if (ordered == FCMP_ONE) {
    holds = build_not(b, build_cmpf(b, FCMP_OEQ, x, y));
    if (inst->kind == FCMP_UNE) return holds;
    holds = both(b, holds, build_not(b, is_unordered(b, inst, x, y)));
  } else if (ordered) {
    holds = build_cmpf(b, ordered, x, y);
  }
  return inst->kind & FCMP_UNO ? either(b, holds, is_unordered(b, inst, x, y)) : holds;
}

// Equal values differ at most in the sign of zero, which their bits then settle.
static Value strict_extreme(Builder *b, const Inst *inst, Value x, Value y) {
  bool wants_least = inst->op == OP_MINIMUMF;
  Value result = build_binary(b, wants_least ? OP_MINNUMF : OP_MAXNUMF, x, y);
  if (!(inst->flags & FLAG_NSZ)) {
    Value x_bits = bits_of(b, x);
    Value tie = build_binary(b, wants_least ? OP_ORI : OP_ANDI, x_bits, bits_of(b, y));
    tie = from_bits(b, type_of(b->def, x), tie);
    result = build_select(b, build_cmpf(b, FCMP_OEQ, x, y), tie, result);
  }
  return replace_if(b, is_unordered(b, inst, x, y), NAN, result);
}

// Drivers emulate this for f64, and lavapipe's way takes -1.5 to -1.
static Value round_to_even(Builder *b, Value x) {
  Value size = magnitude(b, x);
  Value below = build_unary(b, OP_FLOORF, size);
  Value excess = sub(b, size, below);
  Value half = times(b, below, 0.5);
  Value is_odd = build_cmpf(b, FCMP_OLT, build_unary(b, OP_FLOORF, half), half);
  Value rises = both(b, is_odd, compare(b, excess, FCMP_OEQ, 0.5));
  rises = either(b, rises, compare(b, excess, FCMP_OGT, 0.5));
  return copy_sign_bit(b, build_select(b, rises, plus(b, below, 1), below), x);
}

static Value saturate(Builder *b, Op op, Type type, Value x) {
  bool is_signed = op == OP_FPTOSI;
  uint32_t bits = type_bits(type) - is_signed;
  double end = ldexp(1, (int)bits);
  Value is_low = compare(b, x, FCMP_OLE, is_signed ? -end : 0);
  Value is_high = compare(b, x, FCMP_OGE, end);
  Value is_outside = either(b, is_low, is_high);
  is_outside = either(b, is_outside, is_nan(b, x));
  Value result = build_cast(b, op, type, replace_if(b, is_outside, 0, x));
  int64_t greatest = (int64_t)(UINT64_MAX >> (64 - bits));
  if (is_signed) result = build_select(b, is_low, build_constant(b, type, ~greatest), result);
  return build_select(b, is_high, build_constant(b, type, greatest), result);
}

static Value count_wide_bits(Builder *b, Op op, Value x) {
  Value low = build_cast(b, OP_TRUNCI, TYPE_I32, x);
  Value high = build_high_word(b, x);
  Value first = build_unary(b, op, op == OP_CTLZI ? high : low);
  Value second = build_unary(b, op, op == OP_CTLZI ? low : high);
  if (op != OP_CTPOPI) {
    second = build_select(b, build_cmpi_with(b, CMP_EQ, first, 32), second, build_i32(b, 0));
  }
  return build_cast(b, OP_EXTUI, TYPE_I64, build_binary(b, OP_ADDI, first, second));
}

static bool is_lacking(const Def *def, const Inst *inst) {
  switch (inst->op) {
    case OP_CMPF:
      return !inst->kind || inst->kind >= FCMP_ONE || inst->operands[0] == inst->operands[1];
    case OP_COPYSIGNF:
    case OP_MINIMUMF:
    case OP_MAXIMUMF:
    case OP_FPTOSI:
    case OP_FPTOUI:
    case OP_MULHUI: return true;
    case OP_ROUNDEVENF:
    case OP_CTLZI:
    case OP_CTTZI:
    case OP_CTPOPI: return type_bits(type_of(def, inst->results[0])) == 64;
    default: return false;
  }
}

static Value lower(Rewriter *r, const Inst *inst, Values operands) {
  Builder *b = &r->b;
  Value x = operands.at[0], y = operands.at[operands.count - 1];
  switch (inst->op) {
    case OP_CMPF: return compare_floats(b, inst, x, y);
    case OP_COPYSIGNF: return copy_sign_bit(b, x, y);
    case OP_MINIMUMF:
    case OP_MAXIMUMF: return strict_extreme(b, inst, x, y);
    case OP_FPTOSI:
    case OP_FPTOUI: return saturate(b, inst->op, type_of(r->from, inst->results[0]), x);
    case OP_ROUNDEVENF: return round_to_even(b, x);
    case OP_MULHUI: return build_high_product(b, x, y);
    default: return count_wide_bits(b, inst->op, x);
  }
}

Def *lower_gpu_arithmetic(const Def *def, const Profile *profile) {
  return replace_ops(def, profile, is_lacking, lower);
}
