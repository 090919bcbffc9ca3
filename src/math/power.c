// power.c: powers and roots.
#include "ir/eval.h"
#include "math/formulas.h"

// Of a logarithm whose argument is known to be positive and finite, or whose result goes unused.
enum { NO_EDGES = FLAG_NNAN | FLAG_NINF };

Value build_rsqrt(Builder *b, const Value x[], uint32_t flags) {
  (void)flags;
  return divide_into(b, 1, square_root(b, x[0]));
}

// 2^(y log2 x). The error of the logarithm grows with the size of the result's exponent.
static Value plain_power(Builder *b, Value x, Value y, uint32_t flags) {
  Value exponent = mul(b, y, build_log2(b, &x, flags | NO_EDGES));
  return build_exp2(b, &exponent, flags);
}

// One step of Newton's method doubles the bits that are right.
Value build_cbrt(Builder *b, const Value x[], uint32_t flags) {
  Value size = magnitude(b, x[0]);
  Value guess = plain_power(b, size, real_like(b, size, 1.0 / 3), flags);
  Value gap = sub(b, divide(b, size, mul(b, guess, guess)), guess);
  Value root = with_sign_of(b, add(b, guess, times(b, gap, 1.0 / 3)), x[0]);
  return build_select(b, is_ordinary(b, x[0]), root, x[0]);
}

// 0 unless the exponent is one for which plain arithmetic rounds at most three times.
static Value constant_power(Builder *b, Value x, double exponent) {
  if (exponent == 0.5) {
    Value root = magnitude(b, square_root(b, x));
    return replace_if(b, compare(b, x, FCMP_OEQ, -INFINITY), INFINITY, root);
  }
  if (exponent == -1 || exponent == -2) return constant_power(b, divide_into(b, 1, x), -exponent);
  if (exponent == 0) return real_like(b, x, 1);
  if (exponent == 1) return x;
  if (exponent == 2) return mul(b, x, x);
  if (exponent == 3) return mul(b, mul(b, x, x), x);
  return exponent == 4 ? constant_power(b, mul(b, x, x), 2) : 0;
}

static Value is_fractional(Builder *b, Value x) {
  return build_cmpf(b, FCMP_UNE, build_unary(b, OP_FLOORF, x), x);
}

// A whole number to a whole power is whole, and programs count on that, as in i32(pow(3.0, 2.0)).
// Rounding makes an approximate power exact for as long as its error is below a half.
static Value round_if_whole(Builder *b, Value power, Value x, Value y) {
  Value is_natural = build_cmpf(b, FCMP_OEQ, build_unary(b, OP_FLOORF, magnitude(b, y)), y);
  Value is_whole = both(b, is_natural, build_not(b, is_fractional(b, x)));
  return build_select(b, is_whole, build_unary(b, OP_ROUNDEVENF, power), power);
}

// For a positive, finite x.
static Value ordinary_power(Builder *b, Value x, Value y, uint32_t flags) {
  // Any larger exponent gives the same result, and this one times ln 1 is still 0.
  y = clamp(b, y, -0x1p70, 0x1p70);
  if (flags & (FLAG_AFN | ON_GPU))
    return round_if_whole(b, plain_power(b, x, y, FLAG_AFN | (flags & ON_GPU)), x, y);
  if (is_single(b, x)) {
    Value wide = build_cast(b, OP_EXTF, TYPE_F64, x);
    Value power = plain_power(b, wide, build_cast(b, OP_EXTF, TYPE_F64, y), FLAG_AFN);
    return build_cast(b, OP_FPTRUNC, TYPE_F32, power);
  }
  Pair exponent = {y, real_like(b, y, 0)};
  return build_exp_of_pair(b, pair_product(b, build_log_as_pair(b, x), exponent));
}

// The power of x, from that of its magnitude.
static Value apply_sign(Builder *b, Value power, Value x, Value y, uint32_t flags) {
  Value has_fraction = is_fractional(b, y);
  Value is_whole = build_not(b, has_fraction);
  Value is_odd = both(b, is_whole, is_fractional(b, times(b, y, 0.5)));
  power = build_select(b, is_odd, with_sign_of(b, power, x), power);
  if (flags & FLAG_NNAN) return power;
  Value is_negative = compare(b, x, FCMP_OLT, 0);
  Value is_complex = both(b, has_fraction, both(b, is_negative, is_ordinary(b, x)));
  return replace_if(b, either(b, is_complex, build_cmpf(b, FCMP_UNO, x, y)), NAN, power);
}

Value build_pow(Builder *b, const Value x[], uint32_t flags) {
  Value base = x[0];
  Value y = x[1];
  int64_t bits = 0;
  if (match_constant(b->def, y, &bits)) {
    Value folded = constant_power(b, base, bits_to_double(type_of(b->def, y), bits));
    if (folded) return folded;
  }
  Value size = magnitude(b, base);
  Value power = ordinary_power(b, size, y, flags);
  // Zero and infinity give themselves or each other.
  Value inverse = divide_into(b, 1, size);
  Value extreme = if_below(b, y, 0, inverse, size);
  power = apply_sign(b, build_select(b, is_ordinary(b, base), power, extreme), base, y, flags);
  Value is_unit = compare(b, base, FCMP_OEQ, 1);
  return replace_if(b, either(b, is_unit, compare(b, y, FCMP_OEQ, 0)), 1, power);
}
