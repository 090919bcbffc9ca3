// exponential.c: the exponentials, and the hyperbolic and error functions that rest on them.
//
// e^x is 2^n * e^r, where n is the whole number nearest to x / ln 2, so that |r| <= ln 2 / 2.
#include "math/formulas.h"
#include "math/polynomials.h"

typedef struct Reduced {
  Value n;  // an integer
  Value r;
} Reduced;

// Beyond these powers of two, a result is zero, or is infinite even when halved.
static double least_power(const Builder *b, Value x) { return is_single(b, x) ? -151 : -1076; }
static double greatest_power(const Builder *b, Value x) { return is_single(b, x) ? 130 : 1026; }

static Reduced reduce(Builder *b, Value x) {
  Whole n = round_to_whole(b, times(b, x, LOG2_E));
  return (Reduced){n.integer, subtract_multiple(b, x, n.real, LN_2_PIECES, 1)};
}

static Reduced reduce_any(Builder *b, Value x) {
  return reduce(b, clamp(b, x, least_power(b, x) * LN_2, greatest_power(b, x) * LN_2));
}

static Reduced reduce_base_two(Builder *b, Value x) {
  Whole n = round_to_whole(b, x);
  return (Reduced){n.integer, times(b, sub(b, x, n.real), LN_2)};
}

Value small_expm1(Builder *b, Value r) {
  Value square = mul(b, r, r);
  return add(b, r, mul(b, square, polynomial(b, EXP_TERMS, r)));
}

static Value restore(Builder *b, Reduced x) {
  return scale(b, plus(b, small_expm1(b, x.r), 1), x.n);
}

// 2^(n - 1), which is finite for the largest results, and is zero when n is the least exponent.
static Value half_power(Builder *b, Reduced x) {
  return power_of_two(b, type_of(b->def, x.r), build_with(b, OP_SUBI, x.n, 1));
}

// For f32 with n in [-126, 128]. Results below 2^-125.5 become zero.
static Value restore_roughly(Builder *b, Reduced x) {
  Value doubled = plus(b, mul(b, polynomial(b, ROUGH_EXP_TERMS, x.r), x.r), 2);
  return mul(b, doubled, half_power(b, x));
}

static bool is_rough(const Builder *b, Value x, uint32_t flags) {
  return (flags & FLAG_AFN) && is_single(b, x);
}

Value build_exp(Builder *b, const Value x[], uint32_t flags) {
  if (flags & ON_GPU) return build_unary(b, OP_EXPF, x[0]);
  if (!is_rough(b, x[0], flags)) return restore(b, reduce_any(b, x[0]));
  return restore_roughly(b, reduce(b, clamp(b, x[0], -126 * LN_2, 128.25 * LN_2)));
}

Value build_exp2(Builder *b, const Value x[], uint32_t flags) {
  if (flags & ON_GPU) return build_unary(b, OP_EXP2F, x[0]);
  if (is_rough(b, x[0], flags)) {
    return restore_roughly(b, reduce_base_two(b, clamp(b, x[0], -126, 128)));
  }
  Value limited = clamp(b, x[0], least_power(b, x[0]), greatest_power(b, x[0]));
  return restore(b, reduce_base_two(b, limited));
}

Value build_exp_of_pair(Builder *b, Pair x) {
  Reduced reduced = reduce_any(b, x.high);
  // The low part can be large only where the high one was out of range.
  reduced.r = add(b, reduced.r, clamp(b, x.low, -0x1p-10, 0x1p-10));
  return restore(b, reduced);
}

// ---- Near zero, and hyperbolic ----

// From here on, e^-x is lost beside 1 in either type.
#define NEGLIGIBLE_EXPONENT 40

// power * (e^r - 1) + (power - one)
static Value restore_less(Builder *b, Value r, Value power, double one) {
  Value scaled = mul(b, power, small_expm1(b, r));
  return add(b, scaled, plus(b, power, -one));
}

Value build_expm1(Builder *b, const Value x[], uint32_t flags) {
  (void)flags;
  double overflow = (greatest_power(b, x[0]) - 1.75) * LN_2;
  Reduced reduced = reduce(b, clamp(b, x[0], -NEGLIGIBLE_EXPONENT, overflow));
  Value result = times(b, restore_less(b, reduced.r, half_power(b, reduced), 0.5), 2);
  // Halving would cost a subnormal its last bit, and the sum would cost -0 its sign.
  return if_below(b, magnitude(b, x[0]), 0x1p-60, x[0], result);
}

Value build_tanh(Builder *b, const Value x[], uint32_t flags) {
  Value twice = at_most(b, times(b, magnitude(b, x[0]), 2), NEGLIGIBLE_EXPONENT);
  Value less_one = 0;
  if (flags & ON_GPU) {
    less_one = build_gpu_math(b, OP_EXPM1F, &twice, flags);
  } else {
    Reduced reduced = reduce(b, twice);
    less_one = restore_less(b, reduced.r, power_of_two(b, type_of(b->def, twice), reduced.n), 1);
  }
  return with_sign_of(b, divide(b, less_one, plus(b, less_one, 2)), x[0]);
}

// e^x / 2, for x >= 0, which is finite a little further than e^x.
static Value half_exp(Builder *b, Value x, uint32_t flags) {
  if (flags & ON_GPU) return build_unary(b, OP_EXPF, plus(b, x, -LN_2));
  Reduced reduced = reduce_any(b, x);
  reduced.n = build_with(b, OP_SUBI, reduced.n, 1);
  return restore(b, reduced);
}

// (e^|x| + sign * e^-|x|) / 2
static Value hyperbolic(Builder *b, Value x, double sign, uint32_t flags) {
  Value half = half_exp(b, magnitude(b, x), flags);
  return add(b, half, divide_into(b, sign / 4, half));
}

Value build_cosh(Builder *b, const Value x[], uint32_t flags) {
  return hyperbolic(b, x[0], 1, flags);
}

Value build_sinh(Builder *b, const Value x[], uint32_t flags) {
  // The polynomial is odd, so either sign of x serves.
  Value near = odd_polynomial(b, SINH_TERMS, flags & ON_GPU ? x[0] : magnitude(b, x[0]));
  Value far = hyperbolic(b, x[0], -1, flags);
  return with_sign_of(b, if_below(b, magnitude(b, x[0]), 1, near, far), x[0]);
}

// ---- Error functions ----

// (1 + 2x) e^(x^2) erfc(x) - 1, which stays within [0, 0.3].
static Value erfc_excess(Builder *b, Value x) {
  Value u = divide(b, x, plus(b, x, 4));
  return mul(b, u, polynomial(b, ERFC_TERMS, plus(b, u, -0.375)));
}

// Beyond the limits on `size`, erf has rounded to 1 and erfc to 0.
Value build_erf(Builder *b, const Value x[], uint32_t flags) {
  Value size = at_most(b, magnitude(b, x[0]), is_single(b, x[0]) ? 4 : 6);
  Value square = mul(b, size, size);
  Value near = add(b, size, mul(b, size, polynomial(b, ERF_TERMS, square)));
  Value bell = build_exp(b, (Value[]){build_unary(b, OP_NEGF, square)}, flags | FLAG_AFN);
  Value tail = mul(b, bell, plus(b, erfc_excess(b, size), 1));
  Value far = subtract_from(b, 1, divide(b, tail, plus(b, times(b, size, 2), 1)));
  return with_sign_of(b, if_below(b, size, 1, near, far), x[0]);
}

Value build_erfc(Builder *b, const Value x[], uint32_t flags) {
  (void)flags;
  Value size = at_most(b, magnitude(b, x[0]), 28);
  Value bell = build_exp_of_pair(b, exact_product(b, size, build_unary(b, OP_NEGF, size)));
  Pair divisor = exact_sum(b, times(b, size, 2), real_like(b, size, 1));
  Value excess = erfc_excess(b, size);
  excess = sub(b, excess, divide(b, divisor.low, divisor.high));
  Value quotient = divide(b, bell, divisor.high);
  Value tail = add(b, quotient, mul(b, quotient, excess));
  Value mirrored = subtract_from(b, 2, tail);
  return if_below(b, x[0], 0, mirrored, tail);
}
