// wide_ops.c: each op on i64, written on its two words.
#include "gpu/wide.h"
#include "math/reals.h"

static Value is_zero(Builder *b, Value x) { return build_cmpi_with(b, CMP_EQ, x, 0); }

static Wide choose(Builder *b, Value condition, Wide x, Wide y) {
  Value low = build_select(b, condition, x.low, y.low);
  return (Wide){low, build_select(b, condition, x.high, y.high)};
}

static Wide on_each_word(Builder *b, Op op, Wide x, Wide y) {
  Value low = build_binary(b, op, x.low, y.low);
  return (Wide){low, build_binary(b, op, x.high, y.high)};
}

static Wide add_or_subtract(Builder *b, Op op, Wide x, Wide y) {
  Wide result = on_each_word(b, op, x, y);
  Value carries = build_cmpi(b, CMP_ULT, op == OP_ADDI ? result.low : x.low, y.low);
  result.high = build_binary(b, op, result.high, build_as_word(b, carries));
  return result;
}

static Value is_negative(Builder *b, Wide x) { return build_cmpi_with(b, CMP_SLT, x.high, 0); }

static Wide negate_if(Builder *b, Value condition, Wide x) {
  Value zero = build_i32(b, 0);
  return choose(b, condition, add_or_subtract(b, OP_SUBI, (Wide){zero, zero}, x), x);
}

// The builder leaves only equality and "less".
static Value compare_wide(Builder *b, Predicate predicate, Wide x, Wide y) {
  if (predicate == CMP_NE) return build_not(b, compare_wide(b, CMP_EQ, x, y));
  bool is_signed = predicate == CMP_SLT || predicate == CMP_SLE;
  Value low = build_cmpi(b, is_signed ? predicate + (CMP_ULT - CMP_SLT) : predicate, x.low, y.low);
  Value ties = build_cmpi(b, CMP_EQ, x.high, y.high);
  if (predicate == CMP_EQ) return both(b, ties, low);
  return build_select(b, ties, low, build_cmpi(b, predicate, x.high, y.high));
}

Value build_high_product(Builder *b, Value x, Value y) {
  Value x_low = build_with(b, OP_ANDI, x, 0xFFFF);
  Value x_high = build_with(b, OP_SHRUI, x, 16);
  Value y_low = build_with(b, OP_ANDI, y, 0xFFFF);
  Value y_high = build_with(b, OP_SHRUI, y, 16);
  Value first = build_with(b, OP_SHRUI, build_binary(b, OP_MULI, x_low, y_low), 16);
  first = build_binary(b, OP_ADDI, first, build_binary(b, OP_MULI, x_high, y_low));
  Value second = build_with(b, OP_ANDI, first, 0xFFFF);
  second = build_binary(b, OP_ADDI, second, build_binary(b, OP_MULI, x_low, y_high));
  Value high = build_binary(b, OP_MULI, x_high, y_high);
  high = build_binary(b, OP_ADDI, high, build_with(b, OP_SHRUI, first, 16));
  return build_binary(b, OP_ADDI, high, build_with(b, OP_SHRUI, second, 16));
}

static Wide multiply(Builder *b, Wide x, Wide y) {
  Value high = build_high_product(b, x.low, y.low);
  high = build_binary(b, OP_ADDI, high, build_binary(b, OP_MULI, x.low, y.high));
  high = build_binary(b, OP_ADDI, high, build_binary(b, OP_MULI, x.high, y.low));
  return (Wide){build_binary(b, OP_MULI, x.low, y.low), high};
}

// Bits leave the `source` word for the `target` word.
static Wide shift(Builder *b, Op op, Wide x, Value count) {
  bool is_left = op == OP_SHLI;
  Op back = is_left ? OP_SHRUI : OP_SHLI;
  Value source = is_left ? x.low : x.high;
  Value within = build_with(b, OP_ANDI, count, 31);
  Value is_near = is_zero(b, build_with(b, OP_ANDI, count, 32));
  Value moved = build_binary(b, op, source, within);
  Value crossing = build_with(b, back, source, 1);
  crossing = build_binary(b, back, crossing, build_with(b, OP_XORI, within, 31));
  Value target = build_binary(b, is_left ? OP_SHLI : OP_SHRUI, is_left ? x.high : x.low, within);
  target = build_select(b, is_near, build_binary(b, OP_ORI, target, crossing), moved);
  Value fill = op == OP_SHRSI ? build_with(b, op, source, 31) : build_i32(b, 0);
  source = build_select(b, is_near, moved, fill);
  return is_left ? (Wide){source, target} : (Wide){target, source};
}

// ---- Division ----

static Value leading_zeros(Builder *b, Wide x) {
  Value low = build_with(b, OP_ADDI, build_unary(b, OP_CTLZI, x.low), 32);
  Value high = build_unary(b, OP_CTLZI, x.high);
  return build_select(b, is_zero(b, x.high), low, high);
}

// Lines the divisor up with the dividend, and subtracts it wherever it fits on its way back down.
static Wide long_division(Builder *b, Wide x, Wide y, bool wants_remainder) {
  Value zero = build_i32(b, 0);
  Value one = build_i32(b, 1);
  Value gap = leading_zeros(b, y);
  gap = build_with(b, OP_MAXSI, build_binary(b, OP_SUBI, gap, leading_zeros(b, x)), 0);
  y = shift(b, OP_SHLI, y, gap);
  const Value *at = build_for(b, zero, build_with(b, OP_ADDI, gap, 1), one,
                              VALUES(x.low, x.high, y.low, y.high, zero, zero))
                        .at;
  x = (Wide){at[1], at[2]};
  y = (Wide){at[3], at[4]};
  Value fits = compare_wide(b, CMP_ULE, y, x);
  x = choose(b, fits, add_or_subtract(b, OP_SUBI, x, y), x);
  y = shift(b, OP_SHRUI, y, one);
  Wide quotient = shift(b, OP_SHLI, (Wide){at[5], at[6]}, one);
  quotient.low = build_binary(b, OP_ORI, quotient.low, build_as_word(b, fits));
  at = build_end(b, VALUES(x.low, x.high, y.low, y.high, quotient.low, quotient.high)).at;
  return wants_remainder ? (Wide){at[0], at[1]} : (Wide){at[4], at[5]};
}

// Dividing by 1 instead of 0 gives what the core asks for.
static Wide divide_unsigned(Builder *b, Wide x, Wide y, bool wants_remainder) {
  Value divisor = build_with(b, OP_MAXUI, y.low, 1);
  y.low = build_select(b, is_zero(b, y.high), divisor, y.low);
  build_if(b, is_zero(b, build_binary(b, OP_ORI, x.high, y.high)));
  Value small = build_binary(b, wants_remainder ? OP_REMUI : OP_DIVUI, x.low, divisor);
  build_else(b, VALUES(small, build_i32(b, 0)));
  Wide large = long_division(b, x, y, wants_remainder);
  Values result = build_end(b, VALUES(large.low, large.high));
  return (Wide){result.at[0], result.at[1]};
}

static Wide divide_signed(Builder *b, Wide x, Wide y, bool wants_remainder) {
  Value x_is_negative = is_negative(b, x);
  Value y_is_negative = is_negative(b, y);
  x = negate_if(b, x_is_negative, x);
  Wide result = divide_unsigned(b, x, negate_if(b, y_is_negative, y), wants_remainder);
  if (wants_remainder) return negate_if(b, x_is_negative, result);
  return negate_if(b, build_binary(b, OP_XORI, x_is_negative, y_is_negative), result);
}

// ---- Conversions ----

// The top 32 bits, with all below gathered into the last, round as the whole would.
static Value to_float(Builder *b, Wide x, bool is_signed) {
  Value negative = is_signed ? is_negative(b, x) : build_bool(b, false);
  x = negate_if(b, negative, x);
  Value zeros = build_unary(b, OP_CTLZI, x.high);
  x = shift(b, OP_SHLI, x, zeros);
  Value top = build_binary(b, OP_ORI, x.high, build_with(b, OP_MINUI, x.low, 1));
  Value size = build_cast(b, OP_UITOFP, TYPE_F32, top);
  size = mul(b, size, power_of_two(b, TYPE_F32, build_subtract_from(b, 32, zeros)));
  return build_select(b, negative, build_unary(b, OP_NEGF, size), size);
}

// `x` is in range, and each step is exact.
static Wide from_float(Builder *b, Value x, bool is_signed) {
  Value size = magnitude(b, x);
  Value high = build_unary(b, OP_FLOORF, times(b, size, 0x1p-32));
  Value low = build_cast(b, OP_FPTOUI, TYPE_I32, sub(b, size, times(b, high, 0x1p32)));
  Wide result = {low, build_cast(b, OP_FPTOUI, TYPE_I32, high)};
  return is_signed ? negate_if(b, compare(b, x, FCMP_OLT, 0), result) : result;
}

Wide build_wide_op(Builder *b, const Inst *inst, const Wide operands[]) {
  Op op = inst->op;
  Wide x = operands[0];
  Wide y = operands[1];
  switch (op) {
    case OP_ADDI:
    case OP_SUBI: return add_or_subtract(b, op, x, y);
    case OP_MULI: return multiply(b, x, y);
    case OP_SHLI:
    case OP_SHRSI:
    case OP_SHRUI: return shift(b, op, x, y.low);
    case OP_DIVSI:
    case OP_REMSI: return divide_signed(b, x, y, op == OP_REMSI);
    case OP_DIVUI:
    case OP_REMUI: return divide_unsigned(b, x, y, op == OP_REMUI);
    case OP_MINSI:
    case OP_MINUI:
      return choose(b, compare_wide(b, op == OP_MINSI ? CMP_SLT : CMP_ULT, x, y), x, y);
    case OP_MAXSI:
    case OP_MAXUI:
      return choose(b, compare_wide(b, op == OP_MAXSI ? CMP_SLT : CMP_ULT, x, y), y, x);
    case OP_CMPI: return (Wide){compare_wide(b, inst->kind, x, y), 0};
    case OP_SELECT: return choose(b, x.low, y, operands[2]);
    case OP_EXTSI: return (Wide){x.low, build_with(b, OP_SHRSI, x.low, 31)};
    case OP_EXTUI: return (Wide){x.low, build_i32(b, 0)};
    case OP_TRUNCI: return (Wide){x.low, 0};
    case OP_SITOFP:
    case OP_UITOFP: return (Wide){to_float(b, x, op == OP_SITOFP), 0};
    case OP_FPTOSI:
    case OP_FPTOUI: return from_float(b, x.low, op == OP_FPTOSI);
    default: return on_each_word(b, op, x, y);
  }
}
