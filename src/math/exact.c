// exact.c: fused multiply-add and remainder, whose results are defined to the last bit.
#include "math/formulas.h"

Value multiply_add_to_odd(Builder *b, Type wide, const Value x[3]) {
  Value widened[3];
  for (int i = 0; i < 3; i++) widened[i] = build_cast(b, OP_EXTF, wide, x[i]);
  return add_to_odd(b, mul(b, widened[0], widened[1]), widened[2]);
}

// ---- fma in f64, which has no wider type to use ----

// The fraction keeps the sign.
static Scaled normalize(Builder *b, Value x) {
  Scaled parts = split_exponent(b, magnitude(b, x), 1, true);
  parts.fraction = with_sign_of(b, parts.fraction, x);
  return parts;
}

// x + y.high + y.low, as a pair whose high part is rounded correctly.
static Pair add_pair(Builder *b, Value x, Pair y) {
  Pair sum = exact_sum(b, x, y.high);
  return exact_sum(b, sum.high, add_to_odd(b, sum.low, y.low));
}

// x * 2^exponent, rounded once. A subnormal result has fewer bits; adding the least normal number
// before scaling rounds at the right place.
static Value scale_pair(Builder *b, Pair x, Value exponent) {
  Value least = build_subtract_from(b, 1 - exponent_bias(TYPE_F64), exponent);
  least = power_of_two(b, TYPE_F64, clamp_integer(b, least, -1000, 1000));
  Value is_normal = build_cmpf(b, FCMP_OGE, magnitude(b, x.high), least);
  Value shifter = replace_if(b, is_normal, 0, with_sign_of(b, least, x.high));
  Value rounded = sub(b, add_pair(b, shifter, x).high, shifter);
  return scale(b, with_sign_of(b, rounded, x.high), clamp_integer(b, exponent, -1500, 1500));
}

// Works on fractions near 1, where nothing overflows or underflows.
static Value double_fma(Builder *b, const Value x[3]) {
  // When two terms are this many powers of two apart, only the sign of the lesser matters.
  const int64_t far = 200;
  Scaled left = normalize(b, x[0]);
  Scaled right = normalize(b, x[1]);
  Scaled addend = normalize(b, x[2]);
  Value exponent = build_binary(b, OP_ADDI, left.exponent, right.exponent);
  Value gap = clamp_integer(b, build_binary(b, OP_SUBI, addend.exponent, exponent), -far, far);
  Value aligned = mul(b, addend.fraction, power_of_two(b, TYPE_F64, gap));
  aligned = build_select(b, is_ordinary(b, x[2]), aligned, x[2]);
  Pair sum = add_pair(b, aligned, exact_product(b, left.fraction, right.fraction));
  Value result = scale_pair(b, sum, exponent);
  Value is_lost = compare(b, magnitude(b, aligned), FCMP_UGE, ldexp(1, (int)far));
  result = build_select(b, is_lost, x[2], result);

  Value is_left_ordinary = is_ordinary(b, x[0]);
  Value are_ordinary = both(b, is_left_ordinary, is_ordinary(b, x[1]));
  return build_select(b, are_ordinary, result, add(b, mul(b, x[0], x[1]), x[2]));
}

Value build_fma(Builder *b, const Value x[], uint32_t flags) {
  if (flags & UNFUSED_FLAGS) {
    // The flags go along, so that a target may fuse the two again.
    b->float_flags = flags;
    Value sum = add(b, mul(b, x[0], x[1]), x[2]);
    b->float_flags = 0;
    return sum;
  }
  if (!is_single(b, x[0])) return double_fma(b, x);
  return build_cast(b, OP_FPTRUNC, TYPE_F32, multiply_add_to_odd(b, TYPE_F64, x));
}

// ---- Remainder ----

// |x| as an integer significand, and the exponent field that a normal number of that scale has.
static Scaled unpack(Builder *b, Type whole, Value x) {
  int shift = fraction_bits(type_of(b->def, x));
  Value bits = build_cast(b, OP_EXTUI, whole, bits_of(b, magnitude(b, x)));
  Value field = build_with(b, OP_MAXSI, build_with(b, OP_SHRUI, bits, shift), 1);
  Value above = build_with(b, OP_SHLI, build_with(b, OP_SUBI, field, 1), shift);
  return (Scaled){build_binary(b, OP_SUBI, bits, above), field};
}

// Long division of the significands, by as many bits a step as the integer has to spare.
Value build_rem(Builder *b, const Value x[], uint32_t flags) {
  Type whole = flags & ON_GPU ? TYPE_I32 : TYPE_I64;
  Type type = type_of(b->def, x[0]);
  int shift = fraction_bits(type);
  Scaled dividend = unpack(b, whole, x[0]);
  Scaled divisor = unpack(b, whole, x[1]);
  Value gap = build_binary(b, OP_SUBI, dividend.exponent, divisor.exponent);
  Values state = build_while(b, VALUES(dividend.fraction, build_with(b, OP_MAXSI, gap, 0)));
  Value step = build_with(b, OP_MINSI, state.at[1], type_bits(whole) - 1 - shift);
  Value rest =
      build_binary(b, OP_REMUI, build_binary(b, OP_SHLI, state.at[0], step), divisor.fraction);
  gap = build_binary(b, OP_SUBI, state.at[1], step);
  state = build_do(b, build_cmpi_with(b, CMP_NE, gap, 0), VALUES(rest, gap));
  rest = build_end(b, state).at[0];

  Value unit = build_cast(b, OP_TRUNCI, integer_like(type), divisor.exponent);
  unit = power_of_two(b, type, build_with(b, OP_SUBI, unit, exponent_bias(type)));
  Value result = mul(b, times(b, build_cast(b, OP_SITOFP, type, rest), ldexp(1, -shift)), unit);
  Value size = magnitude(b, x[0]);
  Value modulus = magnitude(b, x[1]);
  result = build_select(b, build_cmpf(b, FCMP_OLT, size, modulus), size, result);
  Value is_infinite = compare(b, size, FCMP_UEQ, INFINITY);
  Value is_invalid = either(b, is_infinite, compare(b, modulus, FCMP_UEQ, 0));
  return replace_if(b, is_invalid, NAN, with_sign_of(b, result, x[0]));
}
