// eval_math.c: the MATH ops in f64, from their series.
//
// The C library's are faster, but differ between hosts, and their tables would be a tenth of the
// compiler. These share nothing with math/formulas.h, so each is a check on the other.
#include <math.h>

#include "base/precise.h"
#include "base/unicode.h"
#include "ir/eval.h"

static const Precise LN_2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
static const Precise PI = {0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53};

// The hexadecimal places of 2 / pi, as far as the largest double needs them.
static const char TWO_OVER_PI[] =
    "a2f9836e4e441529fc2757d1f534ddc0db6295993c439041fe5163abdebbc561b7246e3a4"
    "24dd2e006492eea09d1921cfe1deb1cb129a73ee88235f52ebb4484e99c7026b45f7e4139"
    "91d639835339f49c845f8bbdf9283b1ff897ffde05980fef2f118b5a0a6d1f6d367ecf27c"
    "b09b74f463f669e5fea2d7527bac7ebe5f17b3d0739f78a5292ea6bfb5fb11f8d5d085603";

// Term k is the one before it times x (a k + b) / ((c k + d) (e k + f)), and term 0 is 1.
typedef struct Series {
  int16_t terms, a, b, c, d, e, f;
} Series;

static const Series EXPM1 = {18, 0, 1, 1, 1, 0, 1};   // (e^x - 1) / x
static const Series ATANH = {15, 2, -1, 2, 1, 0, 1};  // atanh(s) / s, for x = s^2
static const Series SINE = {12, 0, 1, 2, 0, 2, 1};    // sin(r) / r, for x = -r^2
static const Series COSINE = {12, 0, 1, 2, -1, 2, 0};
static const Series ERF = {60, 0, 2, 2, 1, 0, 1};  // erf(s) e^x sqrt(pi) / 2s, for x = s^2

static Precise sum_series(const Series *s, Precise x) {
  Precise sum = precise(1);
  for (int k = s->terms; k > 0; k--) {
    double above = s->a * k + s->b, below = (s->c * k + s->d) * (s->e * k + s->f);
    if (k > s->terms / 3) {  // too small for its rounding to show
      sum.high = 1 + sum.high * x.high * above / below;
    } else {
      Precise term = precise_times(precise_multiply(sum, x), above);
      sum = precise_plus(precise_divide(term, precise(below)), 1);
    }
  }
  return sum;
}

static Precise square(Precise x) { return precise_multiply(x, x); }
static Precise negated(Precise x) { return (Precise){-x.high, -x.low}; }
static Precise scaled(Precise x, int by) { return (Precise){ldexp(x.high, by), ldexp(x.low, by)}; }

static int exponent_of(double x) {
  int exponent;
  (void)frexp(x, &exponent);
  return exponent;
}

// ---- Exponentials and logarithms ----

// factor * e^x. Only the high part holds where that overflows.
static Precise times_exp(Precise factor, Precise x) {
  double twos = rint(x.high / LN_2.high);
  Precise r = precise_add(x, precise_times(LN_2, -twos));
  Precise power = precise_plus(precise_multiply(r, sum_series(&EXPM1, r)), 1);
  return scaled(precise_multiply(factor, power), (int)twos);
}

// e^(x y), where y may be any number.
static double exp_of_product(Precise x, double y) {
  double rough = x.high * y;
  if (fabs(rough) > 1000) return rough > 0 ? INFINITY : 0;
  return times_exp(precise(1), precise_times(x, y)).high;
}

// For 2^-27 < |x| < 100.
static Precise exp_less_one(double x) {
  if (fabs(x) < 0.3) return precise_times(sum_series(&EXPM1, precise(x)), x);
  return precise_plus(times_exp(precise(1), precise(x)), -1);
}

static Precise logarithm(Precise x) {
  int twos = exponent_of(x.high);
  if (ldexp(x.high, -twos) < 0.7071) twos--;
  x = scaled(x, -twos);
  Precise s = precise_divide(precise_plus(x, -1), precise_plus(x, 1));
  Precise half = precise_multiply(s, sum_series(&ATANH, square(s)));
  return precise_add(precise_times(half, 2), precise_times(LN_2, twos));
}

static double log_in_base(Precise x, double rough, Precise log_of_base) {
  if (rough <= 0 || rough == INFINITY) return rough == 0 ? -INFINITY : rough < 0 ? NAN : rough;
  return precise_divide(logarithm(x), log_of_base).high;
}

static double power(double x, double y) {
  bool is_whole = rint(y) == y;
  bool is_odd = is_whole && rint(y / 2) != y / 2;
  double size = fabs(x);
  if (y == 0 || x == 1) return 1;
  if (isnan(x) || isnan(y) || (x < 0 && isfinite(x) && !is_whole)) return NAN;
  if (size == 0 || isinf(size)) {
    size = (size == 0) == (y < 0) ? INFINITY : 0;
  } else if (size != 1) {
    size = exp_of_product(logarithm(precise(size)), y);
  }
  return is_odd ? copysign(size, x) : size;
}

// ln(x + sqrt(x^2 + one)), which is asinh for 1 and acosh for -1.
static double inverse_hyperbolic(double x, double one) {
  if (x > 0x1p100) return isinf(x) ? x : precise_add(logarithm(precise(x)), LN_2).high;
  return logarithm(precise_plus(precise_sqrt(precise_plus(square(precise(x)), one)), x)).high;
}

static double half_exp(double x) {
  if (fabs(x) > 1000) return x > 0 ? INFINITY : 0;
  return times_exp(precise(0.5), precise(x)).high;
}

// For x >= 0.
static Precise error_function(double x, bool complement) {
  if (x > 30) return precise(!complement);
  Precise squared = square(precise(x));
  Precise factor = precise(x);
  bool is_tail = x > 2.5;
  if (is_tail) {  // Laplace's continued fraction
    for (int k = 60; k > 0; k--) factor = precise_plus(precise_divide(precise(k / 2.0), factor), x);
    factor = precise_divide(precise(1), factor);
  } else {
    factor = precise_times(sum_series(&ERF, squared), 2 * x);
  }
  Precise area = times_exp(precise_divide(factor, precise_sqrt(PI)), negated(squared));
  return is_tail == complement ? area : precise_plus(negated(area), 1);
}

// ---- Angles ----

// Gives x less the nearest multiple of pi / 2, whose last two bits go to `*quarters`. It is a long
// multiplication by 2 / pi in digits from -8 to 7, so that nothing cancels.
static Precise reduce_angle(double x, int64_t *quarters) {
  *quarters = 0;
  if (x < 0.8) return precise(x);
  int units = (exponent_of(x) + 3) / 4 - 14;
  int64_t whole = (int64_t)ldexp(x, -4 * units), carry = 0;
  Precise fraction = precise(0);
  for (int place = units + 48;; place--) {
    if (place > 0 && place < (int)sizeof TWO_OVER_PI)
      carry += whole * hex_digit(TWO_OVER_PI[place - 1]);
    if (place == units) break;
    int64_t digit = ((carry + 8) & 15) - 8;
    fraction = precise_times(precise_plus(fraction, (double)digit), 0x1p-4);
    carry = (carry - digit) / 16;
  }
  *quarters = carry & 3;
  return precise_multiply(fraction, scaled(PI, -1));
}

// sin(x + turn pi / 2), for x >= 0.
static Precise sine(double x, int turn) {
  if (isinf(x)) return precise(NAN);
  int64_t quarters;
  Precise r = reduce_angle(x, &quarters);
  quarters += turn;
  Precise sum = sum_series(quarters & 1 ? &COSINE : &SINE, negated(square(r)));
  if (!(quarters & 1)) sum = precise_multiply(sum, r);
  return quarters & 2 ? negated(sum) : sum;
}

// Of the point (x, y), with y >= 0 and the larger of the two near 1.
static double angle(Precise y, Precise x) {
  bool is_left = signbit(x.high);
  if (is_left) x = negated(x);
  for (int i = 0; i < 3; i++) x = precise_add(x, precise_sqrt(precise_add(square(x), square(y))));
  Precise tangent = precise_divide(y, x);  // of an eighth of the angle
  Precise eighth = precise_multiply(tangent, sum_series(&ATANH, negated(square(tangent))));
  return (is_left ? precise_add(PI, precise_times(eighth, -8)) : precise_times(eighth, 8)).high;
}

// For y >= 0.
static double any_angle(double y, double x) {
  if (isinf(x) || isinf(y)) return any_angle(isinf(y) != 0, copysign(isinf(x) != 0, x));
  if (y == 0) return signbit(x) ? PI.high : 0;
  if (x > y * 0x1p60) return y / x;
  int twos = -exponent_of(y > fabs(x) ? y : x);
  return angle(precise(ldexp(y, twos)), precise(ldexp(x, twos)));
}

// NaN for |x| > 1.
static Precise other_side(double x) {
  return precise_sqrt(precise_multiply(precise_sum(1, x), precise_sum(1, -x)));
}

// ---- The ops ----

// Those with f(-x) = -f(x), for x >= 0.
static double odd_function(Op op, double x) {
  if (op == OP_ERFF) return x < 0x1p-900 ? x * 0x1.20dd750429b6dp+0 : error_function(x, false).high;
  if (op == OP_CBRTF) {
    if (x == 0 || isinf(x)) return x;
    return exp_of_product(precise_divide(logarithm(precise(x)), precise(3)), 1);
  }
  if (x < 0x1p-27) return x;
  switch (op) {
    case OP_SINF: return sine(x, 0).high;
    case OP_TANF: return precise_divide(sine(x, 0), sine(x, 1)).high;
    case OP_ASINF: return angle(precise(x), other_side(x));
    case OP_ATANF: return any_angle(x, 1);
    case OP_ASINHF: return inverse_hyperbolic(x, 1);
    case OP_ATANHF:
      if (x >= 1) return x == 1 ? INFINITY : NAN;
      return logarithm(precise_divide(precise_sum(1, x), precise_sum(1, -x))).high / 2;
    case OP_SINHF: {
      if (x > 40) return half_exp(x);
      Precise e = exp_less_one(x);
      return precise_add(e, precise_divide(e, precise_plus(e, 1))).high / 2;
    }
    default: {
      if (x > 40) return 1;
      Precise e = exp_less_one(2 * x);
      return precise_divide(e, precise_plus(e, 2)).high;
    }
  }
}

double eval_math(Op op, double x, double y) {
  if (op == OP_POWF) return power(x, y);
  if (isnan(x) || (op == OP_ATAN2F && isnan(y))) return NAN;
  double size = fabs(x);
  switch (op) {
    case OP_RSQRTF: return 1 / sqrt(x);
    case OP_EXPF: return exp_of_product(precise(1), x);
    case OP_EXP2F: return exp_of_product(LN_2, x);
    case OP_EXPM1F:
      if (size < 0x1p-60) return x;
      return size < 100 ? exp_less_one(x).high : 2 * half_exp(x) - 1;
    case OP_LOGF: return log_in_base(precise(x), x, precise(1));
    case OP_LOG2F: return log_in_base(precise(x), x, LN_2);
    case OP_LOG10F: return log_in_base(precise(x), x, logarithm(precise(10)));
    case OP_LOG1PF: return size < 0x1p-60 ? x : log_in_base(precise_sum(1, x), 1 + x, precise(1));
    case OP_COSF: return sine(size, 1).high;
    case OP_ACOSF: return angle(other_side(x), precise(x));
    case OP_ATAN2F: return copysign(any_angle(size, y), x);
    case OP_COSHF: {
      if (size > 40) return half_exp(size);
      Precise e = times_exp(precise(1), precise(x));
      return precise_add(e, precise_divide(precise(1), e)).high / 2;
    }
    case OP_ACOSHF: return x < 1 ? NAN : inverse_hyperbolic(x, -1);
    case OP_ERFCF:
      return (x < 0 ? precise_plus(error_function(size, false), 1) : error_function(x, true)).high;
    default: return copysign(1, x) * odd_function(op, size);
  }
}
