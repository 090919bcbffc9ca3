// logarithm.c: the logarithms, and the inverse hyperbolic functions that rest on them.
//
// x is 2^n * (1 + f) with 1 + f in [sqrt(1/2), sqrt(2)), and ln(1 + f) is 2 atanh(s) for the small
// s = f / (2 + f).
#include "math/formulas.h"
#include "math/polynomials.h"

#define SQRT_HALF 0.7071067811865476

typedef struct Reduced {
  Value n, f;  // both floats
} Reduced;

static Reduced reduce(Builder *b, Value x, uint32_t flags) {
  Scaled parts = split_exponent(b, x, SQRT_HALF, !(flags & FLAG_AFN));
  Value n = build_cast(b, OP_TRUNCI, TYPE_I32, parts.exponent);
  n = build_cast(b, OP_SITOFP, type_of(b->def, x), n);
  return (Reduced){n, plus(b, parts.fraction, -1)};
}

// 2s is f - s * f, so the leading term is exact.
Value small_log1p(Builder *b, Value f) {
  Value s = divide(b, f, plus(b, f, 2));
  Value square = mul(b, s, s);
  Value tail = mul(b, square, polynomial(b, LOG_TERMS, square));
  return sub(b, f, mul(b, s, sub(b, f, tail)));
}

Value handle_log_edges(Builder *b, Value x, Value result, uint32_t flags) {
  if ((flags & FLAG_NNAN) && (flags & FLAG_NINF)) return result;
  result = if_below(b, x, INFINITY, result, x);
  result = replace_if(b, compare(b, x, FCMP_OEQ, 0), -INFINITY, result);
  return flags & FLAG_NNAN ? result : replace_if(b, compare(b, x, FCMP_OLT, 0), NAN, result);
}

static Value ordinary_log(Builder *b, Value x, uint32_t flags) {
  Reduced reduced = reduce(b, x, flags);
  Value small = small_log1p(b, reduced.f);
  return add(b, small, times(b, reduced.n, LN_2));
}

Value build_log(Builder *b, const Value x[], uint32_t flags) {
  return handle_log_edges(b, x[0], ordinary_log(b, x[0], flags), flags);
}

Value build_log2(Builder *b, const Value x[], uint32_t flags) {
  if (flags & ON_GPU) return build_gpu_math(b, OP_LOG2F, x, flags);
  Reduced reduced = reduce(b, x[0], flags);
  Value result = add(b, reduced.n, times(b, small_log1p(b, reduced.f), LOG2_E));
  return handle_log_edges(b, x[0], result, flags);
}

static Pair constant_pair(Builder *b, double high, double low) {
  return (Pair){build_float(b, TYPE_F64, high), build_float(b, TYPE_F64, low)};
}

// n ln 2 + 2s + s^3 (2/3 + s^2 P(s^2))
Pair build_log_as_pair(Builder *b, Value x) {
  Reduced reduced = reduce(b, x, 0);
  Pair divisor = exact_sum(b, reduced.f, real_like(b, x, 2));
  Pair s = {divide(b, reduced.f, divisor.high), real_like(b, x, 0)};
  Pair back = pair_product(b, s, divisor);
  s.low = divide(b, sub(b, sub(b, reduced.f, back.high), back.low), divisor.high);

  Pair square = pair_product(b, s, s);
  Pair cube = pair_product(b, square, s);
  Pair tail = {mul(b, square.high, polynomial(b, LONG_LOG_TERMS, square.high)), real_like(b, x, 0)};
  tail = pair_product(b, cube, pair_sum(b, constant_pair(b, 2.0 / 3, 0x1p-53 / 3), tail));
  Pair small = pair_sum(b, pair_sum(b, s, s), tail);
  Pair n = {reduced.n, real_like(b, x, 0)};
  Pair sum = pair_sum(b, pair_product(b, n, constant_pair(b, LN_2, 2.3190468138462996e-17)), small);
  return exact_sum(b, sum.high, sum.low);
}

// The extra precision makes powers of ten come out whole.
Value build_log10(Builder *b, const Value x[], uint32_t flags) {
  Pair log10_e = constant_pair(b, 0.4342944819032518, 1.098319650216765e-17);
  Pair result = pair_product(b, build_log_as_pair(b, x[0]), log10_e);
  return handle_log_edges(b, x[0], add(b, result.high, result.low), flags);
}

// What 1 + x loses to rounding is added back through the derivative.
static Value log_of_one_plus(Builder *b, Value x, uint32_t flags) {
  if (flags & ON_GPU) return build_gpu_math(b, OP_LOG1PF, &x, flags);
  Value sum = plus(b, x, 1);
  Value correction = divide(b, sub(b, x, plus(b, sum, -1)), sum);
  // The sum is never subnormal.
  return handle_log_edges(b, sum, add(b, ordinary_log(b, sum, FLAG_AFN), correction), flags);
}

Value build_log1p(Builder *b, const Value x[], uint32_t flags) {
  return with_sign_of(b, log_of_one_plus(b, x[0], flags), x[0]);
}

// ln(1 + near), except that for a large x, whose square may overflow, it is ln(2x).
static Value inverse_hyperbolic(Builder *b, Value x, Value near, uint32_t flags) {
  Value is_large = compare(b, x, FCMP_OGT, 0x1p28);
  Value result = log_of_one_plus(b, build_select(b, is_large, plus(b, x, -1), near), flags);
  return add(b, result, replace_if(b, is_large, LN_2, real_like(b, x, 0)));
}

Value build_asinh(Builder *b, const Value x[], uint32_t flags) {
  Value size = magnitude(b, x[0]);
  Value square = mul(b, size, size);
  Value near = add(b, size, divide(b, square, plus(b, square_root(b, plus(b, square, 1)), 1)));
  return with_sign_of(b, inverse_hyperbolic(b, size, near, flags), x[0]);
}

Value build_acosh(Builder *b, const Value x[], uint32_t flags) {
  Value above = plus(b, x[0], -1);
  Value twice = times(b, above, 2);
  Value near = add(b, above, square_root(b, add(b, twice, mul(b, above, above))));
  Value result = inverse_hyperbolic(b, x[0], near, flags);
  return replace_if(b, compare(b, x[0], FCMP_OLT, 1), NAN, result);
}

Value build_atanh(Builder *b, const Value x[], uint32_t flags) {
  Value size = magnitude(b, x[0]);
  Value ratio = times(b, divide(b, size, subtract_from(b, 1, size)), 2);
  return with_sign_of(b, times(b, log_of_one_plus(b, ratio, flags), 0.5), x[0]);
}
