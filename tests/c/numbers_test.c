// numbers_test.c: our own math, decimal conversions and formatting against the C library's.
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"
#include "base/format.h"
#include "base/memory.h"
#include "ir/eval.h"
#include "random.h"

enum { SAMPLES = 3000 };

// Where long double is only a double, the reference has an error of its own.
static const long double MOST_ULPS = LDBL_MANT_DIG > 60 ? 1 : 3;

static long double reciprocal_root(long double x) { return 1 / sqrtl(x); }

static const struct {
  Op op;
  long double (*unary)(long double);
  long double (*binary)(long double, long double);
} REFERENCES[] = {
    {OP_RSQRTF, reciprocal_root, NULL},
    {OP_CBRTF, cbrtl, NULL},
    {OP_EXPF, expl, NULL},
    {OP_EXP2F, exp2l, NULL},
    {OP_EXPM1F, expm1l, NULL},
    {OP_LOGF, logl, NULL},
    {OP_LOG2F, log2l, NULL},
    {OP_LOG10F, log10l, NULL},
    {OP_LOG1PF, log1pl, NULL},
    {OP_POWF, NULL, powl},
    {OP_SINF, sinl, NULL},
    {OP_COSF, cosl, NULL},
    {OP_TANF, tanl, NULL},
    {OP_ASINF, asinl, NULL},
    {OP_ACOSF, acosl, NULL},
    {OP_ATANF, atanl, NULL},
    {OP_ATAN2F, NULL, atan2l},
    {OP_SINHF, sinhl, NULL},
    {OP_COSHF, coshl, NULL},
    {OP_TANHF, tanhl, NULL},
    {OP_ASINHF, asinhl, NULL},
    {OP_ACOSHF, acoshl, NULL},
    {OP_ATANHF, atanhl, NULL},
    {OP_ERFF, erfl, NULL},
    {OP_ERFCF, erfcl, NULL},
};

// The last is the double that lies nearest to a multiple of pi / 2.
static const double EDGES[] = {0,
                               1,
                               2,
                               3,
                               0.5,
                               10,
                               1000,
                               2.5,
                               27,
                               40,
                               709.7,
                               710.4,
                               745,
                               1024,
                               1074,
                               1 - 0x1p-53,
                               1 + 0x1p-52,
                               0x1p-27,
                               0x1p-60,
                               0x1p-1074,
                               DBL_MIN,
                               DBL_MAX,
                               INFINITY,
                               NAN,
                               1.5707963267948966,
                               3.141592653589793,
                               0x1.6ac5b262ca1ffp+849};

static int check_math(size_t which, double x, double y) {
  Op op = REFERENCES[which].op;
  long double exact =
      REFERENCES[which].binary ? REFERENCES[which].binary(x, y) : REFERENCES[which].unary(x);
  double actual = eval_math(op, x, y), rounded = (double)exact;
  if (isnan(rounded) && isnan(actual)) return 0;
  if (!signbit(actual) == !signbit(rounded)) {
    if (actual == rounded) return 0;
    long double ulp = fmax(ldexp(DBL_EPSILON, ilogb(rounded)), 0x1p-1074);
    // rsqrt rounds twice, as on every target.
    if (isfinite(rounded) && fabsl(actual - exact) <= ulp * MOST_ULPS * (op == OP_RSQRTF ? 2 : 1))
      return 0;
  }
  printf("%s of %a, %a is %a, not %a\n", op_spelling(op), x, y, actual, rounded);
  return 1;
}

static double any_double(uint64_t *state) {
  return bits_to_double(TYPE_F64, (int64_t)next_random(state));
}

static double any_argument(uint64_t *state) {
  double unit = (double)(int64_t)next_random(state) * 0x1p-63;
  int twos = (int)(next_random(state) % 48) - 37;
  switch (next_random(state) % 4) {
    case 0: return fmin(any_double(state), DBL_MAX);
    case 1: return ldexp(unit, twos);
    case 2: return 1 + ldexp(unit, twos);
    default: return unit * 8;
  }
}

static int check_function(size_t which, uint64_t *state) {
  int failures = 0;
  size_t seconds = REFERENCES[which].binary ? 2 * COUNT_OF(EDGES) : 1;
  for (size_t i = 0; i < 2 * COUNT_OF(EDGES); i++) {
    for (size_t j = 0; j < seconds; j++) {
      failures += check_math(which, i % 2 ? -EDGES[i / 2] : EDGES[i / 2],
                             j % 2 ? -EDGES[j / 2] : EDGES[j / 2]);
    }
  }
  for (int i = 0; i < SAMPLES && failures < 5; i++) {
    double x = any_argument(state);
    failures += check_math(which, x, any_argument(state));
  }
  return failures;
}

static int check_reading(const char *text) {
  double actual = read_decimal(text, text + strlen(text)), expected = strtod(text, NULL);
  if (actual == expected) return 0;
  printf("%s is read as %a, not %a\n", text, actual, expected);
  return 1;
}

static int check_decimal(double x, int count) {
  char expected[1000], digits[20], actual[40];
  (void)snprintf(expected, sizeof expected, "%#.*e", count - 1, x);
  int exponent = decimal_digits(x, count, digits);
  format_into(actual, sizeof actual, "%c.%se%+03d", digits[0], digits + 1, exponent);
  int failures = strcmp(actual, expected) != 0;
  if (failures) printf("%a is written as %s, not %s\n", x, actual, expected);
  failures += check_reading(expected);
  // Halfway to the next double, and then more by a digit that is too far out to be kept.
  (void)snprintf(expected, sizeof expected, "%.900Le", ((long double)x + nextafter(x, 0)) / 2);
  failures += check_reading(expected);
  expected[900] = '1';
  return failures + check_reading(expected);
}

#define SAME_FORMAT(...)                                                  \
  failures += format_into(ours, sizeof ours, __VA_ARGS__) !=              \
                  (size_t)snprintf(theirs, sizeof theirs, __VA_ARGS__) || \
              strcmp(ours, theirs) != 0

static int check_formats(void) {
  char ours[80], theirs[80];
  int failures = 0;
  SAME_FORMAT("%d %u %lld %llu %%", -7, 4000000000U, (long long)INT64_MIN, ~0ULL);
  SAME_FORMAT("%04x %02X %zu %c %+03d %5d|%-4d|%04d", 0xABU, 0xFEDU, (size_t)9, 'q', 4, -3, 8, -3);
  SAME_FORMAT("%.*s|%.2s|%*s|%-6s|%s", 3, "abcdef", "xyz", 4, "", "ab", "");
  failures += format_into(ours, 4, "%s", "abcdef") != 6 || strcmp(ours, "abc") != 0;
  if (failures) printf("%d formats differ\n", failures);
  return failures;
}

int main(void) {
  static const char *const TEXTS[] = {"0",
                                      "0.000",
                                      "00012.50",
                                      ".5",
                                      "5.",
                                      "1E3",
                                      "1e+22",
                                      "1e23",
                                      "9007199254740993",
                                      "1e999999999999",
                                      "1e-999999999999",
                                      "0e999",
                                      "2.4703282292062327e-324",
                                      "2.4703282292062328e-324",
                                      "1.7976931348623158e308",
                                      "1.7976931348623159e308"};
  uint64_t state = 1;
  int failures = check_formats();
  for (size_t i = 0; i < COUNT_OF(REFERENCES); i++) failures += check_function(i, &state);
  for (size_t i = 0; i < COUNT_OF(TEXTS); i++) failures += check_reading(TEXTS[i]);
  for (int i = 0; i < SAMPLES && failures < 5; i++) {
    double x = fabs(i < (int)COUNT_OF(EDGES) ? EDGES[i] : any_argument(&state));
    if (isfinite(x)) failures += check_decimal(x, 1 + i % 17);
  }
  return failures != 0;
}
