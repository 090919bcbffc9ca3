// reals.c: the building blocks of float formulas.
#include "math/reals.h"

#include "ir/eval.h"

Value real_like(Builder *b, Value like, double real) {
  return build_float(b, type_of(b->def, like), real);
}

Value plus(Builder *b, Value x, double real) { return add(b, x, real_like(b, x, real)); }

Value times(Builder *b, Value x, double real) { return mul(b, x, real_like(b, x, real)); }

Value subtract_from(Builder *b, double real, Value x) { return sub(b, real_like(b, x, real), x); }

Value divide_into(Builder *b, double real, Value x) { return divide(b, real_like(b, x, real), x); }

Value compare(Builder *b, Value x, FloatPredicate predicate, double real) {
  return build_cmpf(b, predicate, x, real_like(b, x, real));
}

Value replace_if(Builder *b, Value condition, double real, Value x) {
  return build_select(b, condition, real_like(b, x, real), x);
}

Value if_below(Builder *b, Value x, double limit, Value below, Value otherwise) {
  return build_select(b, compare(b, x, FCMP_OLT, limit), below, otherwise);
}

Value at_most(Builder *b, Value x, double limit) {
  return replace_if(b, compare(b, x, FCMP_OGT, limit), limit, x);
}

Value clamp(Builder *b, Value x, double low, double high) {
  return at_most(b, if_below(b, x, low, real_like(b, x, low), x), high);
}

Value clamp_integer(Builder *b, Value x, int64_t low, int64_t high) {
  return build_with(b, OP_MINSI, build_with(b, OP_MAXSI, x, low), high);
}

Value is_ordinary(Builder *b, Value x) {
  Value size = magnitude(b, x);
  Value is_finite = compare(b, size, FCMP_OLT, INFINITY);
  return both(b, is_finite, compare(b, size, FCMP_OGT, 0));
}

// ---- Bits ----

Type integer_like(Type type) {
  Type integer = TYPE_I8;
  while (type_bits(integer) < type_bits(type)) integer++;
  return integer;
}

Value bits_of(Builder *b, Value x) {
  return build_cast(b, OP_BITCAST, integer_like(type_element(b->module, type_of(b->def, x))), x);
}

Value from_bits(Builder *b, Type type, Value bits) { return build_cast(b, OP_BITCAST, type, bits); }

Value copy_sign_bit(Builder *b, Value x, Value y) {
  Type type = type_element(b->module, type_of(b->def, x));
  Value size = build_with(b, OP_ANDI, bits_of(b, x), ~sign_bit(type));
  Value sign = build_with(b, OP_ANDI, bits_of(b, y), sign_bit(type));
  return from_bits(b, type, build_binary(b, OP_ORI, size, sign));
}

Scaled split_exponent(Builder *b, Value x, double least, bool may_be_subnormal) {
  Type type = type_of(b->def, x);
  int shift = fraction_bits(type);
  Value boost = build_zero(b, integer_like(type));
  if (may_be_subnormal) {
    Value is_small = compare(b, x, FCMP_OLT, ldexp(1, 1 - exponent_bias(type)));
    x = build_select(b, is_small, times(b, x, ldexp(1, shift)), x);
    boost = build_select(b, is_small, build_constant(b, integer_like(type), shift), boost);
  }
  int64_t origin = bits_from_double(type, least);
  Value distance = build_with(b, OP_SUBI, bits_of(b, x), origin);
  Value rest = build_with(b, OP_ANDI, distance, (INT64_C(1) << shift) - 1);
  Value fraction = from_bits(b, type, build_with(b, OP_ADDI, rest, origin));
  Value exponent = build_binary(b, OP_SUBI, build_with(b, OP_SHRSI, distance, shift), boost);
  return (Scaled){fraction, exponent};
}

Value power_of_two(Builder *b, Type type, Value exponent) {
  Value field = build_with(b, OP_ADDI, exponent, exponent_bias(type));
  return from_bits(b, type, build_with(b, OP_SHLI, field, fraction_bits(type)));
}

Value scale(Builder *b, Value x, Value exponent) {
  Type type = type_of(b->def, x);
  Value half = build_with(b, OP_SHRSI, exponent, 1);
  Value partly = mul(b, x, power_of_two(b, type, half));
  return mul(b, partly, power_of_two(b, type, build_binary(b, OP_SUBI, exponent, half)));
}

// In the sum the last bit is worth 1, so the addition rounds and the low bits hold the integer.
Whole round_to_whole(Builder *b, Value x) {
  Type type = type_of(b->def, x);
  double shifter = ldexp(1.5, fraction_bits(type));
  Value sum = plus(b, x, shifter);
  Value real = plus(b, sum, -shifter);
  return (Whole){real, build_with(b, OP_SUBI, bits_of(b, sum), bits_from_double(type, shifter))};
}

// ---- Twice the precision ----

Pair exact_sum(Builder *b, Value x, Value y) {
  Value sum = add(b, x, y);
  Value y_part = sub(b, sum, x);
  Value x_error = sub(b, x, sub(b, sum, y_part));
  return (Pair){sum, add(b, x_error, sub(b, y, y_part))};
}

// Two parts so short that the product of any two such parts is exact.
static Pair split_in_half(Builder *b, Value x) {
  Value spread = times(b, x, is_single(b, x) ? 0x1p12 + 1 : 0x1p27 + 1);
  Value high = sub(b, spread, sub(b, spread, x));
  return (Pair){high, sub(b, x, high)};
}

Pair exact_product(Builder *b, Value x, Value y) {
  Pair xs = split_in_half(b, x);
  Pair ys = split_in_half(b, y);
  Value product = mul(b, x, y);
  Value error = sub(b, mul(b, xs.high, ys.high), product);
  error = add(b, error, mul(b, xs.high, ys.low));
  error = add(b, error, mul(b, xs.low, ys.high));
  return (Pair){product, add(b, error, mul(b, xs.low, ys.low))};
}

Pair pair_sum(Builder *b, Pair x, Pair y) {
  Pair sum = exact_sum(b, x.high, y.high);
  return (Pair){sum.high, add(b, sum.low, add(b, x.low, y.low))};
}

Pair pair_product(Builder *b, Pair x, Pair y) {
  Pair product = exact_product(b, x.high, y.high);
  Value low = add(b, product.low, mul(b, x.high, y.low));
  return (Pair){product.high, add(b, low, mul(b, x.low, y.high))};
}

// `overshoot` is the integer 1 where `nearest` was rounded away from zero, and else 0.
static Value make_odd(Builder *b, Value nearest, Value overshoot, Value error) {
  Value truncated = build_binary(b, OP_SUBI, bits_of(b, nearest), overshoot);
  Value odd = from_bits(b, type_of(b->def, nearest), build_with(b, OP_ORI, truncated, 1));
  return build_select(b, compare(b, magnitude(b, error), FCMP_OGT, 0), odd, nearest);
}

Value add_to_odd(Builder *b, Value x, Value y) {
  Pair sum = exact_sum(b, x, y);
  Value high_bits = bits_of(b, sum.high);
  Value signs = build_binary(b, OP_XORI, high_bits, bits_of(b, sum.low));
  return make_odd(b, sum.high, build_with(b, OP_SHRUI, signs, is_single(b, x) ? 31 : 63), sum.low);
}

Value truncate_to_odd(Builder *b, Value x) {
  Value nearest = build_cast(b, OP_FPTRUNC, TYPE_F32, x);
  Value size = magnitude(b, x);
  Value excess = sub(b, magnitude(b, build_cast(b, OP_EXTF, TYPE_F64, nearest)), size);
  Value is_over = compare(b, excess, FCMP_OGT, 0);
  return make_odd(b, nearest, build_as_word(b, is_over), excess);
}
